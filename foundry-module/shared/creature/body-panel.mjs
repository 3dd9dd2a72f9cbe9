/** The creature form's fields for the whole body. */

/** @import { CreatureForm } from "./form.mjs" */
import { h } from "../dom.mjs";
import {
  capitalize,
  createButton,
  createCheckbox,
  createFieldset,
  createGrid,
  createHint,
  createNumberField,
  createSelectField,
} from "./fields.mjs";

const NUMBER_STATS = /** @type {const} */ ([
  "armour",
  "defence",
  "endurance",
  "size_rating",
  "size_modifier",
]);
const SIGNED_STATS = ["defence", "size_modifier"];

/** @param {CreatureForm} form */
export function renderBodyPanel(form) {
  const { t, draft, view } = form;
  const { getPlanLabel } = form.options;
  const planChoices = view.plans.map((id) => [id, getPlanLabel(id)]);
  /** @param {"plan" | "appears_as"} name @param {string} emptyLabel */
  const createPlanField = (name, emptyLabel) =>
    createSelectField(t(name), [["", emptyLabel], ...planChoices], draft[name], (plan) =>
      form.applyEdit([name], plan),
    );
  const countFields = Object.entries(view.kinds).map(([kind, label]) =>
    createNumberField(
      capitalize(label),
      draft.counts?.[kind],
      (count) => form.applyEdit(["counts", kind], count),
      {
        max: 100,
        "data-kind": kind,
      },
    ),
  );
  return [
    createGrid(
      createPlanField("plan", t("guessed", { plan: getPlanLabel(view.inferred_plan) })),
      createPlanField("appears_as", t("undisguised")),
    ),
    h("p", { class: "cs-unsure" }, t("unsure")),
    h(
      "details",
      { open: Boolean(draft.counts) },
      h("summary", {}, t("counts")),
      h("div", { class: "cs-grid cs-counts" }, countFields),
    ),
  ];
}

/** Render the stats that the table's rulebook reads and a sheet lacks. @param {CreatureForm} form */
export function renderStatsPanel(form) {
  const { t, view } = form;
  const { armour_at = {}, lacks = {}, wound_table, covered } = view.stat_choices;
  const stats = form.draft.stats ?? {};
  /** @param {string[]} path */
  const bindStat =
    (...path) =>
    (/** @type {unknown} */ value) =>
      form.setField(["stats", ...path], value);
  /** @param {string} id @param {boolean} isLacking */
  const setLacking = (id, isLacking) => {
    const otherIds = (form.draft.stats?.lacks ?? []).filter((other) => other !== id);
    form.setField(["stats", "lacks"], isLacking ? [...otherIds, id] : otherIds);
  };
  if (!Object.keys(view.stat_choices).length) return [];
  return [
    createFieldset(
      t("stats"),
      createGrid(
        wound_table &&
          createSelectField(
            t("wound_table"),
            [["", t("table-of-body")], ...Object.entries(wound_table)],
            stats.wound_table,
            bindStat("wound_table"),
          ),
        ...NUMBER_STATS.filter((name) => view.stat_choices[name]).map((name) =>
          createNumberField(
            t(name),
            stats[name],
            bindStat(name),
            SIGNED_STATS.includes(name) ? { min: -1_000_000 } : {},
          ),
        ),
        ...Object.entries(armour_at).map(([id, name]) =>
          createNumberField(t("armour-of", { name }), stats.armour_at?.[id], bindStat("armour_at", id)),
        ),
      ),
      createGrid(
        ...Object.entries(lacks).map(([id, name]) =>
          createCheckbox(t("lacks", { name }), stats.lacks?.includes(id), (isLacking) =>
            setLacking(id, isLacking),
          ),
        ),
      ),
      covered && createHint(t(view.coverage ? "coverage-on" : "coverage-off")),
      covered && createButton(t("reset-coverage"), () => form.applyEdit(["stats", "covered"], undefined)),
    ),
  ];
}
