/** The chart of a creature's HP: one column for each event. The history list is its text equivalent. */

/** @import * as P from "protocol" */
/** @typedef {P.TimelineEntry & { event: P.HpEventView }} EventEntry */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { formatTimestamp } from "../ui/layout.mjs";

const SERIES = ["hp", "temp", "lost", "max"];
const MARKERS = ["incident", "checkpoint", "secret", "knockdown"];

/** Return the names of the markers that apply to an entry. @param {EventEntry} entry */
export function listMarkers({ incident, event: { before, after, checkpoint, secret } }) {
  const conditions = [incident, checkpoint, secret, before.hp > 0 && after.hp === 0];
  return MARKERS.filter((_, index) => conditions[index]);
}

/** @param {string} name */
export const renderMarker = (name) => h("span.marker", { "data-marker": name });

/** Describe the values that an event changed, such as "59 → 50 of 59 HP". @param {P.HpEventView} event */
export function describeHpChange({ before, after }) {
  const values = { before: before.hp, after: after.hp, max_hp: after.max_hp };
  const hpText = t(before.hp === after.hp ? "timeline.hp-unchanged" : "timeline.hp-changed", values);
  if (!before.temp_hp && !after.temp_hp) return hpText;
  const tempKey = before.temp_hp === after.temp_hp ? "timeline.temp-unchanged" : "timeline.temp-changed";
  return `${hpText}, ${t(tempKey, { before: before.temp_hp, after: after.temp_hp })}`;
}

/** @param {EventEntry[]} entries Oldest first, and not empty. @param {(eventId: string) => void} onSelect */
export function renderTimelineChart(entries, onSelect) {
  const [first, last] = [entries[0], entries[entries.length - 1]];
  const states = [first.event.before, ...entries.map(({ event }) => event.after)];
  const axisMaximum = Math.max(1, ...states.map(({ hp, temp_hp, max_hp }) => Math.max(hp + temp_hp, max_hp)));
  const summary = t("timeline.summary", {
    first: first.event.before.hp,
    last: last.event.after.hp,
    lowest: Math.min(...states.map(({ hp }) => hp)),
    max_hp: last.event.after.max_hp,
  });
  const usedMarkers = new Set(entries.flatMap(listMarkers));
  /** @param {number} value */
  const toPercent = (value) => `${(100 * value) / axisMaximum}%`;

  /** @param {P.HpValues} values @param {number} previousTotal */
  const renderBars = ({ hp, temp_hp, max_hp }, previousTotal) => {
    const amounts = [hp, temp_hp, Math.max(0, previousTotal - hp - temp_hp), max_hp];
    const bars = SERIES.map(
      (series, index) =>
        amounts[index] > 0 &&
        h("span", { "data-series": series, style: { "--height": toPercent(amounts[index]) } }),
    );
    return h("div.bars", {}, bars);
  };
  /** @param {EventEntry} entry */
  const renderColumn = (entry) => {
    const { id, text, before, after } = entry.event;
    return h(
      "div.column",
      {
        key: id,
        title: `${entry.incident?.text ?? text}\n${describeHpChange(entry.event)}`,
        onclick: () => onSelect(id),
      },
      renderBars(after, before.hp + before.temp_hp),
      h("span.value", {}, after.hp),
      h("div.markers", {}, listMarkers(entry).map(renderMarker)),
    );
  };
  const timestamps = [...new Set([first, last].map(({ at }) => formatTimestamp(at)))];

  return h(
    "figure.panel.hp-chart",
    {},
    h(
      "div.plot",
      { role: "img", "aria-label": summary },
      h("div.axis.quiet", {}, h("span", {}, axisMaximum), h("span", {}, 0)),
      h(
        "div.column.initial",
        { title: t("timeline.initial") },
        renderBars(first.event.before, 0),
        h("span.value", {}, first.event.before.hp),
      ),
      entries.map(renderColumn),
    ),
    h(
      "figcaption.row.quiet",
      {},
      SERIES.map((series) =>
        h("span", {}, h("span", { "data-series": series }), t(`timeline.series.${series}`)),
      ),
      MARKERS.filter((name) => usedMarkers.has(name)).map((name) =>
        h("span", {}, renderMarker(name), t(`timeline.markers.${name}`)),
      ),
      h("span.period", {}, timestamps.join(" – ")),
    ),
  );
}
