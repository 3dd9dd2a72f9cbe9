import assert from "node:assert/strict";
import { test } from "node:test";
import { PAGE_POLICY, requestPairing, SocketClient } from "../../../foundry-module/shared/socket-client.mjs";
import { parseSocketAddress } from "../../../foundry-module/src/core/pairing.mjs";
import { FakeSocket, flushPromises } from "./fake-socket.mjs";

function createConnectedClient({ mock }, policy) {
  mock.timers.enable({ apis: ["setTimeout"] });
  const sockets = [];
  const client = new SocketClient({
    open: () => sockets[sockets.push(new FakeSocket()) - 1],
    policy,
    onFrame() {},
    onStatus() {},
    getResumeCursor: () => ({ epoch: "e", after: 7 }),
  });
  client.setCredentials({ address: "ws://table/ws", token: "secret", world: "w" });
  sockets[0].onopen();
  sockets[0].receive({ type: policy?.readyFrameType ?? "state" });
  return { client, sockets, socket: sockets[0], tick: (ms) => mock.timers.tick(ms) };
}

test("hello carries the token, the world and the resume cursor", (t) => {
  const { client, socket } = createConnectedClient(t);
  assert.deepEqual(socket.sent, [
    { type: "hello", protocol: 1, token: "secret", world: "w", epoch: "e", after: 7 },
  ]);
  assert.equal(client.status, "connected");
});

test("an error reply rejects with its code, and id-reused resolves as a repeat", async (t) => {
  const { client, socket } = createConnectedClient(t);
  const [rejected, reused] = ["a", "b"].map((id) => client.request({ type: "seen", id }));
  socket.receive({ type: "error", id: "b", code: "id-reused", message: "" });
  socket.receive({ type: "error", id: "a", code: "invalid", message: "No." });
  await assert.rejects(rejected, { code: "invalid", message: "No." });
  assert.equal((await reused).repeat, true);
});

test("concurrent pings share one request, which rejects on timeout", async (t) => {
  const { client, socket, tick } = createConnectedClient(t);
  const pings = Promise.all([client.ping(), client.ping()]);
  assert.equal(socket.sent.length, 2);
  socket.receive({ type: "incidents", id: socket.sent[1].id, incidents: [] });
  await pings;
  const unansweredPing = client.ping();
  tick(15_000);
  await assert.rejects(unansweredPing, { code: "down" });
});

test("a command is resent with the same id after a storage or rate limit error", async (t) => {
  const { client, socket, tick } = createConnectedClient(t);
  const reply = client.request({ type: "seen" });
  const { id } = socket.sent[1];
  for (const code of ["storage", "too-fast"]) {
    socket.receive({ type: "error", id, code, message: "" });
    await flushPromises();
    tick(2000);
    await flushPromises();
  }
  assert.deepEqual(socket.sent.slice(2), [socket.sent[1], socket.sent[1]]);
  socket.receive({ type: "ok", id });
  assert.equal((await reply).type, "ok");
});

test("a request timeout closes the socket and sets the status to down", async (t) => {
  const { client, socket, tick } = createConnectedClient(t);
  const reply = client.request({ type: "seen" });
  tick(15_000);
  await assert.rejects(reply, { code: "down" });
  assert.deepEqual([client.status, client.session, socket.closed], ["down", null, true]);
  await assert.rejects(client.request({ type: "seen" }), { code: "down" });
});

test("reconnects back off to at most 15 seconds, with jitter, indefinitely", (t) => {
  const { sockets, tick } = createConnectedClient(t);
  const delays = Array.from({ length: 30 }, () => {
    const socketCount = sockets.length;
    sockets.at(-1).onclose({ code: 1006 });
    let elapsedMs = 0;
    for (; sockets.length === socketCount && elapsedMs < 60_000; elapsedMs += 10) tick(10);
    return elapsedMs;
  });
  assert.ok(delays[0] <= 250);
  assert.ok(delays.slice(15).every((delay) => delay >= 7500 && delay <= 15_000));
  assert.ok(new Set(delays.slice(15)).size > 1);
});

for (const [code, status] of [
  [4001, "unauthorised"],
  [4002, "version"],
]) {
  test(`the client does not reconnect after "${status}"`, (t) => {
    const { client, sockets, socket, tick } = createConnectedClient(t);
    socket.onclose({ code });
    tick(3_600_000);
    client.retryNow();
    assert.deepEqual([client.status, sockets.length], [status, 1]);
  });
}

test("an address gets a default scheme and path, and an invalid one is null", () => {
  const cases = {
    " localhost:31415 ": "ws://localhost:31415/ws",
    "https://example.test/": "wss://example.test/ws",
    "wss://example.test/shots/ws": "wss://example.test/shots/ws",
    "ftp://example.test": null,
    "": null,
  };
  for (const [input, expected] of Object.entries(cases)) assert.equal(parseSocketAddress(input), expected);
});

test("pairing distinguishes a browser block from a wrong code", async () => {
  await assert.rejects(
    requestPairing(() => assert.fail("SecurityError"), { code: "A" }),
    { code: "blocked" },
  );
  const socket = new FakeSocket();
  const paired = requestPairing(() => socket, { code: "A" });
  socket.receive({ type: "error", code: "wrong-code", message: "" });
  await assert.rejects(paired, { code: "wrong-code" });
  assert.ok(socket.closed);
});

test("the page policy resends a pending and a queued request once after reconnecting", async (t) => {
  const { client, sockets, socket, tick } = createConnectedClient(t, PAGE_POLICY);
  const replies = [client.request({ type: "mark", id: "pending" })];
  socket.onclose({ code: 1006 });
  replies.push(...["queued", "queued"].map((id) => client.request({ type: "mark", id })));
  tick(250);
  sockets[1].receive({ type: "welcome" });
  assert.deepEqual(
    sockets[1].sent.map(({ id }) => id),
    ["pending", "queued"],
  );
  for (const id of ["pending", "queued"]) sockets[1].receive({ type: "ok", id });
  assert.equal((await Promise.all(replies)).length, 3);
});

test("the page policy times out only when no frame arrives while a request is pending", (t) => {
  const { client, socket, tick } = createConnectedClient(t, PAGE_POLICY);
  tick(60_000);
  client.request({ type: "simulate", id: "run" });
  for (let count = 0; count < 3; count++) {
    tick(14_000);
    socket.receive({ type: "progress", query: "run" });
  }
  assert.equal(client.status, "connected");
  tick(15_000);
  assert.equal(client.status, "down");
});

test("the page policy rejects on id-reused, and rejects pending requests on a fatal close", async (t) => {
  const { client, socket } = createConnectedClient(t, PAGE_POLICY);
  const [reused, pending] = ["a", "b"].map((id) => client.request({ type: "mark", id }));
  socket.receive({ type: "error", id: "a", code: "id-reused", message: "" });
  await assert.rejects(reused, { code: "id-reused" });
  socket.onclose({ code: 4001 });
  await assert.rejects(pending, { code: "down" });
});
