/** @import { FormValues } from "../../shared/override-forms.mjs" */
import { createFooter } from "../foundry/dom.mjs";
import { ElementWindow } from "./window.mjs";

/** @typedef {(values: FormValues) => unknown} SubmitHandler A truthy result closes the window. */

/** A window with a single-use form. Opening one closes any other with the same `name`. */
export class FormWindow extends ElementWindow {
  /** @override @type {foundry.applications.api.ApplicationV2.DefaultOptions} */
  static DEFAULT_OPTIONS = { tag: "form", form: { handler: handleSubmit }, position: { width: 440 } };

  /** @type {HTMLElement[]} */
  #elements = [];
  /** @type {SubmitHandler} */
  #onSubmit = () => true;
  #isSubmitting = false;

  /** @param {string} name @param {string} title @param {HTMLElement[]} elements
   * @param {HTMLElement} submitButton @param {SubmitHandler} onSubmit */
  static async open(name, title, elements, submitButton, onSubmit) {
    const id = `called-shots-${name}`;
    await foundry.applications.instances.get(id)?.close({ animate: false });
    const window = new FormWindow({ id, window: { title } });
    window.#elements = [...elements, createFooter(submitButton)];
    window.#onSubmit = onSubmit;
    return window.render({ force: true });
  }

  /** @override */
  async renderContent() {
    return this.#elements;
  }

  async save() {
    if (this.#isSubmitting) return;
    this.#isSubmitting = true;
    try {
      if (await this.#onSubmit(readFormValues(this.element))) await this.close();
    } finally {
      this.#isSubmitting = false;
    }
  }
}

/** @this {FormWindow} */
function handleSubmit() {
  return this.save();
}

/** @param {HTMLElement} element A form or a descendant of one. @returns {FormValues} */
export function readFormValues(element) {
  const formData = new FormData(element.closest("form") ?? undefined);
  return Object.fromEntries([...formData].map(([name, value]) => [name, String(value)]));
}
