// The roll dialogs. The class names must match dnd5e's, because render hooks are named after them.
const { ApplicationV2, HandlebarsApplicationMixin } = foundry.applications.api;
const { deepClone, escapeHTML, mergeObject } = foundry.utils;

function renderSelectField({ name, label, value, options }) {
  const renderOption = (option) =>
    `<option value="${option.value}" ${option.value === value ? "selected" : ""}>${option.label}</option>`;
  return `<div class="form-group"><label>${label}</label>
    <div class="form-fields"><select name="${name}">${options.map(renderOption).join("")}</select></div></div>`;
}

const toSelectOptions = (entriesById) =>
  Object.entries(entriesById).map(([value, { label }]) => ({ value, label }));

export class RollConfigurationDialog extends HandlebarsApplicationMixin(ApplicationV2) {
  static DEFAULT_OPTIONS = {
    tag: "dialog",
    classes: ["dnd5e2", "roll-configuration"],
    window: { title: "Configure Roll", contentTag: "form", contentClasses: ["standard-form"] },
    form: { handler: RollConfigurationDialog.#onSubmit },
    position: { width: 400 },
  };

  static PARTS = { formulas: {}, configuration: {}, buttons: {} };

  constructor(config, message, options) {
    super(options);
    Object.assign(this, { config, message });
    this.#buildRolls();
  }

  static configure(config, dialog, message) {
    return new Promise((resolve) => {
      const app = new this(config, message, dialog.options);
      app.addEventListener("close", () => resolve(app.rolls));
      app.render({ force: true });
    });
  }

  get rollType() {
    return CONFIG.Dice.BasicRoll;
  }

  /**
   * Build `this.rolls`. Runs before the first render (without `formData`) and on each change, but not on
   * submit.
   */
  #buildRolls(formData) {
    const names = this.config.hookNames.map((name) => name.capitalize());
    this.rolls = deepClone(this.config.rolls).map((rollConfig, index) => {
      const roll = mergeObject({ parts: [], data: {}, options: {} }, rollConfig);
      for (const name of names) Hooks.callAll(`dnd5e.build${name}RollConfig`, this, roll, formData, index);
      const situational = formData?.get(`roll.${index}.situational`);
      if (situational) {
        roll.parts.push("@situational");
        roll.data.situational = situational;
      }
      this.options.buildConfig?.(this.config, roll, formData, index);
      for (const name of names) {
        Hooks.callAll(`dnd5e.postBuild${name}RollConfig`, this.config, roll, index, { app: this, formData });
      }
      return this.rollType.fromConfig(roll, this.config);
    });
  }

  _getFormFields() {
    const value = this.message.rollMode ?? CONFIG.Dice.BasicRoll.getMessageMode();
    return [
      {
        name: "rollMode",
        label: "Roll Mode",
        value,
        options: toSelectOptions(CONFIG.ChatMessage.modes ?? CONFIG.Dice.rollModes),
      },
    ];
  }

  _getButtons() {
    return { actions: ["roll"], defaultAction: "roll" };
  }

  _renderPart(partId) {
    if (partId === "configuration") {
      return `<fieldset><legend>Configuration</legend>${this._getFormFields().map(renderSelectField).join("")}</fieldset>`;
    }
    if (partId === "buttons") {
      const { actions, defaultAction } = this._getButtons();
      const renderButton = (action) =>
        `<button type="submit" data-action="${action}" ${action === defaultAction ? "autofocus" : ""}>${action.capitalize()}</button>`;
      return `<nav class="dialog-buttons flexrow">${actions.map(renderButton).join("")}</nav>`;
    }
    const renderFormula = (roll, index) => `<li>
      <div class="formula-line"><span class="formula">${escapeHTML(roll.formula)}</span><span class="label">Formula</span></div>
      <div class="form-group"><input type="text" class="full-width" name="roll.${index}.situational"
        value="${escapeHTML(roll.data.situational ?? "")}" placeholder="Situational Bonus?"></div></li>`;
    return `<div class="rolls"><ul class="dice unlist"></ul>
      <ul class="formulas unlist">${this.rolls.map(renderFormula).join("")}</ul></div>`;
  }

  _onFirstRender() {
    const subtitle = `<h2 class="window-subtitle">${escapeHTML(this.options.window.subtitle ?? "")}</h2>`;
    this.element.querySelector(".window-title").insertAdjacentHTML("afterend", subtitle);
  }

  rebuild() {
    this._onChangeForm();
  }

  _onChangeForm() {
    const formData = new foundry.applications.ux.FormDataExtended(this.form);
    this.message.rollMode = formData.get("rollMode");
    this.#buildRolls(formData);
    this.render({ parts: ["formulas"] });
  }

  _finalizeRoll() {}

  static async #onSubmit(event, _form, formData) {
    this.message.rollMode = formData.get("rollMode");
    for (const roll of this.rolls) this._finalizeRoll(roll, event.submitter?.dataset.action);
    await this.close({ dnd5e: { submitted: true } });
  }

  _onClose(options) {
    if (!options.dnd5e?.submitted) this.rolls = [];
  }
}

export class D20RollConfigurationDialog extends RollConfigurationDialog {
  get rollType() {
    return CONFIG.Dice.D20Roll;
  }

  _getButtons() {
    const actions = ["advantage", "normal", "disadvantage"];
    return {
      actions,
      defaultAction: this.options.defaultButton ?? actions[1 - this.config.rolls[0].options.advantageMode],
    };
  }

  /** The clicked button overrides any advantage mode that was set earlier. */
  _finalizeRoll(roll, action) {
    roll.options.advantageMode = { advantage: 1, disadvantage: -1 }[action] ?? 0;
    roll.configureModifiers();
  }
}

export class AttackRollConfigurationDialog extends D20RollConfigurationDialog {
  _getFormFields() {
    const options = this.options.attackModeOptions;
    const mode = { name: "attackMode", label: "Attack Mode", value: this.config.attackMode, options };
    return [...(options.length ? [mode] : []), ...super._getFormFields()];
  }
}

export class SkillToolRollConfigurationDialog extends D20RollConfigurationDialog {
  _getFormFields() {
    const options = toSelectOptions(CONFIG.DND5E.abilities);
    return [
      { name: "ability", label: "Abilities", value: this.config.ability, options },
      ...super._getFormFields(),
    ];
  }
}

export class DamageRollConfigurationDialog extends RollConfigurationDialog {
  get rollType() {
    return CONFIG.Dice.DamageRoll;
  }

  _getButtons() {
    const actions = this.config.critical?.allow === false ? ["normal"] : ["critical", "normal"];
    return { actions, defaultAction: this.options.defaultButton ?? "normal" };
  }

  _finalizeRoll(roll, action) {
    this.config.isCritical = action === "critical";
    roll.options.isCritical = this.config.isCritical;
    roll.configureDamage();
  }
}
