// Finds the server on this computer. It moves to another default port if another program holds its own.

import { waitForConnectionTimeout } from "./network-policy.mjs";

/** The same as in the server's `protocol/__init__.py`. */
const DEFAULT_PORTS = [31415, 31425, 31435, 31445];
export const DEFAULT_ADDRESS = `ws://localhost:${DEFAULT_PORTS[0]}/ws`;

const SERVER_IDENTITY = "called-shots";
/** The delay before the other ports are probed, so that the given address wins if two servers run. */
const FALLBACK_DELAY_MS = 500;
const SEARCH_TIMEOUT_MS = 5000;

/**
 * Return the address of the server on one of the default ports, preferring `address`, or null if there is
 * none. An `address` that is not a default one is returned unchecked.
 *
 * Each port gets one HTTP request without credentials. A WebSocket would disclose our token to another
 * program, which might also drop its own client for it.
 * @param {string} address
 * @returns {Promise<string | null>}
 */
export async function findServer(address) {
  const host = /^ws:\/\/(localhost|127\.0\.0\.1):/.exec(address)?.[1];
  const candidates = DEFAULT_PORTS.map((port) => `ws://${host}:${port}/ws`);
  if (!host || !candidates.includes(address)) return address;
  const controller = new AbortController();
  const probes = candidates.map(async (candidate) => {
    if (candidate !== address) await new Promise((resolve) => setTimeout(resolve, FALLBACK_DELAY_MS));
    await verifyIdentity(candidate, controller.signal);
    return candidate;
  });
  waitForConnectionTimeout(address, SEARCH_TIMEOUT_MS).then(() => controller.abort());
  try {
    return await Promise.any(probes);
  } catch {
    return null;
  } finally {
    controller.abort();
  }
}

/** Reject unless our server answers at `address`. @param {string} address @param {AbortSignal} signal */
async function verifyIdentity(address, signal) {
  const url = new URL("api/identity", address.replace("ws:", "http:"));
  const response = await fetch(url, { signal, credentials: "omit", redirect: "error", cache: "no-store" });
  if ((await response.text()) !== SERVER_IDENTITY) throw new Error(`Another program answers at ${url}.`);
}
