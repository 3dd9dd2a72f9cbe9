import { encodeDamageRules } from "./damage-rules.mjs";

/**
 * Read the attack bonus and damage formulas of `activity`.
 * @param {Activity5e} activity @param {string} [attackMode] @param {string} [ammunitionId]
 * @returns {WeaponStats}
 */
export function readWeaponStats(activity, attackMode, ammunitionId) {
  /** @param {RollParts} roll */
  const buildFormula = ({ parts, data }) =>
    Roll.replaceFormulaData(parts.join(" + "), data, { missing: "0" });
  const attackData = activity.getAttackData({ attackMode, ammunition: ammunitionId });
  const bonusRoll = new Roll(buildFormula(attackData) || "0");
  const ammunition = activity.actor?.items.get(ammunitionId ?? "");
  const { rolls, applicationOptions } = activity.getDamageConfig({ attackMode, ammunition });
  const parts = rolls.map((roll) => {
    const { type, properties = [] } = roll.options ?? {};
    const rules = encodeDamageRules(applicationOptions, type);
    return { formula: buildFormula(roll), type, properties: [...properties, ...rules] };
  });
  return {
    id: activity.item.id,
    name: activity.item.name,
    // Dice in the bonus, such as those of Bless, evaluate to 0. The user can add them manually.
    bonus: Math.trunc(bonusRoll.evaluateSync({ strict: false }).total),
    ranged: activity.getActionType(attackMode).startsWith("r"),
    parts,
  };
}
