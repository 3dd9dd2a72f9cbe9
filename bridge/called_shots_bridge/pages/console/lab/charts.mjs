/** A simulation's results as bar charts. They are marked up as a table, for screen readers. */

/** @import * as P from "protocol" */
import { formatPercent } from "../../../shared/heatmap.mjs";
import { h } from "../../lib/dom.mjs";
import { capitalize, getLabel, t } from "../../lib/i18n.mjs";

const CHART_METRICS = /** @type {const} */ (["rounds", "hero_wins", "hero_maimed", "hero_killed"]);
const MAX_PICKS = 3;

/** @param {P.LabReport} report @param {P.RulebookView[]} rulebooks */
export function renderCharts({ findings, seed }, rulebooks) {
  const maxRounds = Math.max(...findings.map(({ rounds }) => rounds.high));
  const hasPicks = findings.some(({ aim }) => aim === "best");
  const maxUnfinishedShare = Math.max(...findings.map((result) => result.unfinished));
  /** @param {P.Findings} result */
  const renderRow = (result) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, renderVariantLabel(result, rulebooks)),
      CHART_METRICS.map((metric) =>
        h(
          "td",
          { class: metric },
          renderEstimate(result[metric], metric === "rounds" ? maxRounds : undefined),
        ),
      ),
      hasPicks && h("td.words", {}, renderPicks(result)),
    );
  const headerCells = ["rules", ...CHART_METRICS, ...(hasPicks ? ["picks"] : [])].map((key) =>
    h("th.words", {}, t(`lab.charts.${key}`)),
  );
  return [
    h(
      "div.scrolls",
      {},
      h(
        "table.figures.charts",
        {},
        h("thead", {}, h("tr", {}, headerCells)),
        h("tbody", {}, findings.map(renderRow)),
      ),
    ),
    maxUnfinishedShare > 0 &&
      h("p.note.warn", {}, t("lab.unfinished", { share: formatPercent(maxUnfinishedShare) })),
    h("p.quiet", {}, t("lab.note", { duels: findings[0].duels.toLocaleString(), seed })),
  ];
}

/** @param {P.Findings} found @param {P.RulebookView[]} rulebooks */
function renderVariantLabel({ rules, options, aim }, rulebooks) {
  const rulebook = rulebooks.find(({ id }) => id === rules);
  const optionLabels = Object.entries(options).map(([name, value]) => {
    const { label = name, choice_labels = {} } =
      rulebook?.options.find((option) => option.name === name) ?? {};
    const valueLabel = typeof value === "boolean" ? t(`lab.${value ? "on" : "off"}`) : choice_labels[value];
    return `${label}: ${valueLabel ?? value}`;
  });
  return [
    rulebook?.name ?? rules,
    h("div.quiet", {}, [getLabel("lab.aims", aim), ...optionLabels].join(" · ")),
  ];
}

/** @param {P.Estimate} estimate @param {number} [scaleMax] Omit it for a probability. */
function renderEstimate(estimate, scaleMax) {
  const { mean, low, high } = estimate;
  /** @param {number} value */
  const formatEstimate = (value) => (scaleMax ? value.toFixed(1) : formatPercent(value, 1));
  const style = Object.fromEntries(
    Object.entries(estimate).map(([name, value]) => [`--${name}`, `${(100 * value) / (scaleMax ?? 1)}%`]),
  );
  return h(
    "div.estimate",
    { style },
    h("strong", {}, formatEstimate(mean)),
    h("span.quiet", {}, t("lab.interval", { low: formatEstimate(low), high: formatEstimate(high) })),
    h("span.track"),
  );
}

/** @param {P.Findings} found */
function renderPicks({ picks, always }) {
  if (always) return h("span.chip.warn", {}, t("lab.always", { name: always }));
  const shares = Object.entries(picks).slice(0, MAX_PICKS);
  return shares.map(([name, share]) => h("div.quiet", {}, `${capitalize(name)} ${formatPercent(share)}`));
}
