// Matches the server's roll modifiers against one roll. The server decides which modifiers a wound has.
/** @import * as P from "../../types/protocol.js" */

/**
 * @typedef {object} RollContext
 * @property {P.RollModifier["rolls"][number]} kind
 * @property {string} [ability]
 * @property {string} [skill]
 * @property {Record<string, boolean | undefined>} tags The circumstances that could be evaluated.
 * @property {string[]} [hands] The sides that hold the weapon, if known.
 *
 * @typedef {object} Penalty
 * @property {string} key
 * @property {string} label
 * @property {P.RollModifier["mode"]} mode
 * @property {number} bonus
 * @property {P.RollModifier["tag"]} tag
 * @property {boolean} isOptional The user decides whether it applies.
 * @property {boolean} appliesByDefault
 */

/**
 * Return the penalties that apply or may apply to `roll`. Modifiers with equal mode and label are merged,
 * and their bonuses are summed.
 * @param {P.PublicModifier[]} modifiers
 * @param {RollContext} roll
 * @returns {Penalty[]}
 */
export function findPenalties(modifiers, roll) {
  /** @type {Map<string, Penalty>} */
  const penalties = new Map();
  for (const modifier of modifiers) {
    const applies = matchesRoll(modifier.rule, roll) && evaluateCircumstance(modifier, roll);
    if (applies === false) continue;
    const { bonus = 0, tag, usual: appliesByDefault = false } = modifier.rule;
    const mode = modifier.rule.mode ?? (bonus ? null : "disadvantage");
    const key = `${mode}:${modifier.label}`;
    const duplicate = penalties.get(key);
    penalties.set(key, {
      key,
      mode,
      bonus: bonus + (duplicate?.bonus ?? 0),
      tag,
      label: modifier.label,
      isOptional: !applies && (duplicate?.isOptional ?? true),
      appliesByDefault: Boolean(applies || appliesByDefault || duplicate?.appliesByDefault),
    });
  }
  return [...penalties.values()];
}

/** @param {Penalty[]} penalties */
export const sumBonuses = (penalties) => penalties.reduce((sum, { bonus }) => sum + bonus, 0);

/** @param {number} bonus */
export const formatBonus = (bonus) => (bonus < 0 ? String(bonus) : `+${bonus}`);

/** @param {P.RollModifier} rule @param {RollContext} roll */
function matchesRoll({ rolls, abilities = [], skills = [] }, { kind, ability = "", skill = "" }) {
  /** @param {string[]} filter @param {string} value */
  const matchesFilter = (filter, value) => !filter.length || filter.includes(value);
  return matchesFilter(rolls, kind) && matchesFilter(abilities, ability) && matchesFilter(skills, skill);
}

/**
 * Return whether the modifier's `tag` holds for `roll`, or undefined if the user must decide.
 * @param {P.PublicModifier} modifier @param {RollContext} roll
 */
function evaluateCircumstance({ rule, side }, { tags, hands }) {
  if (!rule.tag) return true;
  return side && hands ? hands.includes(side) : tags[rule.tag];
}
