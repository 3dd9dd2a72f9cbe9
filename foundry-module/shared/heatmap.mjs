/** Formats odds and maps them to heat on the body diagram, for the console and the part picker. */

/** @import * as P from "../types/protocol.js" */
/** @typedef {"hit" | "wound" | "severe" | "kill" | "damage"} Metric */

/** @type {Metric[]} */
export const METRICS = ["hit", "wound", "severe", "kill", "damage"];

/** Part kinds whose labels would overlap those of adjacent parts. */
const TOOLTIP_ONLY_KINDS = ["eye", "eyestalk", "ear", "heart", "finger"];

/** Format `chance`. A value strictly between 0 and 1 never rounds to 0% or 100%. @param {number} chance */
export function formatPercent(chance, digits = 0) {
  const step = 10 ** -digits;
  const value = 100 * chance;
  if (value > 0 && value < step / 2) return `<${step.toFixed(digits)}%`;
  if (value >= 100 - step / 2 && value < 100 - 1e-9) return `>${(100 - step).toFixed(digits)}%`;
  return `${value.toFixed(value ? digits : 0)}%`;
}

/** @param {P.Chances} row @param {Metric} metric */
export const formatValue = (row, metric, digits = 0) =>
  metric === "damage" ? row.damage.toFixed(digits + 1) : formatPercent(row[metric], digits);

/** Return the row with the greatest `metric`. @param {P.Odds} odds @param {Metric} metric */
export const getMaxRow = ({ plain, parts }, metric) =>
  [plain, ...parts].reduce((maxRow, row) => (row[metric] > maxRow[metric] ? row : maxRow));

/**
 * Return `parts` with the heat and label of `metric` added. A part without odds is unchanged.
 * @template {{ id: string, kind: string, name: string }} Part
 * @param {readonly Part[]} parts @param {P.Odds} odds @param {Metric} metric
 * @returns {(Part & { heat?: number, label?: string })[]}
 */
export function applyHeatmap(parts, odds, metric) {
  const maxValue = getMaxRow(odds, metric)[metric] || 1;
  return parts.map((part) => {
    const row = odds.parts.find((candidate) => candidate.part === part.id);
    if (!row) return part;
    const label = formatValue(row, metric);
    const caption = TOOLTIP_ONLY_KINDS.includes(part.kind) ? { name: `${part.name}: ${label}` } : { label };
    return { ...part, heat: row[metric] / maxValue, ...caption };
  });
}
