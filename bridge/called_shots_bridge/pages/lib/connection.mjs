/** Configures the shared socket client for the server that served this page. */

/** @import * as P from "protocol" */
/** @import { ResumeCursor, Status } from "../../shared/socket-client.mjs" */
import { PAGE_POLICY, requestPairing, SocketClient } from "../../shared/socket-client.mjs";

/**
 * A connection status as it is named in the pages' catalog keys and `data-status` attributes.
 * @typedef {"connecting" | "up" | "down" | "unauthorised" | "version"} PageStatus
 */

/** @type {Record<Status, PageStatus>} */
const PAGE_STATUSES = {
  unpaired: "unauthorised",
  connecting: "connecting",
  connected: "up",
  down: "down",
  denied: "down",
  blocked: "down",
  unauthorised: "unauthorised",
  version: "version",
};

/** Relative to this file, so that a reverse proxy can mount the server under a path prefix. */
export const SOCKET_URL = new URL("../../ws", import.meta.url).href.replace(/^http/, "ws");

/** Exchange a one-time pairing `code` for a token. @param {Omit<P.Pair, "type" | "protocol">} request */
export const pairDevice = (request) => requestPairing(() => new WebSocket(SOCKET_URL), request);

/**
 * Connect with `token` and return the client. `onStatus` is not called for the initial `connecting` status.
 * @param {string} token
 * @param {{ onFrame: (frame: P.Outbound) => void, onStatus: (status: PageStatus) => void }} listeners
 * @param {string} [tableId] The table that a host token opens.
 */
export function connectToServer(token, { onFrame, onStatus }, tableId) {
  /** @type {ResumeCursor} */
  let cursor = {};
  const client = new SocketClient({
    policy: PAGE_POLICY,
    open: (address) => new WebSocket(address),
    getResumeCursor: () => ({ ...cursor, table: tableId }),
    onFrame(frame) {
      cursor = advanceCursor(cursor, frame);
      if (frame.type === "welcome") tableId = frame.table;
      onFrame(frame);
    },
    onStatus(status) {
      if (status !== "connecting") onStatus(PAGE_STATUSES[status]);
    },
  });
  client.setCredentials({ address: SOCKET_URL, token });
  return client;
}

/** Return the log position after `frame`. @param {ResumeCursor} cursor @param {P.Outbound} frame */
function advanceCursor(cursor, frame) {
  if (frame.type === "welcome") {
    // A new log has no position until its backlog arrives, unless it is empty.
    return frame.resumed ? cursor : { epoch: frame.epoch, after: frame.latest ? undefined : 0 };
  }
  const update =
    frame.type === "ok" ? frame.update : frame.type === "lines" || frame.type === "update" ? frame : null;
  return { ...cursor, after: update?.lines?.at(-1)?.n ?? cursor.after };
}
