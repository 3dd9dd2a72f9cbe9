/** @import * as P from "../../types/protocol.js" */
import { RequestError, requestPairing } from "../../shared/socket-client.mjs";
import { findServer } from "./discovery.mjs";
import { openSocket, waitForConnectionTimeout } from "./network-policy.mjs";

const PAIRING_TIMEOUT_MS = 8000;

/**
 * Convert `input`, such as `localhost:31415`, to a WebSocket URL. Return null if it is invalid.
 * @param {string} input
 */
export function parseSocketAddress(input) {
  const text = input.trim().replace(/^http(s?):\/\//i, "ws$1://");
  try {
    const url = new URL(text.includes("://") ? text : `ws://${text}`);
    if (url.pathname === "/") url.pathname = "/ws";
    url.hash = "";
    return ["ws:", "wss:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}

/**
 * Find the server at or near `enteredAddress`, and exchange a pairing code for a token, with a timeout.
 * Rejects with a `RequestError`.
 * @param {string} enteredAddress
 * @param {Omit<P.Pair, "type" | "protocol">} request
 * @returns {Promise<{ address: string, token: string }>}
 */
export async function pairWithServer(enteredAddress, request) {
  const address = await findServer(enteredAddress);
  if (!address) throw new RequestError("down");
  const timeout = waitForConnectionTimeout(address, PAIRING_TIMEOUT_MS);
  const { token } = await requestPairing(() => openSocket(address), request, timeout);
  return { address, token };
}
