/** Layout components and timestamp formatting. */

/** @import { Child, Props } from "../../lib/dom.mjs" */
import { h } from "../../lib/dom.mjs";

/** @param {string} title @param {Props & { tools?: Child }} props @param {Child[]} children */
export function renderSection(title, { tools, ...props }, ...children) {
  const heading = h("div.row.heading", {}, h("h2.grow", {}, title), tools);
  return h("section.stack", { tabindex: -1, "aria-label": title, ...props }, heading, children);
}

/** Render a placeholder for empty content, with an optional `action`.
 * @param {string} text @param {Child} action */
export const renderEmptyState = (text, action = null) => h("div.empty", {}, h("p", {}, text), action);

/** @param {string} text @param {"" | "good" | "warn" | "bad"} tone */
export const renderChip = (text, tone = "") => h("span.chip", { class: tone }, text);

/** @param {readonly string[]} lines */
export const renderList = (lines) =>
  lines.length > 0 &&
  h(
    "ul.lines",
    {},
    lines.map((line) => h("li", {}, line)),
  );

/** @param {Child[]} children */
export const renderFieldGrid = (...children) => h("div.fields", {}, children);

const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DATE_TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Format a Unix time, with the date unless it is today. @param {number} seconds */
export function formatTimestamp(seconds) {
  const date = new Date(seconds * 1000);
  return (date.toDateString() === new Date().toDateString() ? TIME_FORMAT : DATE_TIME_FORMAT).format(date);
}

/** Render the spans of `text` between backticks as code. @param {string} text */
export const renderInlineCode = (text) =>
  text.split("`").map((segment, i) => (i % 2 ? h("code", {}, segment) : segment));
