/** The recap of a game night or a fight: its turning points, injuries, and charts of damage and parts hit. */

/** @import * as P from "protocol" */
/** @import { Child } from "../lib/dom.mjs" */
import { createBodyDiagram } from "../../shared/body-diagram.mjs";
import { RequestError } from "../../shared/socket-client.mjs";
import { addTimeZone, fetchApi, getSpanOptions } from "../lib/api.mjs";
import { embedElement, h, render } from "../lib/dom.mjs";
import { buildLocalizedQuery, getLabel, t } from "../lib/i18n.mjs";
import { renderLineCard } from "./log-line.mjs";
import { renderErrorPage, renderHeader } from "./page-layout.mjs";
import { readViewerToken, ViewerStore } from "./viewer-store.mjs";

/**
 * @typedef {[string, number][]} BarChartRows
 * @typedef {{ wound: P.PublicWound, by: string | null }} Injury
 * @typedef {{ totals: Record<string, number>, turning_points: P.Line[], injuries: Injury[] }
 *   & Record<"dealt" | "taken" | "parts", BarChartRows>} Recap
 */

/** The part counts of the humanoid diagram that aggregates the hits on all bodies.
 * @type {Record<string, number>} */
const BASE_PART_COUNTS = { head: 1, eye: 2, ear: 2, neck: 1, torso: 1, arm: 2, hand: 2, leg: 2, foot: 2 };
/** Parts that are drawn only if they were hit. @type {Record<string, number>} */
const OPTIONAL_PART_COUNTS = { chest: 1, heart: 1, vitals: 1, wing: 2, tail: 1 };

/** The minimum interval between reloads, because each one reads the log on the server. */
const RELOAD_INTERVAL_MS = 2000;

const token = readViewerToken();
/** A query such as `fight=2`. If empty, the latest night. */
let selectedSpan = location.search.match(/\b(night|fight)=\d+/)?.[0] ?? "";
/** @type {{ title: string, spanOptions: Record<string, string>, span: string, recap: Recap } | undefined} */
let loaded;
let isOutdated = false;
let isReloading = false;
let hasFailed = false;

const store = new ViewerStore(token, 1, () => {
  renderPage();
  reloadWhileOutdated();
});

/** Mark the recap as outdated, and reload it until it is current or the link is rejected. */
async function reloadWhileOutdated() {
  isOutdated = true;
  if (isReloading) return;
  isReloading = true;
  while (isOutdated && !isRejected(store.status)) {
    isOutdated = false;
    await loadRecap();
    await new Promise((resolve) => setTimeout(resolve, RELOAD_INTERVAL_MS));
  }
  isReloading = false;
}

/** @param {string} status @returns {status is "unauthorised" | "version"} */
const isRejected = (status) => status === "unauthorised" || status === "version";

async function loadRecap() {
  const requestedSpan = selectedSpan;
  try {
    const { title, spans } = await (await fetchApi(token, "spans", addTimeZone())).json();
    const spanOptions = getSpanOptions(spans);
    const span = Object.hasOwn(spanOptions, requestedSpan)
      ? requestedSpan
      : (Object.keys(spanOptions)[0] ?? "");
    const recap = await (await fetchApi(token, "recap", span)).json();
    if (requestedSpan !== selectedSpan) return;
    loaded = { title, spanOptions, span, recap };
    selectedSpan = span;
    history.replaceState(null, "", `recap${buildLocalizedQuery(span)}${location.hash}`);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    hasFailed = true;
    if (store.status === "up") reloadWhileOutdated(); // Otherwise the next connection reloads it.
  }
  renderPage();
}

function renderPage() {
  if (isRejected(store.status)) render(document.body, renderErrorPage(store.status));
  else if (loaded) {
    const { title, spanOptions, span, recap } = loaded;
    render(
      document.body,
      renderHeader(title, renderSpanSelect(spanOptions, span), renderLogLink()),
      renderRecap(recap),
    );
  } else if (hasFailed) render(document.body, renderErrorPage("down"));
}

