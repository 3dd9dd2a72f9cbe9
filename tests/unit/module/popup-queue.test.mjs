import assert from "node:assert/strict";
import test from "node:test";
import { PopupQueue } from "../../../bridge/called_shots_bridge/pages/stream/popup-queue.mjs";

const STEP_MS = 100;

const buildShot = (id, part) => ({ kind: "shot", text: id, incident: { id, part } });
const buildKnockdown = (key) => ({ kind: "damage", text: key, key, down: true });
const SIX_KNOCKDOWNS = [..."123456"].map(buildKnockdown);

/** Add `lines` at time 0, and return the time at which each pop-up appears, by its text. */
function getStartTimes(t, lines) {
  let now = 0;
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(performance, "now", () => now);
  const queue = new PopupQueue(() => {});
  for (const line of lines) queue.add(line);
  const startTimes = new Map();
  while (queue.currentLine) {
    if (!startTimes.has(queue.currentLine.text)) startTimes.set(queue.currentLine.text, now);
    now += STEP_MS;
    t.mock.timers.tick(STEP_MS);
  }
  return Object.fromEntries(startTimes);
}

test("a queued called shot survives six knockdowns", (t) => {
  const startTimes = getStartTimes(t, [
    buildShot("first", "leg"),
    buildShot("second", "eye"),
    ...SIX_KNOCKDOWNS,
  ]);
  assert.deepEqual(startTimes, { first: 0, second: 3500, 4: 11500, 5: 15000, 6: 18500 });
});

test("a called shot replaces ordinary attacks at once", (t) => {
  assert.deepEqual(getStartTimes(t, [buildShot("miss"), buildShot("hit"), buildShot("called", "leg")]), {
    called: 0,
  });
});

test("a called shot overtakes queued knockdowns", (t) => {
  const startTimes = getStartTimes(t, [...SIX_KNOCKDOWNS, buildShot("called", "leg")]);
  assert.deepEqual(startTimes, { 1: 0, called: 1500, 4: 9500, 5: 13000, 6: 16500 });
});

test("an ordinary attack does not shorten a called shot", (t) => {
  assert.deepEqual(getStartTimes(t, [buildShot("called", "leg"), buildShot("miss")]), {
    called: 0,
    miss: 8000,
  });
});
