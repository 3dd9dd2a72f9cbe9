/** @import { Bridge } from "../bridge.mjs" */
import { MODULE_ID } from "../core/ids.mjs";

/** @typedef {foundry.applications.api.ApplicationV2.DefaultOptions} Options */

/** A window whose content is built as DOM elements, without a template. */
export class ElementWindow extends foundry.applications.api.ApplicationV2 {
  /** @override @type {Options} */
  static DEFAULT_OPTIONS = { classes: ["called-shots"], window: { contentClasses: ["standard-form"] } };

  /** @returns {Promise<(HTMLElement | false | null | undefined | "")[]>} */
  async renderContent() {
    return [];
  }

  /** @override */
  async _renderHTML() {
    return (await this.renderContent()).filter(Boolean);
  }

  /** @override @param {HTMLElement[]} elements @param {HTMLElement} content */
  _replaceHTML(elements, content) {
    content.replaceChildren(...elements);
    keepWindowOnScreen(this, content.closest(".application"));
  }
}

/** @type {WeakSet<Element>} */
const observedWindows = new WeakSet();

/**
 * Reposition `app` whenever its content makes it extend below the viewport. Core clamps a window's position
 * only when it sets it, which is before late content such as the odds arrives.
 * @param {{ rendered: boolean, setPosition(position: object): unknown }} app
 * @param {Element | null} element The window's outermost element.
 */
export function keepWindowOnScreen(app, element) {
  if (!element || observedWindows.has(element)) return;
  observedWindows.add(element);
  new ResizeObserver(() => {
    if (app.rendered && element.getBoundingClientRect().bottom > window.innerHeight) app.setPosition({});
  }).observe(element);
}

/** A window that opens from Foundry's settings menu, which constructs it with no arguments. */
export class SettingsWindow extends ElementWindow {
  /** @override @type {Options} */
  static DEFAULT_OPTIONS = { tag: "form", form: { handler: handleSubmit } };

  /** The key of the settings menu, and of its text in the catalog. */
  static key = "";
  /** @type {Bridge} */
  static bridge;

  get bridge() {
    return SettingsWindow.bridge;
  }

  async submitForm() {}
}

/** @param {typeof SettingsWindow} type @param {Bridge} bridge */
export function registerSettingsMenu(type, bridge) {
  SettingsWindow.bridge = bridge;
  const keyPrefix = `CALLEDSHOTS.${type.key}`;
  const labelKeys = { name: `${keyPrefix}.Name`, label: `${keyPrefix}.Open`, hint: `${keyPrefix}.Hint` };
  game.settings.registerMenu(MODULE_ID, type.key, {
    ...labelKeys,
    icon: "fa-solid fa-crosshairs",
    type,
    restricted: true,
  });
}

/** @this {SettingsWindow} */
function handleSubmit() {
  return this.submitForm();
}
