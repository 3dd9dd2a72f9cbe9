import assert from "node:assert/strict";
import { test } from "node:test";
import { deriveId } from "../../../foundry-module/src/core/ids.mjs";
import { TableStore } from "../../../foundry-module/src/core/table-store.mjs";

test("new and missed notices are delivered once, and the initial backlog is not", () => {
  const [table, notifiedLines] = [new TableStore(), []];
  table.subscribe(({ notices }) => notifiedLines.push(...notices.map(({ n }) => n)));
  const createNotices = (...numbers) => numbers.map((n) => ({ n, kind: "notice" }));
  table.applyFrame({ type: "welcome", epoch: "e", latest: 2, resumed: false });
  table.applyFrame({ type: "lines", lines: createNotices(1, 2) });
  table.applyFrame({ type: "update", lines: createNotices(3) });
  table.applyFrame({ type: "welcome", epoch: "e", latest: 4, resumed: true });
  table.applyFrame({ type: "lines", lines: createNotices(4) });
  assert.deepEqual([notifiedLines, table.resumeCursor], [[3, 4], { epoch: "e", after: 4 }]);
});

test("a state frame replaces the store, and a disconnect clears the lease", () => {
  const table = new TableStore();
  table.applyFrame({ type: "update", creatures: [{ id: "gone" }] });
  table.applyFrame({ type: "state", writer: true, incidents: [], creatures: [{ id: "ogre" }] });
  assert.deepEqual([table.writer, [...table.creatures.keys()]], [true, ["ogre"]]);
  table.disconnect();
  assert.equal(table.writer, false);
});

test("derived ids are valid Foundry ids and do not collide", () => {
  const ids = Array.from({ length: 5000 }, (_, n) => deriveId("card", n));
  assert.ok(ids.every((id) => /^[A-Za-z0-9]{16}$/.test(id)));
  assert.equal(new Set(ids).size, ids.length);
});
