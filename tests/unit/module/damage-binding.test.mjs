import assert from "node:assert/strict";
import { test } from "node:test";
import {
  EXTRA_DAMAGE_WINDOW_MS,
  selectAttack,
  selectHit,
} from "../../../foundry-module/src/core/damage-binding.mjs";

const buildAttack = (id, target, fields = {}) => ({
  id,
  targetIds: target ? [target] : [],
  isCalled: true,
  isHit: true,
  isResultHidden: false,
  awaitsDamage: true,
  extraSources: [],
  timestamp: 0,
  ...fields,
});

function getAttackIds(attacks, ...targetIds) {
  const { choices, selected } = selectAttack(attacks, targetIds);
  return [choices.map(({ id }) => id).join(""), selected?.id];
}

function getHitIds(attacks, roll = {}) {
  const { hit, calledShot } = selectHit(attacks, { source: "mark", targetIds: ["ogre"], now: 0, ...roll });
  return [hit?.id, calledShot?.id];
}

test("the default is the latest attack at a current target, or else the latest", () => {
  const attacks = [buildAttack("a", "ogre"), buildAttack("b", "ogre"), buildAttack("c", "goblin")];
  assert.deepEqual(getAttackIds(attacks, "ogre"), ["abc", "b"]);
  assert.deepEqual(getAttackIds(attacks, "wolf"), ["abc", "c"]);
  assert.deepEqual(getAttackIds(attacks), ["abc", "c"]);
});

test("a miss is a candidate only while it is the latest attack", () => {
  const miss = buildAttack("m", "ogre", { isHit: false });
  assert.deepEqual(getAttackIds([miss], "ogre"), ["m", "m"]);
  assert.deepEqual(getAttackIds([miss, buildAttack("a", "goblin")], "ogre"), ["a", "a"]);
  assert.deepEqual(getAttackIds([miss, buildAttack("a", "ogre", { awaitsDamage: false })]), ["", undefined]);
});

test("a hidden miss stays among the choices", () => {
  const miss = buildAttack("m", "ogre", { isHit: false, isResultHidden: true });
  assert.deepEqual(getAttackIds([miss, buildAttack("a", "goblin")], "ogre"), ["ma", "a"]);
});

test("extra damage follows the latest hit on the one target", () => {
  const attacks = [
    buildAttack("a", "ogre"),
    buildAttack("m", "ogre", { isHit: false }),
    buildAttack("b", "goblin"),
  ];
  assert.deepEqual(getHitIds(attacks), ["a", "a"]);
  assert.deepEqual(getHitIds(attacks, { targetIds: [] }), ["b", "b"]);
  assert.deepEqual(getHitIds(attacks, { targetIds: ["wolf"] }), [undefined, undefined]);
  assert.deepEqual(getHitIds(attacks, { targetIds: ["ogre", "goblin"] }), [undefined, undefined]);
});

test("a source that is rolled for each hit follows each hit once", () => {
  const [called, ordinary] = [buildAttack("a", "ogre"), buildAttack("b", "ogre", { isCalled: false })];
  assert.deepEqual(getHitIds([called, ordinary]), ["b", "a"]);
  assert.deepEqual(getHitIds([called, { ...ordinary, extraSources: ["mark"] }]), ["a", "a"]);
});

test("a hit is recent during its turn, or for a limited time outside combat", () => {
  const attacks = [buildAttack("a", "ogre", { turn: "1" })];
  assert.deepEqual(getHitIds(attacks, { turn: "1", now: EXTRA_DAMAGE_WINDOW_MS }), ["a", "a"]);
  assert.deepEqual(getHitIds(attacks, { turn: "2" }), [undefined, undefined]);
  assert.deepEqual(getHitIds(attacks, { now: EXTRA_DAMAGE_WINDOW_MS - 1 }), ["a", "a"]);
  assert.deepEqual(getHitIds(attacks, { now: EXTRA_DAMAGE_WINDOW_MS }), [undefined, undefined]);
});
