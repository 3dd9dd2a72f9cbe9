/** The reconnecting WebSocket client and the pairing handshake, for the Foundry module and the pages. */

/** @import * as P from "../types/protocol.js" */
import { generateId } from "./ids.mjs";

export const PROTOCOL = 1;

const REQUEST_TIMEOUT_MS = 15_000;
/** How long a frame from the server counts as proof that the connection is open. */
const FRAME_VALIDITY_MS = 2000;
const INITIAL_RECONNECT_DELAY_MS = 250;
const REQUEST_RETRY_DELAY_MS = 2000;
/** The number of consecutive connection failures that counts as an outage. */
const OUTAGE_FAILURE_COUNT = 6;
const TRANSIENT_ERROR_CODES = ["storage", "too-fast"];

/** The status for each close code after which reconnecting cannot succeed. @type {Record<number, Status>} */
const FATAL_CLOSE_STATUSES = { 4001: "unauthorised", 4002: "version" };
/** @type {Status[]} */
const RECONNECTING_STATUSES = ["down", "denied"];

/**
 * @typedef {"unpaired" | "connecting" | "connected" | "down" | "denied" | "blocked" | "unauthorised" | "version"} Status
 * @typedef {{ address: string, token: string, world: string }} Credentials
 * @typedef {Omit<Credentials, "world"> & { world?: string, sandbox?: boolean, version?: string }} ClientCredentials A page belongs to no world.
 * @typedef {Pick<P.Hello, "epoch" | "after">} ResumeCursor
 * @typedef {Exclude<P.Inbound, P.Pair | P.Hello>} Sendable
 * @typedef {Sendable extends infer M ? M extends Sendable ? Omit<M, "id"> & { id?: string } : never : never} Request
 */

/**
 * The reply to a request of type `T`: `x` for the query `get-x`, and `ok` for a command.
 * @template {string} T
 * @typedef {T extends "get-lines" ? P.EarlierLines : T extends "revoke" | "rename-device" ? P.Devices
 *   : T extends `${string}-table` | "open-practice" ? P.TableChosen : T extends "install-module" ? P.Installation
 *   : T extends `${string}-discord` ? P.Discord : T extends "simulate" ? P.LabReport
 *   : T extends `get-${infer Name}` ? Extract<P.Outbound, { type: Name }> : P.Ok} Reply
 */

/**
 * @typedef {object} ConnectionPolicy
 * @property {"welcome" | "state"} readyFrameType The frame that completes the handshake.
 * @property {boolean} queuesRequests Keep unanswered requests through an outage and send them after
 *   reconnecting. If false, they are rejected with the code `down`.
 * @property {boolean} retriesRequests Resend after a transient error, and treat `id-reused` as success.
 * @property {"request" | "idle"} timeoutMode Drop the connection when one request has had no reply for
 *   `REQUEST_TIMEOUT_MS`, or only when no frame of any kind has arrived for that long while one is pending.
 * @property {number} maxReconnectDelayMs
 */

/**
 * @typedef {object} SocketClientOptions
 * @property {(address: string) => WebSocket} open
 * @property {(frame: P.Outbound) => void} onFrame
 * @property {(status: Status) => void} onStatus
 * @property {() => ResumeCursor} getResumeCursor Return the log position to resume from.
 * @property {(address: string) => Promise<boolean>} [isDenied] Check whether the browser denies access.
 * @property {(address: string) => Promise<string | null>} [findServer] Return the address to connect to, or
 *   null if the server is down. It runs before each attempt.
 * @property {() => void} [onOutage] Called once per outage.
 * @property {ConnectionPolicy} [policy] Defaults to `MODULE_POLICY`.
 */

/**
 * The module fails fast: it rebuilds unsent commands from Foundry's documents after reconnecting.
 * @type {ConnectionPolicy}
 */
const MODULE_POLICY = {
  readyFrameType: "state",
  queuesRequests: false,
  retriesRequests: true,
  timeoutMode: "request",
  maxReconnectDelayMs: 15_000,
};

/**
 * A page has no other record of what its user did, so it queues. A viewer is sent no `state` frame, and a
 * simulation may report progress for minutes before its reply.
 * @type {ConnectionPolicy}
 */
export const PAGE_POLICY = {
  readyFrameType: "welcome",
  queuesRequests: true,
  retriesRequests: false,
  timeoutMode: "idle",
  maxReconnectDelayMs: 10_000,
};

/** An error reply from the server or, with the code `down`, `denied` or `blocked`, a failure to reach it. */
export class RequestError extends Error {
  /** @param {P.Error["code"] | "down" | "denied" | "blocked"} code */
  constructor(code, message = "") {
    super(message || code);
    this.code = code;
  }
}

