// Renders the field descriptors of the amend and ruling forms with Foundry's form markup and catalog.
/** @import { Field, Fieldset, FormText } from "../../../shared/override-forms.mjs" */
import { capitalize, createFormField, createSelect, h, t } from "../../foundry/dom.mjs";

const RESULTS = ["miss", "hit", "critical"];
const ABILITIES = ["str", "dex", "con", "int", "wis", "cha"];
const MULTIPLIERS = [0.5, 1, 2];

/** @returns {FormText} */
export const getFormText = () => ({
  labels: {
    result: t("Override.Result"),
    part: t("Override.Part"),
    ac: t("Override.Ac"),
    damage: t("Card.Damage"),
    multiplier: t("Override.Multiplier"),
    wound: t("Ruling.Wound"),
    penalty: t("Ruling.Penalty"),
    save: t("Ruling.Save"),
    save_advantage: t("Ruling.Advantage"),
    duration: t("Ruling.Duration"),
    action_ends: t("Ruling.Action"),
    name: t("Ruling.Name"),
    veto: t("Card.Veto"),
    keep: t("Ruling.Keep"),
  },
  unchangedOption: t("Override.Results.same"),
  durationPlaceholder: t("Ruling.Usual"),
  resultOptions: {
    "": t("Override.Results.same"),
    ...Object.fromEntries(RESULTS.map((id) => [id, t(`Override.Results.${id}`)])),
  },
  abilityOptions: Object.fromEntries(ABILITIES.map((id) => [id, t(`Ruling.Abilities.${id}`)])),
  actionEndsOptions: { null: t("Ruling.Usual"), true: t("Ruling.Yes"), false: t("Ruling.No") },
  getMultiplierOptions: (current) =>
    Object.fromEntries([...MULTIPLIERS, current].map((factor) => [`x${factor}`, `× ${factor}`])),
  capitalize: capitalize,
});

/** @param {Field | Fieldset} descriptor @returns {HTMLElement} */
export function renderField(descriptor) {
  if (descriptor.type === "fieldset") {
    return h("fieldset", {}, h("legend", {}, descriptor.label), descriptor.fields.map(renderField));
  }
  const { label, name, type } = descriptor;
  const control =
    type === "select"
      ? createSelect({ name }, Object.entries(descriptor.options), descriptor.value ?? "")
      : h("input", { name, type, ...descriptor.attributes });
  return createFormField(label, control);
}
