/** @import * as P from "../types/protocol.js" */
import { RequestError } from "../shared/socket-client.mjs";
import { CardConfirmations } from "./core/card-confirmations.mjs";
import { findServer } from "./core/discovery.mjs";
import { MODULE_ID } from "./core/ids.mjs";
import { getPermissionName, isLocalNetworkDenied, openSocket } from "./core/network-policy.mjs";
import { OrderedClient } from "./core/ordered-client.mjs";
import { TableStore } from "./core/table-store.mjs";
import { mentionsTestDocument } from "./core/test-documents.mjs";
import { showNotification, t } from "./foundry/dom.mjs";
import { getCredentials } from "./foundry/settings.mjs";
import { getSystemAdapter } from "./foundry/system-adapter.mjs";

/** This tab's server connection and its replica of the table. Only a GM's tab connects. */
export class Bridge {
  table = new TableStore();
  /** @type {OrderedClient} */
  client = new OrderedClient(
    {
      open: openSocket,
      findServer,
      isDenied: isLocalNetworkDenied,
      onOutage: () => showNotification("warn", getStatusHint(this.status)),
      onFrame: (frame) => this.table.applyFrame(frame),
      onStatus: (status) => status !== "connected" && this.table.disconnect(),
      getResumeCursor: () => this.table.resumeCursor,
    },
    (message) => !this.#isSandbox && mentionsTestDocument(message),
  );
  cardConfirmations = new CardConfirmations(this.client, this.table, reportError);
  /** The names of the failed capability checks. Any entry disables the module. @type {string[]} */
  missingCapabilities = [];
  #token = "";
  #isSandbox;

  /** @param {{ isSandbox?: boolean }} [options] Only the self-test's sandbox is sent its temporary documents. */
  constructor({ isSandbox = false } = {}) {
    this.#isSandbox = isSandbox;
  }

  /** Connect, reconnect or disconnect to match the stored credentials. */
  connect() {
    const storedCredentials =
      game.ready && game.user.isGM && !this.missingCapabilities.length ? getCredentials() : null;
    if ((storedCredentials?.token ?? "") === this.#token) return;
    this.#token = storedCredentials?.token ?? "";
    const { version } = game.modules.get(MODULE_ID);
    this.client.setCredentials(storedCredentials && { ...storedCredentials, version });
  }

  get status() {
    if (this.missingCapabilities.length) return "unsupported";
    if (this.client.status !== "connected") return this.client.status;
    return this.table.writer ? "writer" : "standby";
  }

  /**
   * Build the sheet of `actor`. Send it before the next `await`, because the server takes it as current.
   * @param {GameActor} actor
   * @param {{ token?: TokenDocument | null }} [options]
   * @returns {P.Sheet}
   */
  buildSheet(actor, { token } = {}) {
    return getSystemAdapter().readSheet(actor, token ?? undefined);
  }
}

/**
 * Return the explanation of `status`. That of `denied` names the browser permission that `address` requires.
 * @param {Bridge["status"]} status
 */
export function getStatusHint(status, address = getCredentials()?.address) {
  const isLoopbackDenied =
    status === "denied" && address && getPermissionName(address) === "loopback-network";
  return isLoopbackDenied ? t("Status.denied.LoopbackHint") : t(`Status.${status}.Hint`);
}

/** Errors that the status indicator already shows, or that mean another tab has done the work. */
const IGNORED_ERROR_CODES = ["down", "not-writer", "stale"];

/** Notify the GM of a failure in a background task. @param {unknown} error */
export function reportError(error) {
  if (error instanceof RequestError) {
    if (!IGNORED_ERROR_CODES.includes(error.code))
      showNotification("error", t("Error.Refused", { reason: error.message }));
    return;
  }
  const cause = error instanceof Error ? error : new Error(String(error));
  Hooks.onError("Called Shots", cause, { msg: t("Error.Failed"), log: "error", notify: "error" });
}

/** Errors that result from the game state and indicate no defect. */
const EXPECTED_ERROR_CODES = ["conflict", "stale", "not-found", "refused", "invalid"];

/** Notify the GM of why their request failed, and return null. @param {unknown} error */
export function showRequestError(error) {
  if (error instanceof RequestError && error.code === "down") showNotification("warn", t("Status.down.Hint"));
  else if (error instanceof RequestError && EXPECTED_ERROR_CODES.includes(error.code))
    showNotification("warn", error.message);
  else reportError(error);
  return null;
}
