/** The Lab tab: configures a simulation of duels, and shows its progress and results. */

/** @import * as P from "protocol" */
/** @import { FormValues } from "../ui/controls.mjs" */
import { generateId } from "../../../shared/ids.mjs";
import { RequestError } from "../../../shared/socket-client.mjs";
import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { getCreatureOptions } from "../creatures/edit-dialogs.mjs";
import { table } from "../table-store.mjs";
import {
  renderButton,
  renderCheckbox,
  renderForm,
  renderInput,
  renderNumberInput,
  renderSelect,
  renderSubmitButton,
} from "../ui/controls.mjs";
import { renderEmptyState, renderFieldGrid, renderSection } from "../ui/layout.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";
import { renderCharts } from "./charts.mjs";

const SIDES = /** @type {const} */ (["hero", "foe"]);
const BUILTIN_RULEBOOK_IDS = [
  "hit-locations",
  "freeform",
  "limb-hp",
  "limb-percent",
  "wound-tables",
  "opposed-2d6",
  "balanced",
];

/** The form's values. The weapons default to those of the built-in fighters. @type {FormValues} */
let draft = {
  ...Object.fromEntries(BUILTIN_RULEBOOK_IDS.map((id) => [`rules ${id}`, "on"])),
  ...{ "hero bonus": "7", "hero formula": "1d8+4", "hero type": "slashing", "hero attacks": "2" },
  ...{ "foe bonus": "5", "foe formula": "1d8+3", "foe type": "slashing", "foe attacks": "2" },
  ...{ "aim best": "on", duels: "500", seed: "1" },
};
/** The request id of the running simulation. @type {string | undefined} */
let activeQueryId;
/** @type {P.LabReport | undefined} */
let report;

export function renderLabTab() {
  const rulebooks = table.rulebookListing?.rulebooks;
  if (!rulebooks) return null;
  const results = report
    ? renderSection(t("lab.findings"), { class: "panel" }, renderCharts(report, rulebooks))
    : renderEmptyState(t("lab.nothing-yet"));
  return h(
    "div.stack.roomy",
    {},
    renderSection(t("lab.title"), { class: "panel" }, renderSimulationForm(rulebooks)),
    results,
  );
}

/** @param {P.RulebookView[]} rulebooks */
function renderSimulationForm(rulebooks) {
  const options = getSelectedRulebooks(rulebooks).flatMap((rulebook) => rulebook.options);
  /** @param {FormValues} values */
  const onEdit = (values) => {
    const option = values.option !== draft.option && options.find(({ name }) => name === values.option);
    draft = option ? { ...values, values: getSuggestedValues(option).join(", ") } : values;
  };
  /** @param {string} label @param {string} name */
  const renderDraftCheckbox = (label, name) => renderCheckbox(label, name, { checked: name in draft });
  const optionLabels = Object.fromEntries(options.map(({ name, label = name }) => [name, label]));
  return renderForm(
    { onSubmit: () => runSimulation(rulebooks), onEdit },
    h("p.quiet", {}, t("lab.about")),
    h(
      "div.columns",
      {},
      h(
        "div.stack",
        {},
        renderFieldset(
          t("lab.rulebooks"),
          h(
            "div.fields.ticks",
            {},
            rulebooks.map(({ id, name }) => renderDraftCheckbox(name, `rules ${id}`)),
          ),
        ),
        renderFieldset(
          t("lab.aim"),
          h(
            "div.fields.ticks",
            {},
            Object.entries(getTextGroup("lab.aims")).map(([id, name]) =>
              renderDraftCheckbox(name, `aim ${id}`),
            ),
          ),
        ),
        renderDraftCheckbox(t("lab.one-sided"), "one-sided"),
        renderFieldGrid(
          renderSelect(
            t("lab.option"),
            "option",
            { "": t("lab.no-option"), ...optionLabels },
            { value: draft.option },
          ),
          draft.option in optionLabels &&
            renderInput(t("lab.values"), "values", { value: draft.values, required: true }),
        ),
      ),
      h("div.stack", {}, SIDES.map(renderFighterFields)),
    ),
    h(
      "div.row.go",
      {},
      renderNumberInput(t("lab.duels"), "duels", { value: draft.duels, min: 10, required: true }),
      renderNumberInput(t("lab.seed"), "seed", { value: draft.seed, min: 0, required: true }),
      activeQueryId ? renderProgress(activeQueryId) : renderSubmitButton(t("lab.run")),
    ),
  );
}

