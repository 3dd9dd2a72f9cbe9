// Rolls that answer the server's prompts, made through dnd5e so that they include the actor's bonuses.
/** @import * as P from "../../../types/protocol.js" */
import { getRollMode } from "../../foundry/compatibility.mjs";
import { buildSpeaker, isPrivateMessage } from "../../foundry/documents.mjs";
import { buildAnswerFlags } from "../../foundry/rolls.mjs";
import { buildLinkedRollData, readRollMetadata } from "./compatibility.mjs";
import { getActivity, readDamageConfig } from "./messages.mjs";

/**
 * Roll `question`. The DC is omitted, because dnd5e would store it in the message.
 * @param {Actor5e} actor
 * @param {P.Save | P.Check} question
 * @param {PromptRollOptions & { ability?: string, event?: Event }} options
 */
export function rollSaveOrCheck(actor, question, { prompt, secret, ability, event }) {
  const dialog = { configure: false };
  const message = {
    rollMode: getRollMode(secret),
    data: { speaker: buildSpeaker(actor), flags: buildAnswerFlags(prompt) },
  };
  return question.type === "save"
    ? actor.rollSavingThrow(
        { ability: ability ?? question.abilities[0], event, ...(question.advantage && { advantage: true }) },
        dialog,
        message,
      )
    : actor.rollSkill({ skill: question.skill, event }, dialog, message);
}

/**
 * Roll the damage of `attack` like its usage card's button, but against the attack's own targets.
 * @param {ChatMessage} attack @param {boolean} isCritical
 */
export async function rollAttackDamage(attack, isCritical) {
  const metadata = readRollMetadata(attack);
  const activity = getActivity(attack);
  const data = { speaker: attack.speaker, ...buildLinkedRollData(metadata) };
  const config = { ...readDamageConfig(attack), isCritical, calledShotsAttack: attack.id };
  const rollMode = getRollMode(isPrivateMessage(attack));
  return activity?.rollDamage(config, { configure: false }, { data, rollMode });
}
