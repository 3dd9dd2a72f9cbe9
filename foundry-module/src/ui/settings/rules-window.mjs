/** @import * as P from "../../../types/protocol.js" */
import { showRequestError } from "../../bridge.mjs";
import {
  capitalize,
  createFooter,
  createFormField,
  createSelect,
  createSubmitButton,
  h,
  t,
} from "../../foundry/dom.mjs";
import { SettingsWindow } from "../window.mjs";

/** Listed first and highlighted, because it affects play more than any other option. */
const PROMINENT_OPTION = "save_negates";

export class RulesWindow extends SettingsWindow {
  /** @override */
  static key = "Rules";

  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-rules",
    window: { title: "CALLEDSHOTS.Rules.Title" },
    position: { width: 520 },
  };

  /** The rulebook that is selected but not yet saved. */
  #selectedRulebookId = "";
  /** @type {() => Omit<P.Configure, "id" | "type">} */
  #readSettings = () => ({});

  /** @override */
  async renderContent() {
    const { client, table } = this.bridge;
    const reply = await client.request({ type: "get-rulebooks" }).catch(() => null);
    const { settings } = table;
    if (!reply || !settings) return [h("p", {}, t("Rules.Offline"))];

    const rulebook =
      reply.rulebooks.find(({ id }) => id === (this.#selectedRulebookId || settings.rules)) ??
      reply.rulebooks[0];
    const storedOptions = rulebook.id === settings.rules ? (settings.options ?? {}) : {};
    const options = rulebook.options
      .toSorted((a, b) => Number(b.name === PROMINENT_OPTION) - Number(a.name === PROMINENT_OPTION))
      .map((option) => createOptionField(option, storedOptions[option.name] ?? option.default));
    const onchange = () => {
      this.#selectedRulebookId = rulebookSelect.value;
      this.render();
    };
    const rulebookOptions = reply.rulebooks.map(({ id, name }) => [id, name]);
    const rulebookSelect = createSelect({ name: "rules", onchange }, rulebookOptions, rulebook.id);
    const languageSelect = createSelect(
      { name: "language" },
      Object.entries(reply.languages ?? {}),
      settings.language ?? "en",
    );
    const storedTriggerTargets = settings.trigger_targets ?? "everyone";
    const triggerSelect = createSelect(
      { name: "triggerTargets" },
      ["everyone", "players"].map((id) => [id, t(`Rules.TriggerTargets.${id}`)]),
      storedTriggerTargets,
    );
    const limits = { min: 1, max: 86_400, step: "any", required: true };
    const secondsInput = h("input", {
      type: "number",
      name: "seconds",
      value: settings.prompt_seconds ?? 60,
      ...limits,
    });

    // Only edited values are sent, as another GM may have changed the others while the window was open.
    this.#readSettings = () => {
      const isNewRulebook = rulebook.id !== settings.rules;
      const editedOptions = options.filter(({ isEdited }) => isNewRulebook || isEdited());
      return {
        ...((isNewRulebook || editedOptions.length > 0) && { rules: rulebook.id }),
        options: Object.fromEntries(editedOptions.map(({ name, getValue }) => [name, getValue()])),
        ...(secondsInput.value !== secondsInput.defaultValue && {
          prompt_seconds: secondsInput.valueAsNumber,
        }),
        ...(languageSelect.value !== (settings.language ?? "en") && { language: languageSelect.value }),
        ...(triggerSelect.value !== storedTriggerTargets && {
          trigger_targets: /** @type {P.Settings["trigger_targets"]} */ (triggerSelect.value),
        }),
      };
    };
    return [
      createFormField(t("Rules.Rulebook"), rulebookSelect, rulebook.summary),
      options.length > 0 &&
        h(
          "fieldset",
          {},
          h("legend", {}, t("Rules.Options")),
          options.map(({ row }) => row),
        ),
      options.some(({ name }) => name === "wound_on_critical") &&
        createFormField(t("Rules.Triggers"), triggerSelect, t("Rules.TriggersHint")),
      createFormField(t("Rules.Language"), languageSelect, t("Rules.LanguageHint")),
      createFormField(t("Rules.Seconds"), secondsInput, t("Rules.SecondsHint")),
      createFooter(createSubmitButton(t("Rules.Save"))),
    ];
  }

  /** @override */
  async submitForm() {
    await this.bridge.client
      .request({ type: "configure", ...this.#readSettings() })
      .then(() => this.close(), showRequestError);
  }
}

/** @param {P.OptionView} option @param {P.OptionView["default"]} value */
function createOptionField({ name, text, label = name, choices = [], choice_labels = {} }, value) {
  const type = { boolean: "checkbox", number: "number" }[/** @type {string} */ (typeof value)] ?? "text";
  const input = choices.length
    ? createSelect(
        { name },
        choices.map((id) => [id, capitalize(choice_labels[id] ?? id)]),
        value,
      )
    : h("input", { name, type, ...(type === "checkbox" ? { checked: value } : { value, required: true }) });
  const row = createFormField(label, input, text);
  row.classList.toggle("cs-prominent", name === PROMINENT_OPTION);
  const getValue = () =>
    type === "checkbox" ? input.matches(":checked") : type === "number" ? Number(input.value) : input.value;
  return { name, row, getValue, isEdited: () => getValue() !== value };
}
