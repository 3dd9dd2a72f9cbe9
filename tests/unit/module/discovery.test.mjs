import assert from "node:assert/strict";
import { test } from "node:test";
import { SocketClient } from "../../../foundry-module/shared/socket-client.mjs";
import { DEFAULT_ADDRESS, findServer } from "../../../foundry-module/src/core/discovery.mjs";
import { pairWithServer } from "../../../foundry-module/src/core/pairing.mjs";
import { FakeSocket, flushPromises } from "./fake-socket.mjs";

const NEVER_ANSWERS = Symbol("never answers");
const MOVED_ADDRESS = "ws://localhost:31425/ws";

/** Install the globals of a hosted Foundry's page. `bodiesByPort` holds what each local program answers. */
function mockBrowser({ mock }, bodiesByPort, permissionState = "granted") {
  mock.timers.enable({ apis: ["setTimeout"] });
  const permission = Object.assign(new EventTarget(), { state: permissionState });
  const [sockets, requestedPorts] = [[], []];
  const waitForPermission = () =>
    permission.state === "prompt" && new Promise((resolve) => permission.addEventListener("change", resolve));
  const globals = {
    location: new URL("https://foundry.test"),
    navigator: { permissions: { query: async () => permission } },
    WebSocket: class extends FakeSocket {
      constructor(address) {
        super();
        sockets.push(Object.assign(this, { address }));
      }
    },
    fetch: ({ port }, { signal }) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", reject);
        requestedPorts.push(Number(port));
        Promise.resolve(waitForPermission()).then(() => {
          const body = bodiesByPort[port];
          if (!body) reject(new TypeError("Failed to fetch"));
          else if (body !== NEVER_ANSWERS) resolve({ text: async () => body });
        });
      }),
  };
  for (const [name, value] of Object.entries(globals))
    Object.defineProperty(globalThis, name, { value, configurable: true });
  return {
    sockets,
    requestedPorts,
    grantPermission() {
      Object.assign(permission, { state: "granted" }).dispatchEvent(new Event("change"));
    },
    async advanceSeconds(seconds) {
      for (let step = 0; step < seconds * 2; step++) {
        await flushPromises();
        mock.timers.tick(500);
      }
      await flushPromises();
    },
  };
}

for (const [name, bodiesByPort, expected] of [
  ["another program that never answers", { 31415: NEVER_ANSWERS, 31425: "called-shots" }, MOVED_ADDRESS],
  ["another program that answers", { 31415: "ok", 31425: "called-shots" }, MOVED_ADDRESS],
  ["only another program", { 31415: NEVER_ANSWERS }, null],
  ["two servers", { 31415: "called-shots", 31425: "called-shots" }, DEFAULT_ADDRESS],
]) {
  test(`the search with ${name} gives ${expected}`, async (t) => {
    const browser = mockBrowser(t, bodiesByPort);
    const search = findServer(DEFAULT_ADDRESS);
    await browser.advanceSeconds(6);
    assert.equal(await search, expected);
    assert.equal(browser.requestedPorts.length, expected === DEFAULT_ADDRESS ? 1 : 4);
  });
}

test("an address that the user chose is not probed", async (t) => {
  const browser = mockBrowser(t, {});
  for (const address of ["ws://localhost:4000/ws", "ws://attic:31415/ws", "ws://localhost:31415/shots/ws"])
    assert.equal(await findServer(address), address);
  assert.deepEqual(browser.requestedPorts, []);
});

function createClient() {
  const open = (address) => new WebSocket(address);
  const client = new SocketClient({ open, findServer, onFrame() {}, onStatus() {}, getResumeCursor() {} });
  client.setCredentials({ address: DEFAULT_ADDRESS, token: "secret" });
  return client;
}

test("a paired client opens no socket to another program, and follows the server", async (t) => {
  const bodiesByPort = { 31415: NEVER_ANSWERS };
  const browser = mockBrowser(t, bodiesByPort);
  const client = createClient();
  await browser.advanceSeconds(20);
  assert.deepEqual([client.status, browser.sockets], ["down", []]);
  bodiesByPort[31425] = "called-shots";
  await browser.advanceSeconds(10);
  assert.deepEqual(
    browser.sockets.map(({ address }) => address),
    [MOVED_ADDRESS],
  );
});

test("unpairing during a search opens no socket", async (t) => {
  const browser = mockBrowser(t, { 31425: "called-shots" });
  createClient().setCredentials(null);
  await browser.advanceSeconds(2);
  assert.deepEqual(browser.sockets, []);
});

for (const address of [DEFAULT_ADDRESS, "ws://localhost:4000/ws"]) {
  test(`pairing with ${address} waits through a 20-second permission prompt`, async (t) => {
    const browser = mockBrowser(t, { 31415: "called-shots" }, "prompt");
    const pairing = pairWithServer(address, { code: "A" });
    await browser.advanceSeconds(20);
    browser.grantPermission();
    await browser.advanceSeconds(1);
    browser.sockets[0].receive({ type: "paired", token: "secret" });
    assert.deepEqual(await pairing, { address, token: "secret" });
  });
}

test("pairing times out 8 seconds after the prompt is answered", async (t) => {
  const browser = mockBrowser(t, {}, "prompt");
  const onError = t.mock.fn();
  pairWithServer("ws://localhost:4000/ws", { code: "A" }).catch(({ code }) => onError(code));
  await browser.advanceSeconds(20);
  browser.grantPermission();
  await browser.advanceSeconds(7);
  assert.equal(onError.mock.callCount(), 0);
  await browser.advanceSeconds(1);
  assert.deepEqual(onError.mock.calls[0].arguments, ["down"]);
});
