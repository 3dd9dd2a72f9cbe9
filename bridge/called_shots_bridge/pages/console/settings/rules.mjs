/** The rulebook, its options, and the GM's saved presets. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { capitalize, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import {
  bindAutoSave,
  renderButton,
  renderCheckbox,
  renderInput,
  renderNumberInput,
  renderSelect,
} from "../ui/controls.mjs";
import { renderInlineCode, renderList, renderSection } from "../ui/layout.mjs";

/** @param {string} [recommendedId] The rulebook whose label is marked as recommended. */
export function renderRulebookSelect(recommendedId) {
  if (!table.rulebookListing) return null;
  const { rules } = table.settings;
  const labels = Object.fromEntries(
    table.rulebookListing.rulebooks.map(({ id, name }) => [
      id,
      id === recommendedId ? t("rules.recommended", { name }) : name,
    ]),
  );
  const props = bindAutoSave(rules, (rules) => table.send({ type: "configure", rules }));
  // Include the selected id, as it may be a house rule that no longer loads.
  return renderSelect(t("rules.rulebook"), "rules", { ...labels, [rules]: labels[rules] ?? rules }, props);
}

function renderLanguageSelect() {
  const languages = table.rulebookListing?.languages;
  const props = bindAutoSave(table.settings.language, (language) =>
    table.send({ type: "configure", language }),
  );
  return languages && renderSelect(t("rules.language"), "language", languages, props);
}

export function renderRuleProblems() {
  const problems = table.rulebookListing?.problems ?? [];
  return (
    problems.length > 0 && h("div.note.bad", {}, h("strong", {}, t("rules.problems")), renderList(problems))
  );
}

export function renderRulesSection() {
  const presets = Object.entries(table.settings.presets);
  return renderSection(
    t("rules.title"),
    { class: "panel" },
    renderRuleProblems(),
    renderRulebookSelect(),
    h("p", {}, table.rulebook?.summary),
    table.rulebook?.options.map((option) =>
      h(
        "div.option.stack",
        { key: `${table.settings.rules} ${option.name}` },
        renderOptionControl(option),
        h("p.quiet", {}, renderInlineCode(option.text)),
      ),
    ),
    renderLanguageSelect(),
    presets.length > 0 && h("h3", {}, t("rules.presets")),
    presets.map(([id, { name, penalty = -2, save = "con" }]) =>
      h(
        "div.row",
        { key: id },
        h("span.grow", {}, t("rules.preset", { name: name || id, penalty, save: t(`abilities.${save}`) })),
        renderButton(t("common.remove"), () => table.send({ type: "configure", presets: { [id]: null } }), {
          class: "small",
        }),
      ),
    ),
  );
}

/** @param {P.OptionView} option */
function renderOptionControl({
  name,
  label = name,
  default: defaultValue,
  choices = [],
  choice_labels = {},
}) {
  const value = table.settings.options[name] ?? defaultValue;
  const props = bindAutoSave(value, (value) => table.send({ type: "configure", options: { [name]: value } }));
  if (typeof value === "boolean") return renderCheckbox(label, name, props);
  const labels = Object.fromEntries(choices.map((id) => [id, capitalize(choice_labels[id] ?? id)]));
  const renderTextOrNumber = typeof value === "number" ? renderNumberInput : renderInput;
  return h(
    "div.beside",
    {},
    choices.length
      ? renderSelect(label, name, labels, props)
      : renderTextOrNumber(label, name, { ...props, required: true }),
  );
}
