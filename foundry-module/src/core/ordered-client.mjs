/** @import { Reply, Request, SocketClientOptions } from "../../shared/socket-client.mjs" */
import { SocketClient } from "../../shared/socket-client.mjs";

/**
 * A client that sends one request at a time, in the order of the calls. The server takes each sheet as the
 * current state, so a request that is being retried must not be overtaken by one with a newer sheet.
 */
export class OrderedClient extends SocketClient {
  /** Settles when the last queued request has. Null while the queue is empty. @type {Promise<unknown> | null} */
  #queueTail = null;
  #isIgnored;

  /**
   * @param {SocketClientOptions} options
   * @param {(message: Request) => boolean} [isIgnored] Selects requests that succeed without being sent.
   */
  constructor(options, isIgnored) {
    super(options);
    this.#isIgnored = isIgnored;
  }

  /**
   * @override
   * @template {Request} M
   * @param {M} message Its sheets must have been read in the same task as this call.
   * @returns {Promise<Reply<M["type"]>>}
   */
  request(message) {
    if (this.#isIgnored?.(message)) return Promise.resolve(/** @type {never} */ ({ type: "ok", id: "" }));
    // Odds can take seconds, and the server stores nothing from the query.
    if (message.type === "get-odds") return super.request(message);
    const send = () => super.request(message);
    const reply = this.#queueTail ? this.#queueTail.then(send) : send();
    const release = () => {
      if (this.#queueTail === tail) this.#queueTail = null;
    };
    /** @type {Promise<void>} */
    const tail = reply.then(release, release);
    this.#queueTail = tail;
    return reply;
  }
}
