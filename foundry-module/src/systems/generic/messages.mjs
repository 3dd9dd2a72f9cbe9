// Rolls and chat messages that use only Foundry's core dice.
/** @import * as P from "../../../types/protocol.js" */
import { applyRollMode, getRollMode } from "../../foundry/compatibility.mjs";
import { buildSpeaker, getActorByUuid, getDocumentActor, getSpeakerToken } from "../../foundry/documents.mjs";
import { t } from "../../foundry/dom.mjs";
import { buildAnswerFlags, getDieFaces, joinFormulas } from "../../foundry/rolls.mjs";

/** @param {ChatMessage} message */
export const getSpeakerActor = (message) =>
  getDocumentActor(getSpeakerToken(message)) ?? getActorByUuid(`Actor.${message.speaker.actor}`);

/** @param {ChatMessage} message A save or check. @returns {P.Rolled} */
export function readD20({ rolls: [roll] }) {
  const [total, natural] = [Math.floor(roll.total ?? 0), roll.dice[0]?.total];
  return { type: "rolled", total, natural, faces: getDieFaces([roll]), formula: joinFormulas([roll]) };
}

/**
 * Roll the server's `formula`. It includes wounds, but not the system's own bonuses.
 * @param {GameActor} actor
 * @param {P.Save | P.Check} question
 * @param {PromptRollOptions} options
 */
export async function rollSaveOrCheck(actor, { formula, type }, { prompt, secret }) {
  const rolls = [await new Roll(formula).evaluate()];
  const data = {
    rolls,
    flags: buildAnswerFlags(prompt),
    flavor: t(`Strike.Test.${type}`),
    speaker: buildSpeaker(actor),
  };
  await ChatMessage.create(applyRollMode(data, getRollMode(secret)));
  return rolls;
}
