/** @import { SocketClient, Request } from "../../shared/socket-client.mjs" */
import { RequestError } from "../../shared/socket-client.mjs";

/**
 * @typedef {object} OutboxEntry
 * @property {string} [key] An entry is ignored if one with the same key is queued.
 * @property {Promise<unknown>} [ready] Delays this entry, and all later ones, until it resolves.
 * @property {() => Iterable<Request>} buildRequests Called at send time, so that sheets are current. A generator
 *   also builds each later request at its own send time.
 * @property {() => unknown} [onSent] Marks the entry's source document as sent.
 */

/**
 * Sends game events in order, one at a time. A disconnect discards the queue: a durable event stays in
 * Foundry until `onSent`, and the next lease holder enqueues it under the same id.
 */
export class Outbox {
  /** @type {OutboxEntry[]} */
  #queue = [];
  /** The entries that `reorderBatch` is collecting. @type {OutboxEntry[] | null} */
  #batch = null;
  #client;
  #onError;

  /** @param {Pick<SocketClient, "request">} client @param {(error: unknown) => void} onError */
  constructor(client, onError) {
    this.#client = client;
    this.#onError = onError;
  }

  /** @param {OutboxEntry} entry */
  enqueue(entry) {
    if (this.#batch) return void this.#batch.push(entry);
    if (entry.key && this.#queue.some(({ key }) => key === entry.key)) return;
    if (this.#queue.push(entry) === 1) this.#drainQueue(this.#queue);
  }

  /**
   * Collect the entries that are enqueued until the next microtask, and then enqueue the result of `reorder`.
   * @param {(entries: OutboxEntry[]) => OutboxEntry[]} reorder
   */
  reorderBatch(reorder) {
    /** @type {OutboxEntry[]} */
    const batch = [];
    this.#batch = batch;
    queueMicrotask(() => {
      if (this.#batch !== batch) return;
      this.#batch = null;
      for (const entry of reorder(batch)) this.enqueue(entry);
    });
  }

  clear() {
    this.#batch = null;
    this.#queue = [];
  }

  /** @param {OutboxEntry[]} queue */
  async #drainQueue(queue) {
    while (queue === this.#queue && queue.length) {
      const [entry] = queue;
      if (await this.#sendEntry(entry)) {
        // Not awaited, so that a slow write to Foundry does not delay the next event.
        Promise.resolve().then(entry.onSent).catch(this.#onError);
        queue.shift();
      } else if (queue === this.#queue) this.clear();
    }
  }

  /** Send `entry`, and return false if it needs a retry. Other errors are final. @param {OutboxEntry} entry */
  async #sendEntry(entry) {
    try {
      if (entry.ready) await entry.ready;
      for (const request of entry.buildRequests()) await this.#client.request(request);
    } catch (error) {
      if (error instanceof RequestError && ["down", "not-writer"].includes(error.code)) return false;
      this.#onError(error);
    }
    return true;
  }
}
