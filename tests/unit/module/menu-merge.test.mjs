import assert from "node:assert/strict";
import { test } from "node:test";
import { applyMenuUpdate } from "../../../foundry-module/src/core/menu-merge.mjs";

/** @returns {any} */
const buildMenu = (id = "ogre", aimKey = "all", body = {}) => ({
  default: "all",
  aims: { all: ["all"], [aimKey]: [aimKey] },
  creatures: { [id]: aimKey },
  bodies: { [id]: { plan: "humanoid", counts: { leg: 2 }, wounds: [], ...body } },
});

test("an update replaces a creature's aims and wounds, and drops unused aims", () => {
  const wounded = buildMenu("ogre", "one-leg", { wounds: [{ name: "Severed leg" }] });
  assert.deepEqual(applyMenuUpdate(buildMenu(), wounded), wounded);
  assert.deepEqual(applyMenuUpdate(wounded, buildMenu()), buildMenu());
});

test("an update adds nothing about a creature that the menu lacks", () => {
  assert.deepEqual(applyMenuUpdate(buildMenu(), buildMenu("hidden", "wings")), buildMenu());
});

test("an update with another body is rejected", () => {
  assert.equal(applyMenuUpdate(buildMenu(), buildMenu("ogre", "wings", { plan: "dragon" })), null);
});
