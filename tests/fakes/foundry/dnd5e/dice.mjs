import { IS_DND5E_6, IS_FOUNDRY_14 } from "../core/version.mjs";
import {
  D20RollConfigurationDialog,
  DamageRollConfigurationDialog,
  RollConfigurationDialog,
} from "./dialogs.mjs";
import { MESSAGE_PATHS } from "./message-data.mjs";

const { Die, DiceTerm, NumericTerm, OperatorTerm, RollTerm } = foundry.dice.terms;
const { expandObject, getProperty, mergeObject, setProperty } = foundry.utils;

export class BasicDie extends Die {
  static MODIFIERS = { ...Die.MODIFIERS, adv: "advantage", dis: "advantage" };

  /** `1d20dis` becomes `2d20dis` only on evaluation, and selects its die before the other modifiers run. */
  _evaluateAsync(options) {
    const [otherModifiers, advantageModifiers] = this.modifiers.partition((modifier) =>
      /^(adv|dis)/.test(modifier),
    );
    if (advantageModifiers.length) this.number += Number(advantageModifiers[0].slice(3) || 1);
    this.modifiers = [...advantageModifiers, ...otherModifiers];
    return super._evaluateAsync(options);
  }

  advantage(modifier) {
    const selectedFace = Math[modifier.startsWith("adv") ? "max" : "min"](...this.values);
    const selectedResult = this.results.find(({ result }) => result === selectedFace);
    for (const other of this.results)
      if (other !== selectedResult) Object.assign(other, { active: false, discarded: true });
  }
}

export class BasicRoll extends Roll {
  static DefaultConfigurationDialog = RollConfigurationDialog;

  static fromConfig({ parts = [], data, options = {} }, process) {
    options.target ??= process.target;
    return new this(parts.join(" + "), data, options);
  }

  static constructParts(values, data = {}) {
    const definedEntries = Object.entries(values).filter(([, value]) => value || value === 0);
    for (const [key, value] of definedEntries) {
      data[key] = typeof value === "string" ? Roll.replaceFormulaData(value, data, { missing: 0 }) : value;
    }
    return { parts: definedEntries.map(([key]) => `@${key}`), data };
  }

  static async build(config = {}, dialog = {}, message = {}) {
    const rolls = await this.buildConfigure(config, dialog, message);
    await this.buildEvaluate(rolls, config);
    await this.buildPost(rolls, config, message);
    return rolls;
  }

  static async buildConfigure(config, dialog, message) {
    config.hookNames = [...(config.hookNames ?? []), ""];
    const names = config.hookNames.map((name) => name.capitalize());
    const preRollHooks = names.flatMap((name) => [`dnd5e.preRoll${name}`, `dnd5e.preRoll${name}V2`]);
    if (!preRollHooks.every((hook) => Hooks.call(hook, config, dialog, message))) return [];

    this.applyKeybindings(config, dialog);
    const buildWithoutDialog = (roll, index) => {
      dialog.options?.buildConfig?.(config, roll, null, index);
      for (const name of names) Hooks.callAll(`dnd5e.postBuild${name}RollConfig`, config, roll, index);
      return this.fromConfig(roll, config);
    };
    const rolls =
      dialog.configure === false
        ? config.rolls.map(buildWithoutDialog)
        : await (dialog.applicationClass ?? this.DefaultConfigurationDialog).configure(
            config,
            dialog,
            message,
          );

    for (const roll of rolls) roll.options.rollType ??= getProperty(message.data, MESSAGE_PATHS.type);
    const callPostConfigurationHook = (name) =>
      Hooks.call(`dnd5e.post${name}RollConfiguration`, rolls, config, dialog, message);
    return names.every(callPostConfigurationHook) ? rolls : [];
  }

  static async buildEvaluate(rolls, config) {
    if (config.evaluate !== false) for (const roll of rolls) await roll.evaluate();
  }

  /** Post the rolls. The usage card's id is read from the clicked element, after every roll hook has run. */
  static async buildPost(rolls, config, message) {
    message.data = expandObject(message.data ?? {});
    const card = config.event?.target.closest("[data-message-id]");
    if (card) setProperty(message.data, MESSAGE_PATHS.origin, card.dataset.messageId);
    if (!rolls.length || config.evaluate === false) return;
    const createdMessage = await this.toMessage(rolls, message.data, message);
    message[message.create === false ? "data" : "document"] = createdMessage;
    if (message.document) for (const roll of rolls) roll.parent = message.document;
  }

