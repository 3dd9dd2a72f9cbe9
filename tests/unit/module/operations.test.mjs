import assert from "node:assert/strict";
import { test } from "node:test";
import { applyOperationOnce, clearReceipts } from "../../../foundry-module/src/core/operations.mjs";

function createFakeHpAdapter(initialState, trays = {}) {
  const state = {
    hp: 20,
    maxHp: 20,
    temp: 0,
    exhaustion: 0,
    maxExhaustion: 6,
    equipped: [],
    ...initialState,
  };
  let entries = [];
  return {
    state,
    writes: [],
    readState: () => ({ ...state }),
    getLedger: () => entries,
    getTrayDamage: (message) => trays[message],
    async writeState(hpState, ledger, adopted) {
      this.writes.push(hpState);
      Object.assign(state, hpState);
      entries = ledger;
      delete trays[adopted];
    },
    async setEquipped(items, equipped) {
      state.equipped = [
        ...state.equipped.filter((item) => !items.includes(item)),
        ...(equipped ? items : []),
      ];
    },
  };
}

const CASES = [
  ["damage reduces temporary HP first", { hp: 12, temp: 5 }, { damage: 9 }, { hp: -4, temp: -5 }],
  ["an HP loss bypasses temporary HP", { temp: 5 }, { loss: 10 }, { hp: -10 }],
  ["HP is clamped at 0", { hp: 7 }, { damage: 19 }, { hp: -7 }],
  [
    "healing is clamped at the maximum before damage applies",
    { hp: 18 },
    { heal: 10, damage: 3 },
    { hp: -1 },
  ],
  ["an undo restores temporary HP", { hp: 8 }, { return_hp: 4, return_temp: 5 }, { hp: 4, temp: 5 }],
  ["an amend is clamped only at the end", { hp: 18 }, { return_hp: 10, damage: 6 }, { hp: 2 }],
  ["exhaustion is clamped at its maximum", { exhaustion: 5 }, { exhaustion: 3 }, { exhaustion: 1 }],
  ["only equipped items are dropped", { equipped: ["axe"] }, { drop: ["axe", "bow"] }, { dropped: ["axe"] }],
];

for (const [name, state, operation, expectedChanges] of CASES) {
  test(`${name}, and a retry returns the same receipt`, async () => {
    const adapter = createFakeHpAdapter(state);
    const receipt = { hp: 0, temp: 0, exhaustion: 0, dropped: [], ...expectedChanges };
    for (const _ of [1, 2])
      assert.deepEqual(await applyOperationOnce({ id: "1", ...operation }, adapter), receipt);
    assert.equal(adapter.writes.length, 1);
  });
}

test("damage applied by the tray is adopted, and only the difference is applied", async () => {
  for (const [damage, hp] of [
    [5, 11],
    [9, 11],
    [13, 7],
  ]) {
    const adapter = createFakeHpAdapter({ hp: 11 }, { roll: { amount: 9, hp: -9, temp: 0 } });
    const receipt = await applyOperationOnce({ id: "1", damage, message: "roll" }, adapter);
    assert.deepEqual([adapter.state.hp, receipt.hp, adapter.getTrayDamage("roll")], [hp, hp - 20, undefined]);
  }
});

test("a stale tab cannot repeat an operation whose receipt is cleared", async () => {
  const adapter = createFakeHpAdapter();
  for (const id of ["1", "2", "3"]) await applyOperationOnce({ id, damage: 2 }, adapter);
  await clearReceipts(adapter);
  await applyOperationOnce({ id: "1", damage: 2 }, adapter);
  assert.deepEqual([adapter.state.hp, adapter.getLedger()], [14, [{ id: "1" }, { id: "2" }, { id: "3" }]]);
});

test("a retry finishes dropping an item", async () => {
  const adapter = createFakeHpAdapter({ equipped: ["axe"] });
  const operation = { id: "1", drop: ["axe"] };
  await assert.rejects(
    applyOperationOnce(operation, { ...adapter, setEquipped: () => Promise.reject(new Error("closed")) }),
  );
  assert.deepEqual((await applyOperationOnce(operation, adapter)).dropped, ["axe"]);
  assert.deepEqual([adapter.state.equipped, adapter.writes], [[], [{}]]);
});

test("an operation is rejected if its write was cancelled", async () => {
  await assert.rejects(
    applyOperationOnce({ id: "1", damage: 2 }, { ...createFakeHpAdapter(), writeState: async () => {} }),
  );
});
