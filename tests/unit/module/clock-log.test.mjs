import assert from "node:assert/strict";
import { test } from "node:test";
import { ClockLog } from "../../../foundry-module/src/core/clock-log.mjs";

function createStore() {
  let text;
  return { read: () => text && JSON.parse(text), write: (value) => (text = JSON.stringify(value)) };
}

const appendTurn = (log, round, earlierKeys = [], isAdvance = true) =>
  log.append({
    command: { type: "turn", id: `round ${round}`, combat: "c", round, position: 0 },
    earlierKeys,
    isAdvance,
  });

const appendTime = (log, seconds) =>
  log.append({
    command: { type: "time", id: `time ${seconds}`, seconds },
    earlierKeys: [],
    isAdvance: false,
  });

const listMergedKeys = (log, ...keys) =>
  log
    .mergeInto(
      keys.map((key) => ({ key })),
      ({ command }) => ({ key: command.id }),
    )
    .map(({ key }) => key);

test("waiting rolls and healing are merged between the turns, after a reload too", () => {
  const store = createStore();
  const log = new ClockLog(store);
  appendTurn(log, 2, ["care:a"]);
  appendTurn(log, 3, ["message:b", "care:a"]);
  assert.deepEqual(listMergedKeys(new ClockLog(store), "message:b:run", "message:c", "care:a"), [
    "care:a",
    "round 2",
    "message:b:run",
    "round 3",
    "message:c",
  ]);
});

test("consecutive forward steps collapse, but a combat's start and a step back do not", () => {
  const log = new ClockLog(createStore());
  appendTurn(log, 1, [], false);
  for (const round of [2, 3, 4, 2]) {
    appendTurn(log, round);
    appendTime(log, round * 6);
  }
  assert.deepEqual(listMergedKeys(log), ["round 1", "time 18", "round 4", "time 24", "round 2", "time 12"]);
});

test("a long outage keeps the combat's start and the position of a waiting roll", () => {
  const log = new ClockLog(createStore());
  appendTurn(log, 1, [], false);
  appendTurn(log, 2, ["message:a"]);
  for (let round = 3; round <= 1000; round++) appendTurn(log, round);
  assert.deepEqual(listMergedKeys(log, "message:a"), ["round 1", "message:a", "round 1000"]);
});

test("a sent entry is removed with those that it replaced", () => {
  const log = new ClockLog(createStore());
  for (const round of [2, 3, 4]) appendTurn(log, round, [], false);
  log.removeThrough("unknown");
  log.removeThrough("round 3");
  assert.deepEqual(listMergedKeys(log), ["round 4"]);
});