  static async toMessage(rolls, data = {}, { rollMode = this.getMessageMode(), create = true } = {}) {
    for (const roll of rolls) if (!roll._evaluated) await roll.evaluate();
    const modeLabel = ["Advantage", "Disadvantage"].find((mode) => rolls.every((roll) => roll[`has${mode}`]));
    const flavor = [data.flavor, modeLabel && `(${modeLabel})`].filterJoin(" ");
    const message = new ChatMessage.implementation({ ...data, flavor, rolls });
    if (create)
      return ChatMessage.create(message.toObject(), { [IS_DND5E_6 ? "messageMode" : "rollMode"]: rollMode });
    message[IS_FOUNDRY_14 ? "applyMode" : "applyRollMode"](rollMode);
    return message.toObject();
  }

  static getMessageMode() {
    const mode = game.settings.get("core", IS_FOUNDRY_14 ? "messageMode" : "rollMode");
    return mode === "ic" ? "public" : mode;
  }

  /** Shift, Alt and Control each skip the dialog. */
  static applyKeybindings({ event }, dialog) {
    dialog.configure ??= !(event?.shiftKey || event?.altKey || event?.ctrlKey);
  }

  /** Compares only the total with the target, ignoring a natural 1 or 20. */
  get isSuccess() {
    return this._evaluated
      ? Number.isNumeric(this.options.target) && this.total >= this.options.target
      : undefined;
  }

  get isFailure() {
    return this._evaluated
      ? Number.isNumeric(this.options.target) && this.total < this.options.target
      : undefined;
  }
}

export class D20Roll extends BasicRoll {
  static ADV_MODE = { NORMAL: 0, ADVANTAGE: 1, DISADVANTAGE: -1 };
  static DefaultConfigurationDialog = D20RollConfigurationDialog;

  constructor(formula, data, options) {
    super(formula, data, options);
    if (!this.options.configured) this.configureModifiers();
  }

  static fromConfig({ parts = [], data, options }, process) {
    options.criticalSuccess ??= 20;
    options.criticalFailure ??= 1;
    for (const key of ["elvenAccuracy", "halflingLucky"]) options[key] ??= process[key];
    return super.fromConfig({ parts: ["1d20", ...parts], data, options }, process);
  }

  /** Set `advantageMode`. An `options.disadvantage` that a later hook sets is never read. */
  static applyKeybindings(config, dialog) {
    super.applyKeybindings(config, dialog);
    const { shiftKey, altKey, ctrlKey } = config.event ?? {};
    for (const { options } of config.rolls) {
      const hasAdvantage = Boolean(options.advantage || config.advantage || altKey);
      const hasDisadvantage = Boolean(options.disadvantage || config.disadvantage || ctrlKey);
      const isForced = shiftKey && (altKey || ctrlKey);
      options.advantageMode = isForced ? (altKey ? 1 : -1) : hasAdvantage - hasDisadvantage;
    }
  }

  get d20() {
    return this.terms[0];
  }

  get hasAdvantage() {
    return this.options.advantageMode === 1;
  }

  get hasDisadvantage() {
    return this.options.advantageMode === -1;
  }

  get isCritical() {
    return this._evaluated ? this.d20.total >= this.d20.options.criticalSuccess : undefined;
  }

  get isFumble() {
    return this._evaluated ? this.d20.total <= this.d20.options.criticalFailure : undefined;
  }

  configureModifiers() {
    const { options, d20 } = this;
    options.advantageMode ??= Boolean(options.advantage) - Boolean(options.disadvantage);
    const { advantageMode, criticalSuccess, criticalFailure, target } = options;
    d20.number = 1;
    d20.modifiers = [
      options.halflingLucky && "r1=1",
      this.hasAdvantage && (options.elvenAccuracy ? "adv2" : "adv"),
      this.hasDisadvantage && "dis",
      options.minimum > 0 && `min${options.minimum}`,
    ].filter(Boolean);
    Object.assign(d20.options, { advantageMode, criticalSuccess, criticalFailure, target });
    options.configured = true;
    this.resetFormula();
  }
}

export class DamageRoll extends BasicRoll {
  static DefaultConfigurationDialog = DamageRollConfigurationDialog;

  constructor(formula, data, options) {
    super(formula, data, options);
    if (!this.options.configured) this.configureDamage();
  }

