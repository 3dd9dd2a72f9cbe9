// Answers the server's prompts: immediately from the game system, or from a player through Foundry's socket.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { getPromptId } from "../core/ids.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import { getActorByUuid, getMessageFlags, getRecentMessages, isActorOwner } from "../foundry/documents.mjs";
import { onSocketMessage, sendSocketMessage } from "../foundry/socket.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { getDiceAnimation } from "../integrations/dice-so-nice.mjs";
import { readExtraDice, rollExtraDice } from "./extra-dice.mjs";

/** @typedef {P.IncidentView & { prompt: P.Prompt }} PromptedIncident */

/** @param {P.IncidentView} incident @returns {incident is PromptedIncident} */
const hasPrompt = (incident) => Boolean(incident.prompt);

/** @param {Bridge} bridge */
export function servePrompts(bridge) {
  const { table } = bridge;
  const scheduleAnswer = createKeyedScheduler((id) => answerPrompt(bridge, id), reportError);
  const getPromptedIncidents = () => (table.writer ? [...table.incidents.values()] : []).filter(hasPrompt);
  /** @param {string} promptId */
  const findIncidentByPrompt = (promptId) =>
    getPromptedIncidents().find((incident) => getPromptId(table.id, incident) === promptId);
  /** The JSON of the last prompts sent, by user id. @type {Map<string, string>} */
  const sentPrompts = new Map();

  /** Send `user` the prompts of the creatures that they own. These can contain DCs, so they are never stored. @param {User.Stored} user */
  function sendPlayerPrompts(user) {
    const prompts = getPromptedIncidents()
      .filter(({ prompt }) => prompt.to === "owner" && isActorOwner(user, getActorByUuid(prompt.creature)))
      .map((incident) => ({
        question: /** @type {P.Prompt["question"]} */ (incident.prompt.public_question),
        creature: incident.prompt.creature,
        text: incident.prompt.text,
        id: getPromptId(table.id, incident),
        secret: Boolean(incident.private),
      }));
    if (sentPrompts.get(user.id) === JSON.stringify(prompts)) return;
    sentPrompts.set(user.id, JSON.stringify(prompts));
    sendSocketMessage({ type: "asks", asks: prompts }, [user.id]);
  }

  table.subscribe(({ reset, incidents }) => {
    if (reset) sentPrompts.clear();
    if (!table.writer || !(reset || incidents.length)) return;
    for (const { id } of incidents) scheduleAnswer(id);
    game.users.filter((user) => user.active && !user.isGM).forEach(sendPlayerPrompts);
  });

  onSocketMessage("here", (_message, sender) => {
    sentPrompts.delete(sender.id);
    if (table.writer) sendPlayerPrompts(sender);
  });

  onSocketMessage("pick", ({ prompt: promptId, option }, sender) => {
    const incident = findIncidentByPrompt(promptId);
    if (incident?.prompt.to !== "owner" || !isActorOwner(sender, getActorByUuid(incident.prompt.creature)))
      return;
    const { type } = incident.prompt.question;
    // A player cannot delegate a save or check to the server's dice, and only a choice has options.
    if (type === "save" || type === "check") return;
    sendAnswer(bridge, incident, type === "choice" ? { type: "picked", option: String(option) } : null).catch(
      reportError,
    );
  });

  Hooks.on("createChatMessage", (message) => {
    const flags = getMessageFlags(message);
    const incident = flags?.kind === "answer" && findIncidentByPrompt(flags.prompt);
    if (incident) scheduleAnswer(incident.id);
  });
}

/** @param {Bridge} bridge @param {PromptedIncident} incident @param {P.AnswerPrompt["answer"]} answer */
const sendAnswer = (bridge, { id, prompt }, answer) =>
  bridge.client.request({ type: "answer", incident: id, key: prompt.key, answer });

/** Send the answer that chat has for an incident's prompt, or else make the host's roll. @param {Bridge} bridge @param {string} incidentId */
export async function answerPrompt(bridge, incidentId) {
  const { table } = bridge;
  const incident = table.incidents.get(incidentId);
  if (!table.writer || !incident || !hasPrompt(incident)) return;
  const { question, to: recipient, creature } = incident.prompt;
  const actor = getActorByUuid(creature);
  const promptId = getPromptId(table.id, incident);

  const message = findAnswerMessage(promptId, actor);
  if (message) await getDiceAnimation(message);
  if (message && question.type === "damage")
    return sendAnswer(bridge, incident, readExtraDice(message, question.parts));
  if (message) return sendAnswer(bridge, incident, getSystemAdapter().readD20(message));
  if (recipient !== "host") return;
  if (!actor && question.type !== "damage")
    return bridge.client.request({ type: "drop", incident: incidentId, missing: true });

  // A host prompt has no timeout. If the system throws, send null, so that the server answers it.
  const options = { prompt: promptId, secret: Boolean(incident.private) };
  const answer = await querySystem(actor, question, options).catch(
    (error) => void console.warn("Called Shots |", error),
  );
  // If the roll created a message, that schedules another run, which sends the answer.
  if (!findAnswerMessage(promptId, actor)) return sendAnswer(bridge, incident, answer ?? null);
}

/**
 * Roll or compute the answer to `question`. The result is used only if no chat message has the answer:
 * another module may cancel a roll or suppress its message.
 * @param {GameActor | null} actor @param {P.Prompt["question"]} question @param {PromptRollOptions} options
 * @returns {Promise<P.AnswerPrompt["answer"]>}
 */
async function querySystem(actor, question, { prompt, secret }) {
  const adapter = getSystemAdapter();
  if (question.type === "damage") await rollExtraDice(actor, question, { prompt, secret });
  if (actor && question.type === "defences")
    return { type: "figure", amount: adapter.computeDamageTaken(actor, question.parts, question.multiplier) };
  if (!actor || (question.type !== "save" && question.type !== "check")) return null;
  const rolls = await adapter.rollSaveOrCheck(actor, question, {
    prompt,
    secret: secret || !actor.hasPlayerOwner,
  });
  const total = rolls?.[0]?.total;
  return typeof total === "number" ? { type: "rolled", total: Math.floor(total) } : null;
}

/** Return the first roll for `promptId` by a GM or an owner of `actor`. @param {string} promptId @param {GameActor | null} actor */
function findAnswerMessage(promptId, actor) {
  return getRecentMessages().find((message) => {
    const flags = getMessageFlags(message);
    const isAnswer = flags?.kind === "answer" && flags.prompt === promptId && message.rolls.length > 0;
    return isAnswer && (message.author?.isGM || isActorOwner(message.author, actor));
  });
}
