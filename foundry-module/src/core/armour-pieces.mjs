// Derives the armour pieces of the `coverage` option from a creature's equipped items.

/** The English and German item names of each piece. Game systems have no item type for them.
 * @type {Record<string, RegExp>} */
const NAME_PATTERNS = {
  helmet: /(?<!w|wil)helm(et)?\b/i,
  gauntlets: /gauntlet|panzerhandschuh/i,
  breastplate: /breastplate|cuirass|brigandine|gambeson|(\b|chain)mail\b|harnisch|kettenhemd/i,
  bracers: /\bbracer|vambrace|armschiene/i,
  greaves: /greave|beinschiene/i,
  boots: /\bboots\b|stiefel/i,
};

/**
 * Return the sorted names of the pieces among `equippedItems`, or undefined if there are none.
 * @param {{ name: string, pieces?: string[] }[]} equippedItems An item with no `pieces` counts by its name.
 */
export function listArmourPieces(equippedItems) {
  const allPieces = equippedItems.flatMap(
    ({ name, pieces }) =>
      pieces ?? Object.keys(NAME_PATTERNS).filter((piece) => NAME_PATTERNS[piece].test(name)),
  );
  return allPieces.length ? [...new Set(allPieces)].sort() : undefined;
}
