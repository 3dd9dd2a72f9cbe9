// DOM and localization helpers. Markup is built as elements, so that a name is never parsed as HTML.
import { h } from "../../shared/dom.mjs";

export { h };

/** Translate the module's message `key`. @param {string} key @param {Record<string, string | number>} [values] */
export function t(key, values) {
  const path = `CALLEDSHOTS.${key}`;
  return values
    ? game.i18n.format(path, /** @type {Record<string, string>} */ (values))
    : game.i18n.localize(path);
}

/** @param {"info" | "warn" | "error"} level @param {string | string[]} lines */
export function showNotification(level, lines, { permanent = false } = {}) {
  ui.notifications[level]([lines].flat().map(foundry.utils.escapeHTML).join("<br>"), { permanent });
}

/**
 * Create a button that is disabled while `action` runs, so that a double click runs it once.
 * @param {string} label @param {(event: Event) => unknown} action
 */
export function createButton(label, action, isPrimary = false) {
  /** @param {Event} event */
  async function handleClick(event) {
    // The second click of a double click may hit a button that has replaced the first one.
    if (event instanceof MouseEvent && event.detail > 1) return;
    element.disabled = true;
    try {
      await action(event);
    } finally {
      element.disabled = false;
    }
  }
  const element = h(
    "button",
    { type: "button", class: isPrimary && "cs-primary", onclick: handleClick },
    label,
  );
  return element;
}

/** @param {string} label */
export const createSubmitButton = (label) => h("button", { type: "submit" }, label);

/** @param {HTMLElement[]} buttons */
export const createFooter = (...buttons) => h("footer", { class: "form-footer" }, buttons);

/**
 * @param {Parameters<typeof h>[1]} attributes
 * @param {(string | number)[][]} choices Pairs of value and label.
 * @param {unknown} [selectedValue]
 */
export function createSelect(attributes, choices, selectedValue) {
  const options = choices.map(([value, label]) =>
    h("option", { value, selected: value === selectedValue }, label),
  );
  return h("select", attributes, options);
}

/** Create a labelled form row. @param {string} label @param {HTMLElement} input @param {string} [hint] */
export function createFormField(label, input, hint) {
  input.id ||= `cs-${foundry.utils.randomID()}`;
  return h(
    "div",
    { class: "form-group" },
    h("label", { for: input.id }, label),
    h("div", { class: "form-fields" }, input),
    hint && h("p", { class: "hint" }, hint),
  );
}

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toLocaleUpperCase(game.i18n.lang) + text.slice(1);
