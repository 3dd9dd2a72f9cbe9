// The turns and world times that the server has not received, and their order among the waiting rolls and healing.
/** @import * as P from "../../types/protocol.js" */
/** @import { OutboxEntry } from "./outbox.mjs" */

const MAX_ENTRIES = 300;

/**
 * @typedef {P.Turn | P.EndCombat | P.SetTime} ClockCommand
 * @typedef {object} ClockEntry
 * @property {ClockCommand} command
 * @property {number} at When it happened, in this browser's Unix milliseconds.
 * @property {string[]} earlierKeys The key prefixes of the outbox entries that precede it.
 * @property {boolean} isAdvance Whether it is a turn that changes only the round and the position.
 */

/**
 * @template Value
 * @typedef {{ read(): Value | undefined, write(value: Value | undefined): void }} LocalStore
 */

export class ClockLog {
  #store;
  /** @type {ClockEntry[]} */
  #entries;

  /** @param {LocalStore<ClockEntry[]>} store */
  constructor(store) {
    this.#store = store;
    this.#entries = store.read() ?? [];
  }

  /** Append `entry`. At the size limit, the oldest entry that a later one implies is dropped. @param {ClockEntry} entry */
  append(entry) {
    const knownKeys = new Set(this.#entries.flatMap(({ earlierKeys }) => earlierKeys));
    const entries = [
      ...this.#entries,
      { ...entry, earlierKeys: entry.earlierKeys.filter((key) => !knownKeys.has(key)) },
    ];
    if (entries.length > MAX_ENTRIES) {
      const index = entries
        .slice(0, -1)
        .findIndex(({ command, isAdvance }) => isAdvance || command.type === "time");
      const [dropped] = entries.splice(Math.max(0, index), 1);
      entries[Math.max(0, index)].earlierKeys.push(...dropped.earlierKeys);
    }
    this.#save(entries);
  }

  /** Remove the entry with the command `id`, and all earlier ones. @param {string} id */
  removeThrough(id) {
    this.#save(this.#entries.slice(this.#entries.findIndex(({ command }) => command.id === id) + 1));
  }

  clear() {
    this.#save([]);
  }

  /**
   * Return `waitingEntries` and the logged entries in the order in which they happened.
   * @param {OutboxEntry[]} waitingEntries
   * @param {(entry: ClockEntry) => OutboxEntry} buildOutboxEntry
   */
  mergeInto(waitingEntries, buildOutboxEntry) {
    const remaining = new Set(waitingEntries);
    /** @type {OutboxEntry[]} */
    const merged = [];
    /** The clock entries since the last waiting entry. @type {ClockEntry[]} */
    let run = [];
    for (const entry of this.#entries) {
      const earlier = [...remaining].filter(({ key }) =>
        entry.earlierKeys.some((prefix) => key?.startsWith(prefix)),
      );
      if (earlier.length) {
        merged.push(...collapseEntries(run).map(buildOutboxEntry), ...earlier);
        run = [];
      }
      for (const waitingEntry of earlier) remaining.delete(waitingEntry);
      run.push(entry);
    }
    return [...merged, ...collapseEntries(run).map(buildOutboxEntry), ...remaining];
  }

  /** @param {ClockEntry[]} entries */
  #save(entries) {
    this.#entries = entries;
    this.#store.write(entries.length ? entries : undefined);
  }
}

/**
 * Keep only the last of consecutive forward steps, so that the server sees how many turns were missed at once.
 * @param {ClockEntry[]} entries
 */
function collapseEntries(entries) {
  const withoutSteps = entries.filter((entry, index) => {
    const next = entries.slice(index + 1).find(({ command }) => command.type !== "time");
    return !(entry.isAdvance && next?.isAdvance && isForwardStep(entry.command, next.command));
  });
  return withoutSteps.filter(
    ({ command }, index) =>
      command.type !== "time" || !isForwardStep(command, withoutSteps[index + 1]?.command),
  );
}

/** @param {ClockCommand} from @param {ClockCommand | undefined} to */
function isForwardStep(from, to) {
  if (from.type === "time" && to?.type === "time") return to.seconds >= from.seconds;
  if (from.type !== "turn" || to?.type !== "turn" || from.combat !== to.combat) return false;
  return (to.round - from.round || to.position - from.position) > 0;
}