const renderLogLink = () => h("a", { href: `watch${buildLocalizedQuery()}#${token}` }, t("story.log"));

/** @param {Record<string, string>} spanOptions @param {string} value */
function renderSpanSelect(spanOptions, value) {
  /** @param {{ currentTarget: HTMLSelectElement }} event */
  const onchange = ({ currentTarget }) => {
    selectedSpan = currentTarget.value;
    loadRecap();
  };
  const options = Object.entries(spanOptions).map(([value, title]) =>
    h("option", { key: value, value }, title),
  );
  return value && h("select", { "aria-label": t("stream.span"), value, onchange }, options);
}

/** @param {Recap} recap */
function renderRecap({ totals, turning_points, injuries, dealt, taken, parts }) {
  if (!Object.values(totals).some(Boolean))
    return h("main", {}, h("p.quiet.nothing", {}, t("story.nothing")));
  const totalPanels = Object.entries(totals).map(([name, count]) =>
    h("p.panel", {}, h("b", {}, count), t(`recap.totals.${name}`)),
  );
  const partChart = renderBarChart(parts.map(([kind, count]) => [getLabel("kinds", kind), count]));
  return h(
    "main.stack.recap",
    {},
    h("div.totals", {}, totalPanels),
    turning_points.length > 0 &&
      renderSection("turning-points", h("div.stack.story", {}, turning_points.map(renderLineCard))),
    dealt.length > 0 &&
      h(
        "div.pair",
        {},
        renderSection("dealt", h("div.panel", {}, renderBarChart(dealt))),
        renderSection("taken", h("div.panel", {}, renderBarChart(taken))),
      ),
    parts.length > 0 && renderSection("parts", h("div.panel.pair", {}, renderHeatmap(parts), partChart)),
    injuries.length > 0 && renderSection("injuries", h("div.panel", {}, renderInjuryTable(injuries))),
  );
}

/** @param {string} name @param {Child} body */
const renderSection = (name, body) =>
  h("section.stack", { "aria-label": t(`recap.${name}`) }, h("h2", {}, t(`recap.${name}`)), body);

/** @param {BarChartRows} rows In descending order. */
function renderBarChart(rows) {
  const renderBar = (/** @type {number} */ value) =>
    h("i", { style: { width: `${(100 * value) / rows[0][1]}%` } });
  return h(
    "div.bars",
    {},
    rows.map(([name, value]) => [h("span", {}, name), h("span", {}, renderBar(value)), h("b", {}, value)]),
  );
}

/** @param {BarChartRows} hits */
function renderHeatmap(hits) {
  const counts = { ...BASE_PART_COUNTS };
  const parts = hits.flatMap(([kind, count]) => {
    if (Object.hasOwn(OPTIONAL_PART_COUNTS, kind)) counts[kind] = OPTIONAL_PART_COUNTS[kind];
    const ids = counts[kind] === 2 ? [`left-${kind}`, `right-${kind}`] : counts[kind] ? [kind] : [];
    return ids.map((id) => ({ id, kind, name: getLabel("kinds", kind), heat: count / hits[0][1] }));
  });
  const buildDiagram = () => createBodyDiagram({ parts, counts, plan: "humanoid", title: t("recap.parts") });
  return h("div.heat", {}, embedElement(JSON.stringify(hits), buildDiagram));
}

/** @param {Injury[]} injuries */
function renderInjuryTable(injuries) {
  const headerCells = ["who", "wound", "part", "by"].map((name) => h("th", {}, t(`recap.columns.${name}`)));
  const rows = injuries.map(({ wound, by }) => {
    const name = [wound.name, wound.lasting && h("span.amended", {}, t("recap.lasting"))];
    return h(
      "tr",
      {},
      [wound.bearer, name, wound.part, by].map((cell) => h("td", {}, cell)),
    );
  });
  return h("table", {}, h("thead", {}, h("tr", {}, headerCells)), h("tbody", {}, rows));
}
