import { parseFormula } from "./dice-parser.mjs";
import { DiceTerm, NumericTerm, OperatorTerm, RollTerm } from "./dice-terms.mjs";
import { deepClone, duplicate, escapeHTML, getProperty } from "./utils.mjs";

export class Roll {
  _dice = [];
  _evaluated = false;
  _total;

  constructor(formula = "", data = {}, options = {}) {
    if (typeof formula !== "string") throw new Error("The dice formula must be a string");
    this.data = data;
    this.options = options;
    this.terms = this.constructor.parse(formula, data);
    this.resetFormula();
  }

  static get defaultImplementation() {
    return CONFIG.Dice.rolls[0];
  }

  static create(formula, data, options) {
    return new Roll.defaultImplementation(formula, data, options);
  }

  static parse(formula, data) {
    return parseFormula(this.replaceFormulaData(formula, data, { missing: "0" }));
  }

  static replaceFormulaData(formula, data, { missing } = {}) {
    return formula.replace(/@([\w.-]+)/g, (match, key) =>
      String(getProperty(data, key) ?? missing ?? match).trim(),
    );
  }

  static getFormula(terms) {
    return terms.map((term) => term.formula).join("");
  }

  static safeEval(expression) {
    const result = new Function("math", `with (math) { return (${expression}); }`)(Math);
    if (!Number.isNumeric(result)) throw new Error(`"${expression}" produced a non-numeric result`);
    return result;
  }

  static validate(formula) {
    try {
      return Boolean(new this(formula.replace(/@[\w.-]+/g, "1")).evaluateSync({ maximize: true }));
    } catch {
      return false;
    }
  }

  get formula() {
    return Roll.getFormula(this.terms);
  }

  get dice() {
    return [
      ...this._dice,
      ...this.terms.flatMap((term) => (term instanceof DiceTerm ? term : (term.dice ?? []))),
    ];
  }

  get result() {
    return this.terms.map((term) => term.total).join("");
  }

  get total() {
    return Number(this._total) || 0;
  }

  get isDeterministic() {
    return this.terms.every((term) => term.isDeterministic);
  }

  resetFormula() {
    this._formula = this.formula;
    return this._formula;
  }

  alter(multiply, add, { multiplyNumeric = false } = {}) {
    if (this._evaluated) throw new Error("You may not alter a Roll which has already been rolled");
    for (const term of this.terms) {
      if (term instanceof DiceTerm) term.alter(multiply, add);
      else if (term instanceof NumericTerm && multiplyNumeric) term.number *= multiply;
    }
    this.resetFormula();
    return this;
  }

  clone() {
    return new this.constructor(this._formula, this.data, deepClone(this.options));
  }

  #startEvaluation() {
    if (this._evaluated) throw new Error(`The ${this.constructor.name} has already been evaluated`);
    this._evaluated = true;
    return this.terms.filter((term) => !term._evaluated);
  }

  async evaluate(options = {}) {
    for (const term of this.#startEvaluation()) await term.evaluate(options);
    this._total = this._evaluateTotal();
    return this;
  }

  evaluateSync({ strict = true, ...options } = {}) {
    for (const term of this.#startEvaluation()) {
      if (RollTerm.isDeterministic(term, options)) term.evaluate(options);
      else if (strict) throw new Error("This Roll contains terms that cannot be synchronously evaluated");
    }
    this._total = this._evaluateTotal();
    return this;
  }

  _evaluateTotal() {
    return Roll.safeEval(this.terms.map((term) => term.total ?? 0).join(" ") || "0");
  }

  roll(options) {
    return this.evaluate(options);
  }

  reroll(options) {
    return this.clone().evaluate(options);
  }

  async render({ isPrivate = false } = {}) {
    const faces = this.dice.flatMap((die) => die.results);
    const items = faces.map(
      (face) => `<li class="roll die ${face.active ? "" : "discarded"}">${face.result}</li>`,
    );
    return `<div class="dice-roll"><div class="dice-result">
      <div class="dice-formula">${isPrivate ? "???" : escapeHTML(this.formula)}</div>
      <div class="dice-tooltip"><ol class="dice-rolls">${isPrivate ? "" : items.join("")}</ol></div>
      <h4 class="dice-total">${isPrivate ? "?" : this.total}</h4>
    </div></div>`;
  }

  async toMessage(messageData = {}, { rollMode, messageMode, create = true } = {}) {
    if (!this._evaluated) await this.evaluate();
    const cls = CONFIG.ChatMessage.documentClass;
    const message = new cls({ content: String(this.total), ...messageData, rolls: [this] });
    if (message.applyMode && !rollMode) message.applyMode(messageMode);
    else message.applyRollMode(rollMode ?? "roll");
    return create ? cls.create(message.toObject()) : message.toObject();
  }

  /** Serialize the roll with its `options`, but without its `data`. */
  toJSON() {
    return {
      class: this.constructor.name,
      options: this.options,
      dice: this._dice,
      formula: this._formula,
      terms: this.terms.map((term) => term.toJSON()),
      total: this._total,
      evaluated: this._evaluated,
    };
  }

  static fromData(data) {
    const cls = data.class === "Roll" ? Roll : CONFIG.Dice.rolls.find(({ name }) => name === data.class);
    if (!cls) throw new Error(`Unable to recreate ${data.class} instance from provided data`);
    const roll = new cls(data.formula, data.data, data.options);
    roll.terms = duplicate(data.terms).map((term) => RollTerm.fromData(term));
    if (data.evaluated ?? true) Object.assign(roll, { _total: data.total, _evaluated: true });
    return roll;
  }

  static fromJSON(json) {
    return this.fromData(JSON.parse(json));
  }

  static fromTerms(terms, options = {}) {
    const operands = terms.filter((term) => !(term instanceof OperatorTerm));
    const evaluatedCount = operands.filter((term) => term._evaluated).length;
    if (evaluatedCount && evaluatedCount < operands.length)
      throw new Error("Terms must be all evaluated or all unevaluated");
    const roll = Object.assign(new this(Roll.getFormula(terms), {}, options), { terms });
    if (evaluatedCount) Object.assign(roll, { _evaluated: true, _total: roll._evaluateTotal() });
    return roll;
  }
}
