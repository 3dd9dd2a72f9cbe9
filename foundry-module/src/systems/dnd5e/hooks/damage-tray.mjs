// Both dnd5e's damage tray and the server can apply a damage roll. Only the first of them does.
/** @import { Bridge } from "../../../bridge.mjs" */
import { reportError } from "../../../bridge.mjs";
import { MODULE_ID } from "../../../core/ids.mjs";
import { isUnfinished } from "../../../core/table-store.mjs";
import { getMessageFlags } from "../../../foundry/documents.mjs";
import { showNotification } from "../../../foundry/dom.mjs";
import { createHpAdapter, HP_PATHS } from "../hit-points.mjs";
import { findRecipient, findShot, getTrayRefusal } from "./tray-refusals.mjs";

/** @param {Bridge} bridge */
export function registerDamageTrayHook(bridge) {
  // The server applies only damage, so the tray still applies a roll's other parts, such as a lower maximum.
  Hooks.on("dnd5e.preCalculateDamage", (actor, damages, { originatingMessage: message }) => {
    const damageParts = damages.filter(({ type = "" }) => !(type in dnd5e.config.healingTypes));
    if (!message || [0, damages.length].includes(damageParts.length)) return;
    if (findRecipient(bridge, message, actor) !== undefined) for (const part of damageParts) part.value = 0;
  });

  Hooks.on("dnd5e.preApplyDamage", (actor, amount, updates, { originatingMessage: message }) => {
    if (!message?.id || amount < 0) return true;
    // An amount of 0 is a ruling too, unless the previous hook left only the roll's other parts.
    if (!amount && findRecipient(bridge, message, actor) !== undefined) return true;
    const refusal = amount > 0 && getTrayRefusal(bridge, message, actor);
    if (refusal) {
      showNotification("warn", refusal);
      return false;
    }

    const shot = findShot(bridge, message);
    if (shot?.status === "undone" && shot.target === actor.uuid && shot.damage_message === message.id) {
      // The GM may apply an undone roll. Report it, so that a redo does not apply it a second time.
      if (amount)
        bridge.client.request({ type: "dealt-elsewhere", incident: shot.id, amount }).catch(reportError);
      return true;
    }

    const flags = getMessageFlags(message);
    if (flags?.kind !== "damage" || flags.attack === null || flags.extra === "separate") return true;
    if (bridge.client.session && flags.sent && !shot?.applies_hp && !isUnfinished(shot)) return true;

    // The server may still apply this roll. The record is in the HP update, so the writer sees both or neither.
    Object.assign(updates, buildTrayUpdate(actor, message.id, amount, updates));
    return true;
  });
}

/**
 * Build the update data that records the HP change in `updates` as tray damage of `messageId`.
 * @param {Actor5e} actor @param {string} messageId @param {number} amount @param {Record<string, unknown>} updates
 */
export function buildTrayUpdate(actor, messageId, amount, updates) {
  const hpAdapter = createHpAdapter(actor);
  const { hp, temp } = hpAdapter.readState();
  const previous = hpAdapter.getTrayDamage(messageId);
  const record = {
    actor: actor.uuid,
    amount: (previous?.amount ?? 0) + amount,
    hp: (previous?.hp ?? 0) + Number(updates[HP_PATHS.hp]) - hp,
    temp: (previous?.temp ?? 0) + Number(updates[HP_PATHS.temp]) - temp,
  };
  return { [`flags.${MODULE_ID}.tray.${messageId}`]: record };
}
