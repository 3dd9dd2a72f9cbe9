/** The client of the rule editor's HTTP routes. */

import { RequestError } from "../../../shared/socket-client.mjs";
import { fetchApi } from "../../lib/api.mjs";
import { table } from "../table-store.mjs";

/** The server's report that rules or a file are invalid. `field` is a key path. */
export class RulesError extends RequestError {
  /** @param {{ message: string, field?: string, isConflict?: boolean }} error */
  constructor({ message, field, isConflict }) {
    super(isConflict ? "conflict" : "invalid", message);
    this.keyPath = field ?? "";
  }
}

/** Send a request and return its reply. Rejects with a `RequestError`.
 * @param {"open" | "check" | "odds" | "save" | "import"} action @returns {Promise<any>} */
export async function sendRequest(action, body = {}) {
  const init = { method: "POST", body: JSON.stringify({ ...body, language: document.documentElement.lang }) };
  const reply = await (await fetchApi(table.token, `rules/${action}`, {}, init)).json();
  if (reply.error) throw new RulesError(reply.error);
  return reply;
}
