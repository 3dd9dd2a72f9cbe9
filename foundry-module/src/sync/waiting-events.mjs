// Tracks the rolls that wait for the server: their age, and how their targets' HP changed meanwhile.
/** @import { Request } from "../../shared/socket-client.mjs" */
/** @import { Bridge } from "../bridge.mjs" */
/** @import { LocalStore } from "../core/clock-log.mjs" */
import { MODULE_ID } from "../core/ids.mjs";
import {
  getActorFlags,
  getAllActors,
  getAllMessages,
  getMessageFlags,
  getOwnRecords,
  getRecentMessages,
  getRecentTargets,
} from "../foundry/documents.mjs";
import { listEmbeddedMessages, onNewMessage } from "../foundry/embedded-rolls.mjs";
import { createLocalStore } from "../foundry/local-store.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

/**
 * @typedef {object} RollRecord
 * @property {number} at When it was rolled, in Unix milliseconds.
 * @property {Record<string, number>} totals The HP plus temporary HP of its possible targets, by actor UUID.
 * @property {boolean} isObserved False if this browser first saw it later, so that `totals` may be too recent.
 */

export const DAMAGE_KINDS = ["damage", "strike", "midi", "midi-extra"];
const MIN_AGE_SECONDS = 0.001;

/** Return the seconds since `at`. It is never 0, which the protocol reads as no age. @param {number} at */
export const getAgeSeconds = (at) => Math.min(1e9, Math.max(MIN_AGE_SECONDS, (Date.now() - at) / 1000));

/** @param {ChatMessage} message */
const isUnsent = (message) => Boolean(getMessageFlags(message)) && !getMessageFlags(message)?.sent;

/** @param {ChatMessage} message */
const isUnsentDamage = (message) =>
  isUnsent(message) && DAMAGE_KINDS.includes(getMessageFlags(message)?.kind ?? "");

/** Return the outbox key prefixes of the unsent messages and, optionally, healing. @param {boolean} includesHealing */
export function listWaitingKeys(includesHealing) {
  const messages = getRecentMessages().filter(
    (message) =>
      isUnsent(message) && !["card", "answer", "healing"].includes(getMessageFlags(message)?.kind ?? ""),
  );
  const healingKeys = (includesHealing ? getAllActors() : []).flatMap((actor) =>
    getOwnRecords(actor, getActorFlags(actor).care).map(([key]) => `care:${key}`),
  );
  return [...messages.map(({ id }) => `message:${id}`), ...healingKeys];
}

/** Start tracking, and return a function that adds `age` and `hp_change` to late damage rolls. @param {Bridge} bridge */
export function trackWaitingRolls({ table }) {
  /** @type {LocalStore<Record<string, RollRecord>>} */
  const store = createLocalStore("rolls");
  let records = store.read() ?? {};

  /** Record the unsent rolls that have no record, and delete the others. @param {ChatMessage} [newMessage] */
  function updateRecords(newMessage) {
    const entries = getAllMessages()
      .filter(isUnsentDamage)
      .map((message) => {
        const isObserved = message === newMessage;
        const stored = isObserved ? undefined : records[message.id ?? ""];
        const at = isObserved ? Date.now() : (message.timestamp ?? 0);
        return [message.id, stored ?? { at, totals: readTargetTotals(), isObserved }];
      });
    records = Object.fromEntries(entries);
    store.write(entries.length ? records : undefined);
  }

  Hooks.on("ready", () => updateRecords());
  onNewMessage((message) => isUnsentDamage(message) && updateRecords(message));
  Hooks.on("updateChatMessage", (message, changes) => {
    // A workflow card gets its flags after it is created.
    if (foundry.utils.hasProperty(changes, `flags.${MODULE_ID}.run`)) updateRecords(message);
    else if ([message, ...listEmbeddedMessages(message)].some(({ id }) => records[id ?? ""])) updateRecords();
  });

  /** The totals at the start of this lease, before the first waiting shot changed them. */
  let leaseTotals = /** @type {Record<string, number>} */ ({});
  table.subscribe(({ reset }) => {
    if (!reset || !table.writer) return;
    updateRecords();
    leaseTotals = readTargetTotals();
  });

  /** @param {Iterable<Request>} requests */
  return function* annotateRequests(requests) {
    for (const request of requests) {
      const record = request.type === "damage" && request.late && records[request.message ?? ""];
      yield record ? annotateRoll(request, record, leaseTotals) : request;
    }
  };
}

/**
 * @param {Extract<Request, { type: "damage" }>} request @param {RollRecord} record @param {Record<string, number>} totals
 * @returns {Request}
 */
function annotateRoll(request, record, totals) {
  const targets = request.targets?.map((reading) => {
    const change = totals[reading.sheet.id] - record.totals[reading.sheet.id];
    const isKnown = Number.isFinite(change) && (record.isObserved || change !== 0);
    return isKnown ? { ...reading, hp_change: change } : reading;
  });
  return { ...request, targets, age: getAgeSeconds(record.at) };
}

/** Return the HP plus temporary HP of each target of a recent attack, by actor UUID. */
function readTargetTotals() {
  return Object.fromEntries(
    getRecentTargets().map((actor) => {
      const { hp, temp } = getSystemAdapter().createHpAdapter(actor).readState();
      return [actor.uuid, Math.floor(hp + temp)];
    }),
  );
}
