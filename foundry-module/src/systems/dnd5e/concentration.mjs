// dnd5e prompts a concentration save for every write that lowers HP. Operations disable that, because a hit can take
// several writes, and a correction is not damage.
/** @import * as P from "../../../types/protocol.js" */
import { MODULE_ID } from "../../core/ids.mjs";
import { getMessageFlags, getRecentMessages } from "../../foundry/documents.mjs";

/**
 * Make sure that the hit of `operation` has exactly one prompt, at the DC of its whole damage.
 * @param {Actor5e} actor @param {P.Operation} operation
 * @param {boolean} hasTrayDamage Whether the tray applied part of the hit, for which dnd5e has prompted.
 */
export async function promptConcentration(actor, { incident, damage = 0, message }, hasTrayDamage) {
  if (!damage || !actor.concentration?.effects.size || game.settings.get("dnd5e", "disableConcentration"))
    return;
  const hit = `${incident} ${actor.uuid}`;
  const dc = actor.getConcentrationDC(damage);
  const previous = findHitPrompt(hit) ?? (hasTrayDamage ? findTrayPrompt(actor, message) : undefined);
  // A save at the same DC stands, whether or not it has been rolled.
  const prompt =
    previous && readPromptDc(previous) === dc ? previous : await actor.challengeConcentration({ dc });
  if (prompt !== previous) await previous?.delete();
  /** @type {MessageFlags} */
  const flags = { kind: "concentration", hit };
  if (prompt && !getMessageFlags(prompt)) await prompt.update({ flags: { [MODULE_ID]: flags } });
}

/** @param {string} hit */
const findHitPrompt = (hit) =>
  getRecentMessages().findLast((message) => {
    const flags = getMessageFlags(message);
    return flags?.kind === "concentration" && flags.hit === hit;
  });

/** Return the first of dnd5e's own prompts for `actor` after a damage roll. @param {Actor5e} actor @param {unknown} messageId */
function findTrayPrompt(actor, messageId) {
  const messages = getRecentMessages();
  const rollIndex = messages.findIndex(({ id }) => id === messageId);
  return messages.find(
    (message, index) =>
      rollIndex >= 0 &&
      index > rollIndex &&
      !getMessageFlags(message) &&
      ChatMessage.getSpeakerActor(message.speaker)?.uuid === actor.uuid &&
      readPromptDc(message) > 0,
  );
}

/** Return the DC of a concentration prompt, or NaN for another message. @param {ChatMessage} message */
function readPromptDc({ content }) {
  const html = new DOMParser().parseFromString(content, "text/html");
  return Number(html.querySelector('[data-type="concentration"]')?.getAttribute("data-dc") ?? Number.NaN);
}