/** @param {string} legend @param {import("../../lib/dom.mjs").Child} content */
const renderFieldset = (legend, content) => h("fieldset", {}, h("legend", {}, legend), content);

/** @param {"hero" | "foe"} side */
function renderFighterFields(side) {
  /** @param {string} name */
  const getInputProps = (name) => ({
    value: draft[`${side} ${name}`],
    required: name !== "creature" && name !== "type",
  });
  const creatureOptions = { "": t(`lab.stock.${side}`), ...getCreatureOptions(table.creatures ?? []) };
  return renderFieldset(
    t(`lab.${side}`),
    h(
      "div.fields.fighter",
      {},
      renderSelect(t("lab.creature"), `${side} creature`, creatureOptions, getInputProps("creature")),
      renderNumberInput(t("shot.bonus"), `${side} bonus`, getInputProps("bonus")),
      renderInput(t("shot.formula"), `${side} formula`, getInputProps("formula")),
      renderSelect(t("shot.type"), `${side} type`, getTextGroup("damage-types"), getInputProps("type")),
      renderNumberInput(t("lab.attacks"), `${side} attacks`, {
        ...getInputProps("attacks"),
        min: 1,
        max: 10,
      }),
    ),
  );
}

/** @param {string} id */
function renderProgress(id) {
  const { done = 0, total = 1 } = table.progress?.query === id ? table.progress : {};
  const text = done
    ? t("lab.progress", { done: done.toLocaleString(), total: total.toLocaleString() })
    : t("lab.waiting");
  return h(
    "div.row.grow.running",
    {},
    h("label.field.grow", {}, h("span", {}, text), h("progress", { max: 1, value: done / total })),
    renderButton(t("common.cancel"), () => table.send({ type: "cancel", query: id })),
  );
}

/** @param {P.RulebookView[]} rulebooks */
const getSelectedRulebooks = (rulebooks) => rulebooks.filter(({ id }) => `rules ${id}` in draft);

/** @param {P.OptionView} option */
function getSuggestedValues({ default: defaultValue, choices }) {
  if (typeof defaultValue === "boolean") return [defaultValue, !defaultValue];
  return choices?.length ? choices : [defaultValue, Number(defaultValue) + 2];
}

/** Return every combination of selected rulebook, value of the varied option, and aim.
 * @param {P.RulebookView[]} rulebooks */
function buildVariants(rulebooks) {
  const aims = Object.keys(getTextGroup("lab.aims")).filter((aim) => `aim ${aim}` in draft);
  const foe_aim = "one-sided" in draft ? "never" : null;
  return getSelectedRulebooks(rulebooks).flatMap(({ id, options }) => {
    const baseOptions = id === table.settings.rules ? table.settings.options : {};
    const optionSets = options.some(({ name }) => name === draft.option)
      ? draft.values.split(",").map((value) => ({ ...baseOptions, [draft.option]: value.trim() }))
      : [baseOptions];
    return optionSets.flatMap((options) => aims.map((aim) => ({ rules: id, options, aim, foe_aim })));
  });
}

/** @param {"hero" | "foe"} side @returns {P.Duellist} */
function buildDuellist(side) {
  const [creature, bonus, formula, type, attacks] = ["creature", "bonus", "formula", "type", "attacks"].map(
    (name) => draft[`${side} ${name}`],
  );
  const weapon = { bonus: Number(bonus), damage: [{ formula, type }] };
  return { creature: creature || null, weapon, attacks: Number(attacks) };
}

/** @param {P.RulebookView[]} rulebooks */
async function runSimulation(rulebooks) {
  const parameters = {
    variants: buildVariants(rulebooks),
    duels: Number(draft.duels),
    seed: Number(draft.seed),
  };
  if (!parameters.variants.length) throw new RequestError("invalid", t("lab.pick"));
  activeQueryId = generateId();
  scheduleRender();
  try {
    report = await table.send({
      type: "simulate",
      id: activeQueryId,
      hero: buildDuellist("hero"),
      foe: buildDuellist("foe"),
      ...parameters,
    });
  } catch (error) {
    if (!(error instanceof RequestError && error.code === "cancelled")) throw error;
  } finally {
    activeQueryId = undefined;
  }
}
