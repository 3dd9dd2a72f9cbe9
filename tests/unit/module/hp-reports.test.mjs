import assert from "node:assert/strict";
import { test } from "node:test";
import { OrderedClient } from "../../../foundry-module/src/core/ordered-client.mjs";
import { ReportBuffer, STANDBY_RETENTION_MS } from "../../../foundry-module/src/core/report-buffer.mjs";
import { FakeSocket, flushPromises } from "./fake-socket.mjs";

function createConnectedBuffer({ mock }) {
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const socket = new FakeSocket();
  const client = new OrderedClient({
    open: () => socket,
    onFrame() {},
    onStatus() {},
    getResumeCursor: () => ({}),
  });
  client.setCredentials({ address: "ws://table/ws", token: "secret", world: "w" });
  socket.receive({ type: "state" });
  return {
    client,
    socket,
    buffer: new ReportBuffer(client, assert.ifError),
    getSentIds: () => socket.sent.map(({ id }) => id),
    async reply(fields = { type: "ok" }) {
      socket.receive({ id: socket.sent.at(-1).id, ...fields });
      await flushPromises();
    },
  };
}

test("a newer sheet does not overtake a report that is retried", async (t) => {
  const { client, buffer, getSentIds, reply } = createConnectedBuffer(t);
  buffer.setRole("writer");
  buffer.addReport({ type: "hp-changed", id: "report" });
  client.request({ type: "seen", id: "sheet" });
  await reply({ type: "error", code: "storage" });
  t.mock.timers.tick(2000);
  await flushPromises();
  await reply();
  assert.deepEqual(getSentIds(), ["report", "report", "sheet"]);
});

test("reports made in an outage are sent in order with their age, and only once", async (t) => {
  const { socket, buffer, reply } = createConnectedBuffer(t);
  for (const id of ["first", "second"]) {
    buffer.addReport({ type: "hp-changed", id });
    t.mock.timers.tick(600_000);
  }
  buffer.setRole("writer");
  await reply();
  await reply();
  buffer.setRole("writer");
  assert.deepEqual(
    socket.sent.map(({ id, age }) => `${id} ${age}`),
    ["first 1200", "second 600"],
  );
});

test("a report that the server refused to a former writer is sent under the next lease", async (t) => {
  const { buffer, getSentIds, reply } = createConnectedBuffer(t);
  buffer.setRole("writer");
  buffer.addReport({ type: "hp-changed", id: "report" });
  await reply({ type: "error", code: "not-writer" });
  buffer.setRole("writer");
  assert.deepEqual(getSentIds(), ["report", "report"]);
});

test("a standby tab sends nothing, and on taking over sends only its recent reports", (t) => {
  const { buffer, getSentIds } = createConnectedBuffer(t);
  buffer.setRole("standby");
  buffer.addReport({ type: "hp-changed", id: "old" });
  t.mock.timers.tick(STANDBY_RETENTION_MS - 1);
  buffer.addReport({ type: "hp-changed", id: "recent" });
  t.mock.timers.tick(1);
  assert.deepEqual(getSentIds(), []);
  buffer.setRole("writer");
  assert.deepEqual(getSentIds(), ["recent"]);
});
