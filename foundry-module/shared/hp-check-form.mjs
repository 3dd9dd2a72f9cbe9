/** The form that answers an `hp-check`, for the console and for Foundry. */

/** @import * as P from "../types/protocol.js" */
/** @import { FormValues } from "./override-forms.mjs" */

const CUSTOM_OPTION = "custom";
const MAX_HP = 1_000_000;

/**
 * Render the options of `check`: its totals, with the first preselected, and an input for any other.
 * @template Node
 * @param {P.HpCheck} check
 * @param {(tag: any, attributes: Record<string, any>, ...children: any[]) => Node} h Creates an element.
 * @param {(key: string, values: Record<string, number>) => string} translate Reads the HP check's catalog group.
 */
export function renderHpCheckFields({ hp, max_hp, alternative, reason = "checkpoint" }, h, translate) {
  /** @param {number | string} value @param {string} label @param {Node} [control] */
  const renderOption = (value, label, control) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "total", value: String(value), checked: value === hp }),
      h("span", {}, label),
      control,
    );
  const customLabel = translate("custom", {});
  const customInput = h("input", {
    type: "number",
    name: CUSTOM_OPTION,
    min: 0,
    max: MAX_HP,
    step: 1,
    "aria-label": customLabel,
    oninput: selectCustomOption,
  });
  return h(
    "div",
    {
      class: "cs-hp-check",
      role: "radiogroup",
      "aria-label": translate("title", {}),
      oninput: updateRequired,
    },
    renderOption(
      hp,
      typeof alternative === "number" ? translate(`${reason}.hp`, { hp }) : `${hp} / ${max_hp}`,
    ),
    typeof alternative === "number" &&
      alternative !== hp &&
      renderOption(alternative, translate(`${reason}.alternative`, { hp: alternative })),
    renderOption(CUSTOM_OPTION, customLabel, customInput),
  );
}

/** Convert the form's `values` to the answer. @param {FormValues} values @returns {P.Figure} */
export function parseHpCheckForm({ total, custom }) {
  return { type: "figure", amount: Number(total === CUSTOM_OPTION ? custom : total) };
}

/** @param {Event} event */
function getCustomInputs({ target }) {
  const group = /** @type {HTMLElement} */ (target).closest(".cs-hp-check");
  const [radio, numberInput] = group?.lastElementChild?.querySelectorAll("input") ?? [];
  return { radio, numberInput };
}

/** @param {Event} event */
function selectCustomOption(event) {
  getCustomInputs(event).radio.checked = true;
}

/** Require the number only while its option is selected, as an empty one would be read as 0 HP.
 * @param {Event} event */
function updateRequired(event) {
  const { radio, numberInput } = getCustomInputs(event);
  numberInput.required = radio.checked;
  if (!radio.checked) numberInput.value = "";
}
