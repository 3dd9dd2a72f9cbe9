import assert from "node:assert/strict";
import { test } from "node:test";
import { SocketClient } from "../../../foundry-module/shared/socket-client.mjs";
import { isLocalNetworkDenied, isMixedContent } from "../../../foundry-module/src/core/network-policy.mjs";
import { FakeSocket, flushPromises } from "./fake-socket.mjs";

test("only a ws: URL to a non-loopback host from an https page is mixed content", () => {
  const hosts = ["localhost:1", "127.0.0.1", "[::1]", "a.localhost", "localhost.test", "127.0.0.1.test"];
  const getMixedHosts = (scheme, protocol) =>
    hosts.filter((host) => isMixedContent(`${scheme}://${host}/ws`, { protocol }));
  assert.deepEqual(getMixedHosts("ws", "https:"), ["localhost.test", "127.0.0.1.test"]);
  assert.deepEqual([getMixedHosts("wss", "https:"), getMixedHosts("ws", "http:")], [[], []]);
});

test("a denied local network permission is reported only for addresses that need it", async () => {
  const deniedPermissions = { query: async () => ({ state: "denied" }) };
  for (const [page, address, expected] of [
    ["https://foundry.test", "ws://localhost/ws", true],
    ["http://foundry.test", "ws://localhost/ws", true],
    ["https://foundry.test", "wss://attic/ws", true],
    ["https://foundry.test", "wss://foundry.test/shots/ws", false],
    ["https://foundry.test", "wss://100.64.0.1/ws", true],
    ["https://foundry.test", "wss://100.127.0.1/ws", true],
    ["https://foundry.test", "wss://100.128.0.1/ws", false],
    ["http://100.101.0.1", "ws://localhost/ws", false],
    ["http://attic", "ws://localhost/ws", false],
    ["http://localhost:30000", "ws://localhost/ws", false],
  ]) {
    assert.equal(
      await isLocalNetworkDenied(address, new URL(page), deniedPermissions),
      expected,
      `${page} to ${address}`,
    );
  }
  const unsupportedPermissions = { query: () => Promise.reject(new TypeError()) };
  assert.equal(
    await isLocalNetworkDenied("ws://localhost/ws", new URL("https://foundry.test"), unsupportedPermissions),
    false,
  );
});

test("a 15-minute outage backs off, keeps reconnecting and is reported once", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const [attemptTimes, statuses, onOutage] = [[], [], mock.fn()];
  let socket;
  let elapsedSeconds = 0;
  function open() {
    attemptTimes.push(elapsedSeconds);
    socket = new FakeSocket();
    return socket;
  }
  const link = new SocketClient({
    open,
    onOutage,
    onFrame() {},
    onStatus: (status) => statuses.push(status),
    getResumeCursor() {},
  });
  link.setCredentials({ address: "ws://table/ws", token: "secret", world: "w" });
  for (; elapsedSeconds < 900; elapsedSeconds++) {
    socket.onclose?.({ code: 1006 });
    mock.timers.tick(1000);
    await flushPromises();
  }
  const countAttempts = (from, to) => attemptTimes.filter((time) => time >= from && time < to).length;
  assert.ok(
    countAttempts(0, 10) >= 6 && countAttempts(840, 900) >= 3 && countAttempts(840, 900) <= 8,
    String(attemptTimes),
  );
  assert.deepEqual([statuses, onOutage.mock.callCount()], [["connecting", "down"], 1]);
});
