// Ready Set Roll and RSReforged roll with `create: false`, or delete a roll's message, and put the roll on the
// usage card. These hooks store the flags that its message would have had in the same update of that card.
/** @import { EmbeddedFlags } from "../../../foundry/embedded-rolls.mjs" */
import { MODULE_ID } from "../../../core/ids.mjs";
import { getMessageFlags } from "../../../foundry/documents.mjs";
import {
  EMBEDDED_ID_OPTION,
  getEmbeddedFlags,
  listEmbeddedMessages,
} from "../../../foundry/embedded-rolls.mjs";

const QUICK_ROLL_MODULE_IDS = ["ready-set-roll-5e", "rsreforged"];
/** A roll that never reaches a card is discarded after this many later ones. */
const MAX_PENDING_ROLLS = 20;

/** The flags of this tab's rolls that are not on a card yet, by embedded id. @type {Map<string, EmbeddedFlags>} */
const pendingRolls = new Map();

/** Call it after registering the hooks that set a roll's message flags. */
export function registerQuickRollHooks() {
  const mayMergeMessages = QUICK_ROLL_MODULE_IDS.some((id) => game.modules.get(id)?.active);

  Hooks.on("dnd5e.postRollConfiguration", (rolls, { workflow }, _dialog, { create, data }) => {
    const flags = /** @type {MessageFlags | undefined} */ (
      foundry.utils.getProperty(data ?? {}, `flags.${MODULE_ID}`)
    );
    if (workflow || (create !== false && !mayMergeMessages)) return;
    if (flags?.kind !== "attack" && flags?.kind !== "damage") return;
    const id = foundry.utils.randomID();
    for (const { options } of rolls) Reflect.set(options, EMBEDDED_ID_OPTION, id);
    pendingRolls.set(id, { ...flags });
    for (const oldId of [...pendingRolls.keys()].slice(0, -MAX_PENDING_ROLLS)) pendingRolls.delete(oldId);
  });

  // A roll keeps the id of its message, so that the server receives it once.
  Hooks.on("createChatMessage", ({ id, rolls }) => {
    const flags = pendingRolls.get(Reflect.get(rolls[0]?.options ?? {}, EMBEDDED_ID_OPTION));
    if (flags && id) flags.messageId = id;
  });

  Hooks.on("preUpdateChatMessage", embedPendingRolls);
}

/** @param {ChatMessage} card @param {object} changes */
function embedPendingRolls(card, changes) {
  if (!pendingRolls.size) return;
  const changesJson = JSON.stringify(changes);
  const embedded = { ...getEmbeddedFlags(card) };
  for (const [id, flags] of pendingRolls) {
    if (flags.messageId === card.id || !changesJson.includes(id)) continue;
    pendingRolls.delete(id);
    embedded[id] = bindToCardAttack(flags, embedded);
    // `changes.flags` may be the card's own object, and a change to that would not be detected as one.
    const { flags: changedFlags } = /** @type {{ flags?: Record<string, object> }} */ (changes);
    const moduleFlags = { ...changedFlags?.[MODULE_ID], embedded };
    Object.assign(changes, { flags: { ...changedFlags, [MODULE_ID]: moduleFlags } });
  }
}

/**
 * Bind damage that names no attack to the card's latest one, which was not stored yet when it was rolled.
 * @param {EmbeddedFlags} flags @param {Record<string, EmbeddedFlags>} embedded
 * @returns {EmbeddedFlags}
 */
function bindToCardAttack(flags, embedded) {
  const [id, latest] = Object.entries(embedded).at(-1) ?? [];
  if (flags.kind !== "damage" || flags.attack || latest?.kind !== "attack") return flags;
  return { ...flags, attack: latest.messageId ?? id };
}

/**
 * Give dnd5e's damage hooks the embedded message whose damage is applied. The modules' own buttons pass no
 * message, and dnd5e's tray passes the card. Call it before registering any other listener of those hooks.
 */
export function registerQuickRollApplyHook() {
  Hooks.on("dnd5e.preCalculateDamage", (_actor, _damages, options) => {
    const card = options.originatingMessage ?? getClickedCard();
    if (!card) return;
    const damage = listEmbeddedMessages(card).findLast(
      (message) => getMessageFlags(message)?.kind === "damage",
    );
    options.originatingMessage = damage ?? card;
  });
}

/**
 * A quick-roll module may be about to delete the message, and Ready Set Roll rolls an unprocessed card again
 * whenever that is rendered.
 * @type {SystemAdapter["isMessageBusy"]}
 */
export const isMessageBusy = ({ flags, rolls }) =>
  Reflect.get(flags, "rsr5e")?.processed === false ||
  rolls.some(({ options }) => EMBEDDED_ID_OPTION in options);

/** Return the card whose Apply button is handling the current event. */
function getClickedCard() {
  const target = /** @type {Element | undefined} */ (window.event?.target);
  const element = target?.closest?.('[data-action="rsr-apply-damage"]')?.closest("[data-message-id]");
  return game.messages.get(element?.getAttribute("data-message-id") ?? "");
}
