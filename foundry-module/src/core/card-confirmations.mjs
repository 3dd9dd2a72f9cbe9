/** @import * as P from "../../types/protocol.js" */
/** @import { SocketClient } from "../../shared/socket-client.mjs" */
/** @import { TableStore } from "./table-store.mjs" */

/** How long a card waits for a report of effects, which never comes if the actor refuses them. */
const MAX_DELAY_MS = 1000;

/** Confirms written cards to the server, in the same command as their target's effects if those are due. */
export class CardConfirmations {
  /** By incident id. @type {Map<string, P.IncidentView>} */
  #pendingCards = new Map();
  #client;
  #table;
  #onError;

  /** @param {SocketClient} client @param {TableStore} table @param {(error: unknown) => void} onError */
  constructor(client, table, onError) {
    this.#client = client;
    this.#table = table;
    this.#onError = onError;
    table.subscribe(({ reset }) => {
      if (reset) this.#pendingCards.clear();
      if (!this.#isReportDue()) this.#sendPendingCards();
    });
  }

  /** Confirm that the card of `incident` shows its revision. @param {P.IncidentView} incident */
  async confirmCard(incident) {
    this.#pendingCards.set(incident.id, incident);
    if (this.#isReportDue()) setTimeout(() => this.#sendPendingCards(), MAX_DELAY_MS);
    else await this.#sendPendingCards();
  }

  /** Return the `cards` of a `synced` command, which the caller must send. */
  takePendingCards() {
    const cards = [...this.#pendingCards.values()].map(({ id, revision }) => [id, revision]);
    this.#pendingCards.clear();
    return Object.fromEntries(cards);
  }

  #isReportDue() {
    const targets = [...this.#pendingCards.values()].map(({ target }) => this.#table.creatures.get(target));
    return targets.some((view) => view?.hosted && !view.synced);
  }

  async #sendPendingCards() {
    if (!this.#pendingCards.size) return;
    await this.#client.request({ type: "synced", cards: this.takePendingCards() }).catch(this.#onError);
  }
}