/**
 * Exchange a one-time pairing code for a token, on a separate socket. Rejects with a `RequestError`.
 * @param {() => WebSocket} openSocket
 * @param {Omit<P.Pair, "type" | "protocol">} request
 * @param {Promise<void>} [timeout] Resolves when the attempt times out. If omitted, wait until the socket closes.
 * @returns {Promise<P.Paired>}
 */
export async function requestPairing(openSocket, request, timeout) {
  let socket;
  try {
    socket = openSocket();
  } catch {
    throw new RequestError("blocked");
  }
  try {
    return await new Promise((resolve, reject) => {
      timeout?.then(() => reject(new RequestError("down")));
      socket.onclose = () => reject(new RequestError("down"));
      socket.onopen = () => socket.send(JSON.stringify({ type: "pair", protocol: PROTOCOL, ...request }));
      socket.onmessage = ({ data }) => {
        /** @type {P.Paired | P.Error} */
        const frame = JSON.parse(data);
        if (frame.type === "paired") resolve(frame);
        else reject(new RequestError(frame.code, frame.message));
      };
    });
  } finally {
    socket.close();
  }
}

/** An authenticated WebSocket connection that reconnects with exponential backoff and resumes the log. */
export class SocketClient {
  /** @type {Status} */
  status = "unpaired";
  /** Identifies the current uninterrupted connection. Null while disconnected. @type {symbol | null} */
  session = null;

  #options;
  #policy;
  /** @type {ClientCredentials | null} */
  #credentials = null;
  /** @type {WebSocket | null} */
  #socket = null;
  /** The `findServer` call in progress. @type {Promise<string | null> | null} */
  #pendingSearch = null;
  /** By request id. @type {Map<string, { text: string, resolve: (reply: P.Outbound | RequestError) => void }>} */
  #pendingRequests = new Map();
  /** The reconnect delay, the handshake timeout or the idle timeout. @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #failureCount = 0;
  #isDenied = false;
  /** @type {Promise<unknown> | null} */
  #pendingPing = null;
  #lastFrameTime = 0;

  /** @param {SocketClientOptions} options */
  constructor(options) {
    this.#options = options;
    this.#policy = options.policy ?? MODULE_POLICY;
  }

  /** Connect with `credentials`, or disconnect if it is null. @param {ClientCredentials | null} credentials */
  setCredentials(credentials) {
    this.#credentials = credentials;
    this.#failureCount = 0;
    this.#closeSocket(credentials ? "connecting" : "unpaired");
    this.#connect();
  }

