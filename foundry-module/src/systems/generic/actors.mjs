// Reads and writes an actor of any system through data paths.
/** @import * as P from "../../../types/protocol.js" */
/** @import { HpAdapter } from "../../core/operations.mjs" */
import { listArmourPieces } from "../../core/armour-pieces.mjs";
import { clampAmount, truncateName } from "../../core/bounds.mjs";
import { getDataPaths, readNumber, readValue } from "../../foundry/data-paths.mjs";
import { buildLedgerUpdate, getAllActors, readLedger } from "../../foundry/documents.mjs";
import { t } from "../../foundry/dom.mjs";
import { createSheet } from "../../foundry/sheets.mjs";
import { SkipStepError } from "../../services/self-test-support.mjs";
import { getPreset } from "./presets.mjs";

/** Read HP from the source data. Cairn derives 0 HP for an encumbered or panicked actor. @param {GameActor} actor */
const readStoredHp = (actor) => readNumber(actor._source, getDataPaths().hp) ?? 0;

/** @param {GameActor} actor */
const getEquippedItems = (actor) =>
  actor.items.filter((item) => readValue(item, getDataPaths().equipped) === true);

/** @param {GameActor} actor @returns {HpAdapter} */
export function createHpAdapter(actor) {
  function readState() {
    const hp = clampAmount(readNumber(actor, getDataPaths().hp));
    const maxHp = clampAmount(readNumber(actor, getDataPaths().maxHp) ?? hp);
    const equipped = getEquippedItems(actor).map(({ id }) => id);
    return { hp, maxHp, temp: 0, exhaustion: 0, maxExhaustion: 0, equipped };
  }

  return {
    readState,

    getLedger: () => readLedger(actor),

    getTrayDamage: () => undefined,

    async writeState({ hp, maxHp }, entries) {
      /** @type {Record<string, unknown>} */
      const update = buildLedgerUpdate(actor, entries);
      const current = readState();
      // A maximum that the system derives has no stored value, and cannot be changed.
      const storedMaxHp = readNumber(actor._source, getDataPaths().maxHp);
      const maxHpChange = maxHp === undefined || storedMaxHp === undefined ? 0 : maxHp - current.maxHp;
      if (maxHpChange) update[getDataPaths().maxHp ?? ""] = (storedMaxHp ?? 0) + maxHpChange;
      if (hp !== undefined) {
        // Add the difference to the stored value, to preserve HP that the derived value hides.
        const storedHp = readStoredHp(actor);
        const newHp = storedHp + hp - current.hp;
        update[getDataPaths().hp ?? ""] = Math.clamp(
          newHp,
          Math.min(0, storedHp),
          Math.max(storedHp, current.maxHp + maxHpChange),
        );
      }
      await actor.update(update);
    },

    async setEquipped(itemIds, isEquipped) {
      const path = getDataPaths().equipped ?? "";
      const changedIds = itemIds.filter((id) => readValue(actor.items.get(id) ?? {}, path) === !isEquipped);
      const updates = changedIds.map((_id) => ({ _id, [path]: isEquipped }));
      if (updates.length) await actor.updateEmbeddedDocuments("Item", updates);
    },
  };
}

/** Return the HP that `changes` adds, or NaN if it has no HP. @param {GameActor} actor @param {object} changes */
export const getHealedAmount = (actor, changes) =>
  Number(foundry.utils.getProperty(changes, getDataPaths().hp ?? "")) - readStoredHp(actor);

/**
 * Return the total of `parts`, times `multiplier`. Resistances are unknown, and the server subtracts armour.
 * @param {GameActor} _actor @param {P.Harm[]} parts
 */
export const computeDamageTaken = (_actor, parts, multiplier = 1) =>
  clampAmount(parts.reduce((sum, part) => sum + part.amount, 0) * multiplier);

/** @param {GameActor} actor @param {TokenDocument | null} [token] @returns {P.Sheet} */
export function readSheet(actor, token) {
  const { hp, maxHp, equipped } = createHpAdapter(actor).readState();
  const armour = readNumber(actor, getDataPaths().armour) ?? (getPreset()?.getArmourFormula ? 0 : undefined);
  const heldWeapons = readWeapons(actor).filter(({ id }) => equipped.includes(id));
  /** @type {P.Stats} */
  const stats = {
    name: truncateName(actor.name),
    hp,
    max_hp: maxHp,
    ac: readNumber(actor, getDataPaths().ac),
    armour: armour && clampAmount(armour),
    covered: listArmourPieces(getEquippedItems(actor)),
    holding: heldWeapons.slice(0, 2).map((weapon, index) => ({
      id: weapon.id,
      name: truncateName(weapon.name),
      side: index ? "left" : "right",
    })),
  };
  return createSheet(actor, stats, token);
}

/** Return the weapons of `actor`, equipped ones first. @param {GameActor} actor @returns {WeaponStats[]} */
export function readWeapons(actor) {
  const { adjustFormula, isRanged, getNaturalAttackFormula } = getPreset() ?? {};
  const bonus = readNumber(actor, getDataPaths().bonus) ?? 0;
  const items = new Set([...getEquippedItems(actor), ...actor.items.filter(() => true)]);
  const weapons = [...items].flatMap((item) => {
    const formula = readValue(item, getDataPaths().damage);
    if (typeof formula !== "string" || !formula.trim()) return [];
    const parts = [{ formula: adjustFormula?.(actor, formula) ?? formula }];
    return { id: item.id, name: item.name, bonus, ranged: Boolean(isRanged?.(item)), parts };
  });
  // The last entry has no item. The user can enter any formula for it.
  return [
    ...weapons,
    { id: "", name: "", bonus, ranged: false, parts: [{ formula: getNaturalAttackFormula?.(actor) ?? "" }] },
  ];
}

/** Copy one of the world's actors for the self-test, because the system's schema is unknown. @param {string} actorName */
export function buildTestActorData(actorName) {
  const template = getAllActors().find((actor) => createHpAdapter(actor).readState().hp > 0);
  if (!template) throw new SkipStepError(t("SelfTest.NoModel"));
  return { name: actorName, type: template.type, system: template.toObject().system };
}
