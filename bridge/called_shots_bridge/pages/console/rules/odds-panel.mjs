/** The odds of a sample attack under the draft, beside those under the rulebook that it extends. */

/** @import * as P from "protocol" */
/** @import { Metric } from "../../../shared/heatmap.mjs" */
/** @import { EditorSession } from "./session.mjs" */
import { formatValue, METRICS } from "../../../shared/heatmap.mjs";
import { h } from "../../lib/dom.mjs";
import { capitalize, getLabel, getTextGroup, t } from "../../lib/i18n.mjs";
import { renderForm, renderInput, renderNumberInput, renderSelect } from "../ui/controls.mjs";
import { renderFieldGrid, renderSection } from "../ui/layout.mjs";

/** @param {EditorSession} session */
export function renderOddsPanel(session) {
  const { odds, error, oddsError, attack } = session;
  const isStale = error || oddsError || !session.isPreviewCurrent;
  return renderSection(
    t("editor.odds"),
    { class: "panel rule-odds" },
    h(
      "details",
      {},
      h(
        "summary",
        {},
        t("editor.attack", {
          ...attack,
          bonus: attack.bonus < 0 ? attack.bonus : `+${attack.bonus}`,
          body: getLabel("plans", attack.body),
        }),
      ),
      renderAttackForm(session),
    ),
    error && h("p.quiet", {}, t("editor.odds-stale")),
    oddsError && h("p.note.bad", { role: "alert" }, oddsError),
    odds
      ? h("div.scrolls", { class: isStale ? "stale" : "" }, renderOddsTable(odds))
      : !error && !oddsError && h("p", {}, t("common.loading")),
    h("p.quiet", {}, t("editor.odds-legend", { name: session.originalName }), " ", t("odds.note")),
  );
}

/** @param {EditorSession} session */
function renderAttackForm(session) {
  const { attack } = session;
  /** @param {Record<string, string>} values */
  const onEdit = ({ body, ac, hp, bonus, formula, type }) => {
    /** @param {string} text @param {number} minimum */
    const parseInteger = (text, minimum) => Math.min(Math.max(Math.trunc(Number(text)), minimum), 1000);
    session.attack = {
      body,
      formula,
      type,
      ac: parseInteger(ac, 0),
      hp: parseInteger(hp, 1),
      bonus: parseInteger(bonus, -1000),
    };
    session.schedulePreview();
  };
  const bodyLabels = Object.fromEntries(session.bodies.map((id) => [id, getLabel("plans", id)]));
  return renderForm(
    { onSubmit: onEdit, onEdit },
    renderFieldGrid(
      renderSelect(t("editor.target-body"), "body", bodyLabels, { value: attack.body }),
      renderNumberInput(t("editor.target-ac"), "ac", { value: attack.ac }),
      renderNumberInput(t("editor.target-hp"), "hp", { value: attack.hp }),
      renderNumberInput(t("shot.bonus"), "bonus", { value: attack.bonus }),
      renderInput(t("shot.formula"), "formula", { value: attack.formula, maxlength: 100 }),
      renderSelect(t("shot.type"), "type", getTextGroup("damage-types"), { value: attack.type }),
    ),
  );
}

/** @param {{ original: P.Odds, edited: P.Odds }} odds */
function renderOddsTable({ original, edited }) {
  const [oldRows, newRows] = [original, edited].map(
    ({ plain, parts }) => new Map([plain, ...parts].map((row) => [row.part, row])),
  );
  const rows = [...new Map([...oldRows, ...newRows])].map(([part, { name }]) =>
    h(
      "tr",
      { key: part },
      h("th", { scope: "row" }, capitalize(name)),
      METRICS.map((metric) => renderCell(oldRows.get(part), newRows.get(part), metric)),
    ),
  );
  const headerCells = METRICS.map((metric) => h("th", {}, t(`odds.measures.${metric}`)));
  return h(
    "table.figures",
    {},
    h("thead", {}, h("tr", {}, h("th.words", {}, t("shot.aim")), headerCells)),
    h("tbody", {}, rows),
  );
}

/** @param {P.Chances | undefined} oldRow @param {P.Chances | undefined} newRow @param {Metric} metric */
function renderCell(oldRow, newRow, metric) {
  const [oldText, newText] = [oldRow, newRow].map((row) => (row?.[metric] ? formatValue(row, metric) : "–"));
  return h("td", {}, oldText === newText ? newText : [h("del", {}, oldText), " ", h("ins", {}, newText)]);
}
