// dnd5e 5.3 records in term options what a critical hit added. dnd5e 6 only marks the original terms.

/** @param {Roll} roll */
const asDamageRoll = (roll) => /** @type {DamageRoll} */ (roll);

/** Return `roll` with 5.3's term options. For a dnd5e 6 roll, derive them on a copy. @param {Roll} roll */
export function normalizeCriticalTerms(roll) {
  const { terms, options } = asDamageRoll(roll);
  if (!terms.some((term) => term.options.critical && term.options.baseNumber === undefined)) return roll;

  const { multiplier = 2, bonusDice = 0, multiplyNumeric, powerfulCritical } = options.critical ?? {};
  const copy = /** @type {Roll} */ (Roll.fromJSON(JSON.stringify(roll)));
  const operands = asDamageRoll(copy).terms.filter(({ operator }) => !operator);
  /** The remaining duplicates of a term that dnd5e repeated instead of scaling. */
  let duplicates = { formula: "", count: 0 };
  for (const [index, { options: termOptions, formula, number, faces, modifiers }] of operands.entries()) {
    const bonusDiceCount = index ? 0 : bonusDice;
    if (!termOptions.critical || (formula === duplicates.formula && duplicates.count-- > 0))
      termOptions.criticalBonusDamage = true;
    else if (number !== undefined && !faces)
      termOptions.baseNumber = multiplyNumeric ? number / multiplier : number;
    else if (powerfulCritical) termOptions.baseNumber = number;
    else if (number !== undefined && !modifiers?.length)
      termOptions.baseNumber = Math.ceil((number - bonusDiceCount) / multiplier);
    else {
      termOptions.baseNumber = number;
      duplicates = { formula, count: multiplier - 1 + bonusDiceCount };
    }
  }
  return copy;
}
