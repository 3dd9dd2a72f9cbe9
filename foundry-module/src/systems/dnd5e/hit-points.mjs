// Reads and writes a dnd5e actor's hit points, exhaustion and equipment.
/** @import * as P from "../../../types/protocol.js" */
/** @import { HpAdapter } from "../../core/operations.mjs" */
import { MODULE_ID } from "../../core/ids.mjs";
import {
  buildLedgerUpdate,
  buildRecordDeletion,
  getActorFlags,
  getOwnRecords,
  readLedger,
} from "../../foundry/documents.mjs";
import { decodeDamageRules } from "./damage-rules.mjs";

const EXHAUSTION_TIMEOUT_MS = 3000;
const EXHAUSTION_POLL_INTERVAL_MS = 25;

export const HP_PATHS = {
  hp: "system.attributes.hp.value",
  temp: "system.attributes.hp.temp",
  exhaustion: "system.attributes.exhaustion",
};

/** The sheet's temporary change to the HP maximum, which holds what wounds have taken from it. */
export const TEMP_MAX_HP_PATH = "system.attributes.hp.tempmax";

/** @param {Actor5e} actor */
export const hasHitPoints = (actor) => Boolean(actor.system.attributes?.hp);

/** @param {Actor5e} actor */
const getStoredTempMax = (actor) => Number(foundry.utils.getProperty(actor._source, TEMP_MAX_HP_PATH) ?? 0);

/** Return the loss from wounds that the temporary maximum holds, which is 0 once the GM clears it.
 * @param {Actor5e} actor */
export function getMaxHpLoss(actor) {
  const { loss = 0, tempMax = 0 } = getActorFlags(actor).loweredMax ?? {};
  return tempMax < 0 && getStoredTempMax(actor) >= 0 ? 0 : loss;
}

/** @param {Actor5e} actor @returns {HpAdapter} */
export function createHpAdapter(actor) {
  return {
    readState() {
      const { hp, exhaustion } = actor.system.attributes;
      return {
        hp: hp.value ?? 0,
        temp: hp.temp ?? 0,
        maxHp: hp.effectiveMax ?? 0,
        exhaustion: exhaustion ?? 0,
        maxExhaustion: exhaustion === undefined ? 0 : (dnd5e.config.conditionTypes.exhaustion?.levels ?? 6),
        equipped: actor.items.filter((item) => Boolean(item.system.equipped)).map(({ id }) => id),
      };
    },

    getMaxHpLoss: () => getMaxHpLoss(actor),

    getLedger: () => readLedger(actor),

    getTrayDamage: (messageId) =>
      getOwnRecords(actor, getActorFlags(actor).tray).find(([key]) => key === messageId)?.[1],

    // `applyDamage` is unnecessary: dnd5e handles Bloodied on any HP update.
    async writeState({ maxHp, ...changes }, entries, adoptedMessageId) {
      /** @type {[string, unknown][]} */
      const values = Object.entries(changes).map(([key, value]) => [
        HP_PATHS[/** @type {keyof HP_PATHS} */ (key)],
        value,
      ]);
      if (maxHp !== undefined) {
        const change = maxHp - this.readState().maxHp;
        const tempMax = getStoredTempMax(actor) + change;
        const loss = Math.max(0, getMaxHpLoss(actor) - change);
        values.push([TEMP_MAX_HP_PATH, tempMax], [`flags.${MODULE_ID}.loweredMax`, { loss, tempMax }]);
        // A higher maximum would expose stored HP that the lower one hides.
        values.push([HP_PATHS.hp, changes.hp ?? this.readState().hp]);
      }
      const update = {
        ...Object.fromEntries(values),
        ...(adoptedMessageId && buildRecordDeletion("tray", adoptedMessageId)),
        ...buildLedgerUpdate(actor, entries),
      };
      // Disable diffing: the stored exhaustion level can equal the new one while its effect has another level.
      await actor.update(update, { diff: false, dnd5e: { concentrationCheck: false } });
      if (changes.exhaustion !== undefined) await waitForExhaustion(actor, changes.exhaustion);
    },

    async setEquipped(itemIds, isEquipped) {
      const changedIds = itemIds.filter((id) => actor.items.get(id)?.system.equipped === !isEquipped);
      const updates = changedIds.map((_id) => ({ _id, "system.equipped": isEquipped }));
      if (updates.length) await actor.updateEmbeddedDocuments("Item", updates);
    },
  };
}

/**
 * Wait until `actor` has exhaustion `level`, so that the next operation does not read a stale one. dnd5e
 * derives the level from an effect that it writes without awaiting.
 * @param {Actor5e} actor
 * @param {number} level
 */
async function waitForExhaustion(actor, level) {
  const deadline = Date.now() + EXHAUSTION_TIMEOUT_MS;
  while (actor.system.attributes.exhaustion !== level && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, EXHAUSTION_POLL_INTERVAL_MS));
  }
}

/** Return the HP that `changes` adds, or NaN if it has no HP. @param {Actor5e} actor @param {object} changes */
export const getHealedAmount = (actor, changes) =>
  Number(foundry.utils.getProperty(changes, HP_PATHS.hp)) - createHpAdapter(actor).readState().hp;

/**
 * Return the total of `parts` after the defences of `actor`. dnd5e applies `multiplier` before resistances.
 * @param {Actor5e} actor
 * @param {P.Harm[]} parts
 */
export function computeDamageTaken(actor, parts, multiplier = 1) {
  const damages = parts.map(({ amount, type, properties }) => ({
    value: Math.max(0, amount),
    type,
    properties: new Set(properties),
  }));
  const result = actor.calculateDamage(damages, { multiplier, only: "damage", ...decodeDamageRules(parts) });
  return result ? Math.max(0, result.amount) : 0;
}
