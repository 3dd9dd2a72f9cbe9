import assert from "node:assert/strict";
import { test } from "node:test";
import { listArmourPieces } from "../../../foundry-module/src/core/armour-pieces.mjs";
import { listSuitPieces } from "../../../foundry-module/src/systems/dnd5e/suits.mjs";

test("body armour gives the pieces of its base item, whatever its name", () => {
  const listPieces = (name, baseItem) => listArmourPieces([{ name, pieces: listSuitPieces(baseItem) }]);
  assert.deepEqual(listPieces("Helm's Leather", "leather"), ["breastplate"]);
  assert.deepEqual(listPieces("Dragon Hide", ""), ["breastplate"]);
  assert.equal(listPieces("Dwarven Plate", "plate").length, 6);
});

test("other items count by their English or German name, once each", () => {
  const names = ["Eisenhelm", "Helmet", "Gauntlets of Ogre Power", "Winged Boots", "Armschienen"];
  const pieces = listArmourPieces(names.map((name) => ({ name })));
  assert.deepEqual(pieces, ["boots", "bracers", "gauntlets", "helmet"]);
});

test("an item that only contains the letters of a piece covers nothing", () => {
  const names = ["Wilhelm's Ring", "Cloak of Overwhelm", "Letter of Blackmail", "Embracer"];
  assert.equal(listArmourPieces(names.map((name) => ({ name }))), undefined);
});
