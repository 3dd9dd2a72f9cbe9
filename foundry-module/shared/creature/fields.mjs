/** The labelled controls of the creature form. Each reports its value to `onChange`, or undefined if it is empty. */

import { h } from "../dom.mjs";

/** @typedef {Parameters<typeof h>[1]} Attributes */

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} label @param {HTMLElement} control */
function createField(label, control) {
  control.ariaLabel = label;
  return h("label", { class: "cs-field" }, h("span", {}, label), control);
}

/** @param {(HTMLElement | false | undefined)[]} fields */
export const createGrid = (...fields) => h("div", { class: "cs-grid" }, fields);

/** @param {string} legend @param {Parameters<typeof h>[2][]} children */
export const createFieldset = (legend, ...children) =>
  h("fieldset", {}, h("legend", {}, legend), ...children);

/** @param {string} text */
export const createHint = (text) => h("p", { class: "cs-hint" }, text);

/** @param {string} label @param {() => unknown} onclick @param {Attributes} attributes */
export const createButton = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {string} label @param {string | undefined} value @param {(value?: string) => void} onChange
 * @param {Attributes} attributes */
export function createTextField(label, value, onChange, attributes = {}) {
  const input = h("input", { type: "text", value, maxlength: 100, ...attributes });
  input.oninput = () => onChange(input.value.trim() || undefined);
  return createField(label, input);
}

/** An invalid value is not reported, and blocks the form's submission.
 * @param {string} label @param {number | null | undefined} value @param {(value?: number) => void} onChange
 * @param {Attributes} attributes */
export function createNumberField(label, value, onChange, attributes = {}) {
  const input = h("input", { type: "number", value, min: 0, max: 1_000_000, ...attributes });
  input.oninput = () => input.validity.valid && onChange(input.value ? Number(input.value) : undefined);
  return createField(label, input);
}

/** @param {string} label @param {string[][]} choices Pairs of value and label.
 * @param {string | null | undefined} selectedValue @param {(value?: string) => void} onChange */
export function createSelectField(label, choices, selectedValue, onChange) {
  const options = choices.map(([value, text]) =>
    h("option", { value, selected: value === selectedValue }, text),
  );
  const select = h("select", {}, options);
  select.onchange = () => onChange(select.value || undefined);
  return createField(label, select);
}

/** @param {string} label @param {boolean | undefined} checked @param {(isChecked: boolean) => void} onChange */
export function createCheckbox(label, checked, onChange, disabled = false) {
  const input = h("input", { type: "checkbox", checked, disabled, "aria-label": label });
  input.onchange = () => onChange(input.checked);
  return h("label", { class: "cs-check" }, input, h("span", {}, label));
}
