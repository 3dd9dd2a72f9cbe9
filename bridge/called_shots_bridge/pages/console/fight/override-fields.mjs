/** Renders the field descriptors of the amend and ruling forms with the console's controls and catalog. */

/** @import { Field, Fieldset, FormText } from "../../../shared/override-forms.mjs" */
import { h } from "../../lib/dom.mjs";
import { capitalize, getTextGroup, t } from "../../lib/i18n.mjs";
import { renderCheckbox, renderInput, renderNumberInput, renderSelect } from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";

const INPUT_RENDERERS = { number: renderNumberInput, text: renderInput, checkbox: renderCheckbox };

/** @returns {FormText} */
export const getFormText = () => ({
  labels: {
    result: t("amend.result"),
    part: t("amend.part"),
    ac: t("amend.ac"),
    damage: t("amend.damage"),
    multiplier: t("amend.multiplier"),
    wound: t("ruling.wound"),
    penalty: t("ruling.penalty"),
    save: t("ruling.save"),
    save_advantage: t("ruling.advantage"),
    duration: t("ruling.duration"),
    action_ends: t("ruling.action"),
    name: t("ruling.name"),
    veto: t("ruling.veto"),
    keep: t("ruling.keep"),
  },
  unchangedOption: t("amend.same"),
  durationPlaceholder: t("common.usual"),
  resultOptions: getTextGroup("amend.results"),
  abilityOptions: getTextGroup("abilities"),
  actionEndsOptions: getTextGroup("ruling.actions"),
  getMultiplierOptions: (current) => ({
    [`x${current}`]: `× ${current}`,
    ...getTextGroup("amend.multipliers"),
  }),
  capitalize,
});

/** Render `descriptors` in a grid, with the checkboxes below it. @param {Field[]} descriptors */
export function renderFields(descriptors) {
  const checkboxes = descriptors.filter(({ type }) => type === "checkbox");
  const gridFields = descriptors.filter(({ type }) => type !== "checkbox");
  return [gridFields.length > 0 && renderFieldGrid(gridFields.map(renderField)), checkboxes.map(renderField)];
}

/** @param {Field | Fieldset} descriptor */
export function renderAnswerField(descriptor) {
  return descriptor.type === "fieldset"
    ? h("fieldset.stack", {}, h("legend", {}, descriptor.label), renderFields(descriptor.fields))
    : h("div.beside", {}, renderField(descriptor));
}

/** @param {Field} descriptor */
function renderField(descriptor) {
  const { label, name } = descriptor;
  return descriptor.type === "select"
    ? renderSelect(label, name, descriptor.options, { value: descriptor.value })
    : INPUT_RENDERERS[descriptor.type](label, name, descriptor.attributes);
}