  static fromConfig(config, process) {
    const critical = mergeObject({ ...process.critical }, config.options?.critical ?? {});
    return super.fromConfig({ ...config, options: { ...config.options, critical } }, process);
  }

  static applyKeybindings(config, dialog) {
    super.applyKeybindings(config, dialog);
    config.isCritical = Boolean(config.isCritical || config.event?.altKey) && !config.event?.ctrlKey;
    for (const roll of config.rolls) roll.options = { isCritical: config.isCritical, ...roll.options };
  }

  get isCritical() {
    return this.options.isCritical === true;
  }

  /** A critical hit adds dice to each term: `1d8` becomes `2d8`, with `baseNumber` 1. */
  configureDamage() {
    if (IS_DND5E_6) return this.#configureDamageV6();
    const { multiplier = 2, bonusDice = 0, bonusDamage } = this.options.critical ?? {};
    this.terms = this.terms.filter((term) => !term.options.criticalBonusDamage);
    for (const [index, term] of this.terms.entries()) {
      if (!(term instanceof DiceTerm)) continue;
      term.options.baseNumber ??= term.number;
      term.number = term.options.baseNumber;
      if (this.isCritical) term.alter(multiplier, index ? 0 : bonusDice).options.critical = true;
    }
    if (this.isCritical && bonusDamage) {
      const extraTerms = new Roll(`0 + ${bonusDamage}`, this.data).terms.slice(1);
      for (const term of extraTerms) term.options.criticalBonusDamage = true;
      this.terms.push(...extraTerms);
    }
    this.options.configured = true;
    this.resetFormula();
  }

  /**
   * Apply a critical hit as dnd5e 6 does: with no `baseNumber` and no `criticalBonusDamage` option, and with
   * `2d6r1` becoming `2d6r1 + 2d6r1`. Each call starts from the original formula, as its dialog does.
   */
  #configureDamageV6() {
    const { multiplier = 2, bonusDice = 0, ...criticalOptions } = this.options.critical ?? {};
    const scaleTerm = (term, index, terms) => {
      if (term.operator) return term;
      const addedDice = index ? 0 : bonusDice;
      const prependOperator = (operand) => [
        new OperatorTerm({ operator: terms[index - 1]?.operator ?? "+" }),
        operand,
      ];
      term.options.critical = true;
      if (term instanceof NumericTerm && criticalOptions.multiplyNumeric) term.number *= multiplier;
      if (!(term instanceof DiceTerm)) return term;
      const copyCount = multiplier - 1 + addedDice;
      if (criticalOptions.powerfulCritical)
        return [term, ...prependOperator(new NumericTerm({ number: term.number * term.faces * copyCount }))];
      if (!term.modifiers.length) return term.alter(multiplier, addedDice);
      return [
        term,
        ...Array.from({ length: copyCount }, () => prependOperator(RollTerm.fromData(term.toJSON()))).flat(),
      ];
    };
    this.baseFormula ??= this.formula;
    this.terms = new Roll(this.baseFormula, this.data).terms;
    if (this.isCritical) this.terms = this.terms.flatMap(scaleTerm);
    if (this.isCritical && criticalOptions.bonusDamage)
      this.terms.push(...new Roll(`0 + ${criticalOptions.bonusDamage}`, this.data).terms.slice(1));
    this.options.configured = true;
    this.resetFormula();
  }
}

/** Return one evaluated roll per damage type. A flavour tag such as `[fire]` overrides the roll's type. */
export function aggregateDamageRolls(rolls, { respectProperties = false } = {}) {
  const { damageTypes, healingTypes } = CONFIG.DND5E;
  const addends = [];
  for (const { terms, options } of rolls) {
    for (const term of [new OperatorTerm({ operator: "+" }), ...terms]) {
      if (["+", "-"].includes(term.operator)) addends.push({ ...options, terms: [] });
      const flavor = term.flavor.trim().toLowerCase();
      if (flavor in damageTypes || flavor in healingTypes) addends.at(-1).type = flavor;
      addends.at(-1).terms.push(RollTerm.fromData(term.toJSON()));
    }
  }
  const getGroupKey = ({ type, properties = [] }) =>
    [type, ...(respectProperties ? properties.toSorted() : [])].join();
  return [...Map.groupBy(addends, getGroupKey).values()].map((group) => {
    const properties = [...new Set(group.flatMap((addend) => addend.properties ?? []))];
    return DamageRoll.fromTerms(
      group.flatMap(({ terms }) => terms),
      { type: group[0].type, properties },
    );
  });
}