  /** Reconnect without waiting for the backoff timer, which browsers throttle in a hidden tab. */
  retryNow() {
    if (RECONNECTING_STATUSES.includes(this.status) && !this.#socket && !this.#pendingSearch) this.#connect();
  }

  /**
   * Send `message` and return its reply, once the server has committed it and `onFrame` has received the
   * changes. Rejects with a `RequestError`.
   * @template {Request} M
   * @param {M} message
   * @returns {Promise<Reply<M["type"]>>}
   */
  async request(message) {
    const id = message.id ?? generateId();
    for (;;) {
      const reply = await this.#sendAndAwaitReply(id, JSON.stringify({ ...message, id }));
      if (reply instanceof RequestError) throw reply;
      if (reply.type !== "error") return /** @type {never} */ (reply);
      const { retriesRequests } = this.#policy;
      if (retriesRequests && reply.code === "id-reused") {
        // An earlier attempt was committed, with the sheets as they were at that time.
        return /** @type {never} */ ({ type: "ok", id, repeat: true });
      }
      if (!retriesRequests || !TRANSIENT_ERROR_CODES.includes(reply.code)) {
        throw new RequestError(reply.code, reply.message);
      }
      await new Promise((resolve) => setTimeout(resolve, REQUEST_RETRY_DELAY_MS));
    }
  }

  /**
   * Confirm with a round trip that this tab's replica of the table is current. A browser does not detect a
   * half-open connection, and meanwhile the server reassigns the lease. Concurrent callers share one request.
   */
  ping() {
    this.#pendingPing ??= this.request({ type: "get-incidents", ids: [] }).finally(() => {
      this.#pendingPing = null;
    });
    return this.#pendingPing;
  }

  /** Whether the server has sent a frame so recently that a `ping` would add little. */
  get hasRecentFrame() {
    return Math.abs(Date.now() - this.#lastFrameTime) < FRAME_VALIDITY_MS;
  }

  /** Whether requests are currently held for the next connection. */
  get #isQueueing() {
    return this.#policy.queuesRequests && ["connecting", ...RECONNECTING_STATUSES].includes(this.status);
  }

  /** @param {string} id @param {string} text @returns {Promise<P.Outbound | RequestError>} */
  async #sendAndAwaitReply(id, text) {
    if (!this.session && !this.#isQueueing) return new RequestError("down");
    const { queuesRequests, timeoutMode } = this.#policy;
    return new Promise((resolve) => {
      const timer =
        timeoutMode === "request"
          ? setTimeout(() => this.#handleConnectionLoss(), REQUEST_TIMEOUT_MS)
          : undefined;
      const duplicate = this.#pendingRequests.get(id);
      this.#pendingRequests.set(id, {
        text: duplicate?.text ?? text,
        resolve(reply) {
          clearTimeout(timer);
          duplicate?.resolve(reply);
          resolve(reply);
        },
      });
      if (!this.session || (duplicate && queuesRequests)) return;
      this.#socket?.send(text);
      if (timeoutMode === "idle" && this.#pendingRequests.size === 1) this.#restartTimeout();
    });
  }

  async #connect() {
    const credentials = this.#credentials;
    if (!credentials) return;
    if (!this.#options.findServer) return this.#openSocket(credentials);
    clearTimeout(this.#timer);
    const search = this.#options.findServer(credentials.address);
    this.#pendingSearch = search;
    const address = await search;
    if (this.#pendingSearch !== search) return;
    this.#pendingSearch = null;
    if (!address) return this.#handleConnectionLoss();
    this.#credentials = { ...credentials, address };
    this.#openSocket(this.#credentials);
  }

  /** @param {ClientCredentials} credentials */
  #openSocket(credentials) {
    const { address, token, world, sandbox, version } = credentials;
    try {
      this.#socket = this.#options.open(address);
    } catch {
      return this.#closeSocket("blocked");
    }
    const socket = this.#socket;
    const hello = {
      type: "hello",
      protocol: PROTOCOL,
      token,
      world,
      sandbox,
      version,
      ...this.#options.getResumeCursor(),
    };
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onmessage = ({ data }) => this.#handleFrame(JSON.parse(data));
    socket.onclose = ({ code }) =>
      code in FATAL_CLOSE_STATUSES
        ? this.#closeSocket(FATAL_CLOSE_STATUSES[code])
        : this.#handleConnectionLoss();
    this.#restartTimeout();
  }

  /** Drop the connection after `REQUEST_TIMEOUT_MS`, because a browser does not detect a dead network. */
  #restartTimeout() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#handleConnectionLoss(), REQUEST_TIMEOUT_MS);
  }

  /** @param {P.Outbound} frame */
  #handleFrame(frame) {
    this.#lastFrameTime = Date.now();
    if (frame.type === this.#policy.readyFrameType && !this.session) this.#startSession();
    this.#options.onFrame(frame);
    if ("id" in frame && frame.id) {
      this.#pendingRequests.get(frame.id)?.resolve(frame);
      this.#pendingRequests.delete(frame.id);
    }
    if (this.#policy.timeoutMode !== "idle" || !this.session) return;
    if (this.#pendingRequests.size) this.#restartTimeout();
    else clearTimeout(this.#timer);
  }

  #startSession() {
    clearTimeout(this.#timer);
    this.#failureCount = 0;
    this.#isDenied = false;
    this.session = Symbol("session");
    for (const { text } of this.#pendingRequests.values()) this.#socket?.send(text);
    this.#setStatus("connected");
  }

  /** Close the socket and schedule a reconnect. The jitter keeps many clients from reconnecting at once. */
  #handleConnectionLoss() {
    this.#closeSocket(this.#isDenied ? "denied" : "down");
    this.#checkBrowserPermission();
    if (this.#failureCount === OUTAGE_FAILURE_COUNT) this.#options.onOutage?.();
    const backoffMs = INITIAL_RECONNECT_DELAY_MS * 1.5 ** this.#failureCount++;
    const delayMs = Math.min(this.#policy.maxReconnectDelayMs, backoffMs);
    this.#timer = setTimeout(() => this.#connect(), delayMs * (0.5 + Math.random() / 2));
  }

  /** Choose between `down` and `denied`. Reconnecting continues, as permission can be granted at any time. */
  async #checkBrowserPermission() {
    const address = this.#credentials?.address;
    this.#isDenied = Boolean(address && (await this.#options.isDenied?.(address)));
    if (RECONNECTING_STATUSES.includes(this.status)) this.#setStatus(this.#isDenied ? "denied" : "down");
  }

  /** Close the socket and reject pending requests, unless the policy queues them. @param {Status} status */
  #closeSocket(status) {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = this.#pendingSearch = this.session = null;
    if (!this.#policy.queuesRequests || !RECONNECTING_STATUSES.includes(status)) {
      for (const { resolve } of this.#pendingRequests.values()) resolve(new RequestError("down"));
      this.#pendingRequests.clear();
    }
    this.#setStatus(status);
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#options.onStatus(status);
  }
}
