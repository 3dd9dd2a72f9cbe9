/** The Odds tab: the exact odds of every shot at a creature, as a heatmap and a table. */

/** @import * as P from "protocol" */
/** @import { Metric } from "../../../shared/heatmap.mjs" */
import { createBodyDiagram } from "../../../shared/body-diagram.mjs";
import { applyHeatmap, formatPercent, formatValue, getMaxRow, METRICS } from "../../../shared/heatmap.mjs";
import { embedElement, h } from "../../lib/dom.mjs";
import { capitalize, getTextGroup, t } from "../../lib/i18n.mjs";
import { getCreatureOptions } from "../creatures/edit-dialogs.mjs";
import { renderNoCreatures } from "../creatures/summary.mjs";
import { table } from "../table-store.mjs";
import {
  describeError,
  renderButton,
  renderForm,
  renderInput,
  renderNumberInput,
  renderSelect,
} from "../ui/controls.mjs";
import { renderFieldGrid, renderSection } from "../ui/layout.mjs";

/** @type {import("../ui/controls.mjs").FormValues} */
let draft = { bonus: "7", formula: "1d8+4", type: "slashing" };
/** @type {Metric} */
let selectedMetric = "wound";
/** Stays visible, dimmed, while the next reply loads.
 * @type {{ target: P.CreatureDetail, odds: P.Odds } | undefined} */
let lastResult;

export function renderOddsTab() {
  const { creatures } = table;
  if (!creatures) return null;
  if (!creatures.length) return renderNoCreatures();
  const target =
    creatures.find(({ view }) => view.id === draft.target) ??
    creatures.find(({ sheet }) => !sheet.player) ??
    creatures[0];
  draft.target = target.view.id;
  const properties = draft.property ? [draft.property] : [];
  const { reply, error } = table.watchQuery({
    type: "get-odds",
    target: draft.target,
    attacker: creatures.find(({ view }) => view.id === draft.attacker)?.view.id,
    weapon: {
      bonus: Number(draft.bonus),
      damage: [{ formula: draft.formula, type: draft.type, properties }],
    },
    advantage: draft.mode === "advantage",
    disadvantage: draft.mode === "disadvantage",
  });
  if (reply) lastResult = { target, odds: reply.odds };
  return h(
    "div.stack.roomy",
    {},
    renderSection(
      t("odds.attack"),
      { class: "panel" },
      renderAttackForm(creatures),
      error ? renderError(error) : null,
    ),
    lastResult &&
      h(
        "div.columns.odds",
        { class: reply ? "" : "stale" },
        renderHeatmap(lastResult.target, lastResult.odds),
        renderSection(
          t("odds.table"),
          { class: "panel" },
          renderOddsTable(lastResult.odds),
          h("p.quiet", {}, t("odds.note")),
        ),
      ),
  );
}

/** @param {unknown} error */
const renderError = (error) => h("p.note.bad", { role: "alert" }, describeError(error));

/** @param {P.CreatureDetail[]} creatures */
function renderAttackForm(creatures) {
  const creatureOptions = getCreatureOptions(creatures);
  return renderForm(
    {
      onSubmit: () => table.invalidateQueries(),
      onEdit: (values) => {
        draft = values;
      },
    },
    renderFieldGrid(
      renderSelect(
        t("shot.attacker"),
        "attacker",
        { "": t("odds.anyone"), ...creatureOptions },
        { value: draft.attacker },
      ),
      renderSelect(t("shot.target"), "target", creatureOptions, { value: draft.target }),
      renderNumberInput(t("shot.bonus"), "bonus", { value: draft.bonus }),
      renderInput(t("shot.formula"), "formula", { value: draft.formula }),
      renderSelect(t("shot.type"), "type", getTextGroup("damage-types"), { value: draft.type }),
      renderSelect(
        t("odds.weapon"),
        "property",
        { "": t("odds.mundane"), ...getTextGroup("odds.properties") },
        { value: draft.property },
      ),
      renderSelect(t("shot.mode"), "mode", getTextGroup("shot.modes"), { value: draft.mode }),
    ),
  );
}

/** @param {P.CreatureDetail} target @param {P.Odds} odds */
function renderHeatmap({ view, counts, parts }, odds) {
  const diagramParts = parts
    .filter(({ id, kind, state }) => kind !== "effect" && (state === "destroyed" || hasOdds(odds, id)))
    .map(({ id, kind, name, state }) => ({
      id,
      kind,
      name: capitalize(name),
      state: state === "destroyed" ? state : undefined,
    }));
  const title = t("creature.body-of", { name: view.label });
  const options = { parts: applyHeatmap(diagramParts, odds, selectedMetric), plan: view.body, counts, title };
  /** @param {Metric} metric */
  const renderMetricButton = (metric) =>
    renderButton(t(`odds.measures.${metric}`), () => (selectedMetric = metric), {
      class: "small",
      "aria-pressed": metric === selectedMetric,
    });
  return renderSection(
    t("odds.map"),
    { class: "panel" },
    h(
      "div.row.legend.measures",
      { role: "group", "aria-label": t("odds.colour-by") },
      METRICS.map(renderMetricButton),
    ),
    embedElement(JSON.stringify(options), () => createBodyDiagram(options)),
    diagramParts.length
      ? h("div.scale.quiet", {}, 0, h("span"), formatValue(getMaxRow(odds, selectedMetric), selectedMetric))
      : h("p.quiet.caption", {}, t("odds.no-parts")),
  );
}

/** @param {P.Odds} odds @param {string} id */
const hasOdds = (odds, id) => odds.parts.some(({ part }) => part === id);

/** @param {P.Odds} odds */
function renderOddsTable(odds) {
  const maxValue = getMaxRow(odds, selectedMetric)[selectedMetric] || 1;
  /** @param {P.Chances} row @param {Metric} metric */
  const renderCell = (row, metric) =>
    h(
      "td",
      {
        class: metric === selectedMetric ? "heat" : "",
        style: { "--share": `${(100 * row[selectedMetric]) / maxValue}%` },
      },
      row[metric] ? formatValue(row, metric, 1) : "–",
    );
  /** @param {P.Chances} row */
  const formatWoundChances = (row) =>
    Object.entries(row.wounds)
      .sort(([, a], [, b]) => b - a)
      .map(([name, chance]) => `${name} ${formatPercent(chance, 1)}`);
  /** @param {P.Chances} row */
  const renderRow = (row) =>
    h(
      "tr",
      { key: row.part },
      h("th", { scope: "row" }, capitalize(row.name)),
      METRICS.map((metric) => renderCell(row, metric)),
      h("td.words.quiet", { title: formatWoundChances(row).join("\n") }, formatWoundChances(row)[0]),
    );
  const headerCells = METRICS.map((metric) => h("th", {}, t(`odds.measures.${metric}`)));
  return h(
    "div.scrolls",
    {},
    h(
      "table.figures",
      {},
      h(
        "thead",
        {},
        h("tr", {}, h("th.words", {}, t("shot.aim")), headerCells, h("th.words", {}, t("odds.likeliest"))),
      ),
      h("tbody", {}, [odds.plain, ...odds.parts].map(renderRow)),
    ),
  );
}
