/** @import * as P from "../../types/protocol.js" */
/** @import { SocketClient } from "../../shared/socket-client.mjs" */
import { RequestError } from "../../shared/socket-client.mjs";

/** Longer than the server takes to reassign the lease of a tab that stopped responding. */
export const STANDBY_RETENTION_MS = 120_000;
const MAX_REPORTS = 2000;

/** @typedef {{ command: P.HpChanged, createdAt: number, expiresAt: number }} BufferedReport */

/**
 * Holds this tab's HP reports until the server has them. Every GM tab holds the same reports under the same
 * ids, and only the lease holder sends them, so a change of lease neither loses nor repeats one.
 */
export class ReportBuffer {
  /** Oldest first. @type {Set<BufferedReport>} */
  #reports = new Set();
  /** @type {"writer" | "standby" | "disconnected"} */
  #role = "disconnected";
  #client;
  #onError;

  /** @param {Pick<SocketClient, "request">} client @param {(error: unknown) => void} onError */
  constructor(client, onError) {
    this.#client = client;
    this.#onError = onError;
  }

  /** @param {P.HpChanged} command */
  addReport(command) {
    const report = { command, createdAt: Date.now(), expiresAt: Number.POSITIVE_INFINITY };
    this.#reports.add(report);
    this.#deleteExpiredReports();
    this.#processReport(report);
  }

  /** @param {"writer" | "standby" | "disconnected"} role */
  setRole(role) {
    this.#deleteExpiredReports();
    this.#role = role;
    for (const report of this.#reports) this.#processReport(report);
  }

  /** Send `report`, or start its expiry if another tab is sending it. @param {BufferedReport} report */
  #processReport(report) {
    if (this.#role === "standby")
      report.expiresAt = Math.min(report.expiresAt, Date.now() + STANDBY_RETENTION_MS);
    if (this.#role === "writer") this.#sendReport(report);
  }

  /** @param {BufferedReport} report */
  async #sendReport(report) {
    try {
      const age = Math.max(0, Date.now() - report.createdAt) / 1000;
      await this.#client.request({ ...report.command, age });
    } catch (error) {
      if (error instanceof RequestError && ["down", "not-writer"].includes(error.code)) return;
      this.#onError(error);
    }
    this.#reports.delete(report);
  }

  #deleteExpiredReports() {
    for (const report of this.#reports) {
      const isExpired = this.#role === "standby" && report.expiresAt <= Date.now();
      if (isExpired || this.#reports.size > MAX_REPORTS) this.#reports.delete(report);
    }
  }
}
