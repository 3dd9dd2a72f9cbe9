// The GM's editor for data paths. Each path is validated against a sample actor on input.
import { MODULE_ID } from "../../core/ids.mjs";
import { getDataPaths, validateDataPath } from "../../foundry/data-paths.mjs";
import {
  createFooter,
  createFormField,
  createSelect,
  createSubmitButton,
  h,
  showNotification,
  t,
} from "../../foundry/dom.mjs";
import { getSystemAdapter } from "../../foundry/system-adapter.mjs";
import { SettingsWindow } from "../window.mjs";

export class PathsWindow extends SettingsWindow {
  /** @override */
  static key = "Paths";

  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-paths",
    window: { title: "CALLEDSHOTS.Paths.Title" },
    position: { width: 600 },
  };

  /** @type {ReturnType<typeof createPathField>[]} */
  #fields = [];

  /** @override */
  async renderContent() {
    if (!game.actors.size) return [h("p", {}, t("Paths.NoActors"))];
    const { keys, hintKey } = getSystemAdapter().configurablePaths;
    const validateFields = () => this.#fields.map(({ validatePath }) => validatePath());
    const sampleSelect = createSelect(
      { name: "sample", onchange: validateFields },
      game.actors.map(({ id, name }) => [id, name]),
      canvas.tokens?.controlled[0]?.actor?.id,
    );
    this.#fields = keys.map((key) => createPathField(key, sampleSelect));
    validateFields();
    const rows = this.#fields.map(({ row }) => row);
    return [
      createFormField(t("Paths.Sample"), sampleSelect, t(hintKey)),
      h("div", { class: "cs-paths" }, rows),
      createFooter(createSubmitButton(t("Rules.Save"))),
    ];
  }

  /** @override */
  async submitForm() {
    const invalidField = this.#fields.find(({ validatePath }) => !validatePath());
    if (invalidField) {
      invalidField.input.focus();
      return showNotification("warn", t("Paths.NotSaved", { field: t(`Paths.Field.${invalidField.key}`) }));
    }
    const entries = this.#fields.map(({ key, input }) => [key, input.value.trim()]);
    await game.settings.set(MODULE_ID, "paths", Object.fromEntries(entries));
    await this.close();
  }
}

/** @param {keyof DataPaths} key @param {HTMLSelectElement} sampleSelect Its value is the sample actor's id. */
function createPathField(key, sampleSelect) {
  const input = h("input", {
    type: "text",
    name: key,
    value: getDataPaths()[key] ?? "",
    oninput: validatePath,
  });
  const feedback = h("p", { class: "hint cs-verdict", "aria-live": "polite" });
  const row = createFormField(t(`Paths.Field.${key}`), input);
  row.append(feedback);

  /** Show the validation result, and return whether the path can be saved. @returns {boolean} */
  function validatePath() {
    const actor = /** @type {GameActor} */ (/** @type {unknown} */ (game.actors.get(sampleSelect.value)));
    const path = input.value.trim();
    const { value = "", error } = validateDataPath(key, path, actor);
    const messageKey = error ? `Paths.Problem.${error}` : value && "Paths.Found";
    feedback.textContent = messageKey && t(messageKey, { actor: actor.name, path, found: value });
    feedback.dataset.problem = error ?? "";
    // The sample actor may have no weapon, and an item path that matches nothing is harmless.
    return !error || error === "NoItem";
  }
  return { key, input, row, validatePath };
}
