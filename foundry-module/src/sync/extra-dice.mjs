// Critical dice that a damage roll lacked. They are core rolls, so that the system shows no damage tray for them.
/** @import * as P from "../../types/protocol.js" */
import { buildSpeaker, getGmUserIds } from "../foundry/documents.mjs";
import { t } from "../foundry/dom.mjs";
import { buildAnswerFlags, getDieFaces, joinFormulas } from "../foundry/rolls.mjs";

/** @param {GameActor | null} attacker @param {P.Damage} question @param {PromptRollOptions} options */
export async function rollExtraDice(attacker, { parts }, { prompt, secret }) {
  const rolls = await Promise.all(parts.map(({ formula }) => new Roll(formula).evaluate()));
  await ChatMessage.create({
    rolls,
    flavor: t("Card.ExtraDice"),
    speaker: attacker ? buildSpeaker(attacker) : { alias: t("Title") },
    whisper: secret ? getGmUserIds() : [],
    sound: CONFIG.sounds.dice,
    flags: buildAnswerFlags(prompt),
  });
}

/** @param {ChatMessage} message Has one roll for each of `parts`. @param {P.DamageDice[]} parts @returns {P.Blow} */
export function readExtraDice({ rolls }, parts) {
  const rolledParts = parts.map(({ type, properties }, index) => ({
    amount: rolls[index].total ?? 0,
    type,
    properties,
  }));
  return { type: "blow", parts: rolledParts, faces: getDieFaces(rolls), formula: joinFormulas(rolls) };
}
