/** The pieces that a suit includes besides a breastplate, by dnd5e's `baseItem`. @type {Record<string, string[]>} */
const SUIT_PIECES = {
  halfplate: ["bracers", "greaves"],
  ringmail: ["bracers", "greaves"],
  splint: ["bracers", "greaves"],
  scalemail: ["bracers", "greaves", "gauntlets"],
  chainmail: ["bracers", "greaves", "gauntlets"],
  plate: ["bracers", "greaves", "gauntlets", "boots", "helmet"],
};

/** Return the pieces of a suit of body armour. @param {string} [baseItem] */
export const listSuitPieces = (baseItem = "") => ["breastplate", ...(SUIT_PIECES[baseItem] ?? [])];
