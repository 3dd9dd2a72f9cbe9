/** The client of the HTTP API. The token is sent in a header, so that proxies do not log it. */

import { RequestError } from "../../shared/socket-client.mjs";

/** @typedef {{ kind: "night" | "fight", number: number, title: string }} Span */

/** Send a request to `/api/<route>`, by default a GET, and return the response. Rejects with a `RequestError`.
 * @param {string} token @param {string} route @param {Record<string, string> | string} query
 * @param {RequestInit} init */
export async function fetchApi(token, route, query = {}, init = {}) {
  const url = new URL(`../../api/${route}?${new URLSearchParams(query)}`, import.meta.url);
  const response = await fetch(url, { ...init, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new RequestError("down");
  });
  if (response.ok) return response;
  const code = response.status === 401 ? "unauthorised" : "invalid";
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const text = await response.text();
  throw new RequestError(code, (isJson && JSON.parse(text).error?.message) || text);
}

/** Add the browser's time zone to `query`, so that dates are the reader's.
 * @param {Record<string, string> | string} query */
export function addTimeZone(query = {}) {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const parameters = new URLSearchParams(query);
  if (timeZone && timeZone !== "Etc/Unknown") parameters.set("timezone", timeZone);
  return String(parameters);
}

/** Return the titles of `spans`, newest first, keyed by a query such as `fight=2`. @param {Span[]} spans */
export function getSpanOptions(spans) {
  const orderedSpans = ["night", "fight"].flatMap((spanKind) =>
    spans.filter(({ kind }) => kind === spanKind).reverse(),
  );
  return Object.fromEntries(orderedSpans.map(({ kind, number, title }) => [`${kind}=${number}`, title]));
}
