/** Calls the HTTP routes that need the host credential. */

import { fetchApi } from "../../lib/api.mjs";
import { table } from "../table-store.mjs";

/** @param {"GET" | "POST"} method @param {string} route
 * @param {{ query?: Record<string, string>, body?: Blob }} [options] */
export const fetchAsHost = (method, route, { query, body } = {}) =>
  fetchApi(table.token, route, { ...query, lang: document.documentElement.lang }, { method, body });
