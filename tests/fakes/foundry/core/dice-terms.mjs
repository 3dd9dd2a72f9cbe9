import { deepClone } from "./utils.mjs";

export class RollTerm {
  static SERIALIZE_ATTRIBUTES = [];
  isIntermediate = false;
  _evaluated = false;

  constructor({ options = {} } = {}) {
    this.options = options;
  }

  get flavor() {
    return this.options.flavor || "";
  }

  get formula() {
    return this.flavor ? `${this.expression}[${this.flavor}]` : this.expression;
  }

  get isDeterministic() {
    return true;
  }

  /** Evaluate the term. The result is a promise only if dice must be rolled. */
  evaluate(options = {}) {
    if (this._evaluated) throw new Error(`The ${this.constructor.name} has already been evaluated`);
    this._evaluated = true;
    return this._evaluate(options);
  }

  _evaluate() {
    return this;
  }

  static isDeterministic(term, { minimize, maximize } = {}) {
    return Boolean(minimize || maximize || term.isDeterministic);
  }

  /** Deserialize a term. An unregistered class, such as a system's own d20, becomes a plain Die. */
  static fromData(data) {
    const registeredClasses = [...Object.values(CONFIG.Dice.termTypes), ...Object.values(CONFIG.Dice.terms)];
    return (registeredClasses.find((cls) => cls.name === data.class) ?? Die)._fromData(data);
  }

  static _fromData(data) {
    return Object.assign(new this(data), { _evaluated: data.evaluated ?? true });
  }

  toJSON() {
    const fields = this.constructor.SERIALIZE_ATTRIBUTES.map((key) => [key, this[key]]);
    const common = { class: this.constructor.name, options: this.options, evaluated: this._evaluated };
    return deepClone({ ...common, ...Object.fromEntries(fields) });
  }
}

export class NumericTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["number"];

  constructor({ number, options } = {}) {
    super({ options });
    this.number = Number(number);
  }

  get expression() {
    return String(this.number);
  }

  get total() {
    return this.number;
  }
}

export class OperatorTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["operator"];

  constructor({ operator, options } = {}) {
    super({ options });
    this.operator = operator;
    this._evaluated = true;
  }

  get expression() {
    return ` ${this.operator} `;
  }

  get total() {
    return this.expression;
  }
}

export class StringTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["term"];

  constructor({ term, options } = {}) {
    super({ options });
    this.term = term;
  }

  get expression() {
    return this.term;
  }

  get total() {
    return this.term;
  }

  _evaluate({ allowStrings = false } = {}) {
    if (!allowStrings) throw new Error(`Unresolved StringTerm ${this.term} requested for evaluation`);
    return this;
  }
}

/** A term whose value comes from inner `rolls`. */
class NestedTerm extends RollTerm {
  isIntermediate = true;

  get dice() {
    return this.rolls.flatMap((roll) => roll.dice);
  }

  get isDeterministic() {
    return this.rolls.every((roll) => roll.isDeterministic);
  }

  _evaluate(options) {
    if (!RollTerm.isDeterministic(this, options)) return this._evaluateAsync(options);
    for (const roll of this.rolls) roll.evaluateSync(options);
    return this;
  }

  async _evaluateAsync(options) {
    for (const roll of this.rolls) await roll.evaluate(options);
    return this;
  }
}

const deserializeRoll = (roll) => (roll instanceof Roll ? roll : Roll.fromData(roll));

export class ParentheticalTerm extends NestedTerm {
  static SERIALIZE_ATTRIBUTES = ["term", "roll"];

  constructor({ term, roll, options } = {}) {
    super({ options });
    this.term = term;
    this.roll = roll ? deserializeRoll(roll) : Roll.create(term);
  }

  get rolls() {
    return [this.roll];
  }

  get expression() {
    return `(${this.term})`;
  }

  get total() {
    return this.roll.total;
  }
}

export class FunctionTerm extends NestedTerm {
  static SERIALIZE_ATTRIBUTES = ["fn", "terms", "rolls"];

  constructor({ fn, terms = [], rolls, options } = {}) {
    super({ options });
    Object.assign(this, {
      fn,
      terms,
      rolls: rolls?.map(deserializeRoll) ?? terms.map((term) => Roll.create(term)),
    });
  }

  get expression() {
    return `${this.fn}(${this.terms.join(",")})`;
  }

  get total() {
    return Math[this.fn](...this.rolls.map((roll) => roll.total));
  }
}

export class DiceTerm extends RollTerm {
  static SERIALIZE_ATTRIBUTES = ["number", "faces", "modifiers", "results"];
  static MODIFIERS = {};

  constructor({ number = 1, faces = 6, modifiers = [], results = [], options } = {}) {
    super({ options });
    Object.assign(this, {
      _number: number,
      _faces: faces,
      modifiers,
      results,
      _evaluated: results.length > 0,
    });
  }

  get number() {
    return this._number;
  }

  set number(value) {
    this._number = value;
  }

  get faces() {
    return this._faces;
  }

  set faces(value) {
    this._faces = value;
  }

  get denomination() {
    return `d${this.faces}`;
  }

  get expression() {
    return `${this.number}${this.denomination}${this.modifiers.join("")}`;
  }

  get dice() {
    return [];
  }

  get isDeterministic() {
    return false;
  }

  get values() {
    return this.results.filter(({ active }) => active).map(({ result, count }) => count ?? result);
  }

  get total() {
    return this._evaluated ? this.values.reduce((sum, value) => sum + value, 0) : undefined;
  }

  alter(multiply, add) {
    if (this._evaluated) throw new Error("You may not alter a DiceTerm after it has already been evaluated");
    this._number = Math.round(this.number * (multiply ?? 1)) + Number(add ?? 0);
    return this;
  }

  _evaluate(options = {}) {
    return RollTerm.isDeterministic(this, options)
      ? this._evaluateSync(options)
      : this._evaluateAsync(options);
  }

  _evaluateSync({ minimize } = {}) {
    while (this.results.length < this.number)
      this.results.push({ result: minimize ? 1 : this.faces, active: true });
    return this;
  }

  async _evaluateAsync(options) {
    if (this.number > 999) throw new Error("A DiceTerm may not have more than 999 results");
    while (this.results.length < this.number) await this.roll(options);
    await this._evaluateModifiers();
    return this;
  }

  async roll({ minimize, maximize } = {}) {
    if (this.results.length > 2000) throw new Error("Maximum recursion depth for a dice modifier exceeded");
    const extremeFace = minimize ? 1 : this.faces;
    this.results.push({ result: minimize || maximize ? extremeFace : this.randomFace(), active: true });
    return this.results.at(-1);
  }

  mapRandomFace(uniform) {
    return Math.ceil((1 - uniform) * this.faces);
  }

  randomFace() {
    return this.mapRandomFace(CONFIG.Dice.randomUniform());
  }

  /** Apply the modifiers in order. An unknown modifier is silently dropped. */
  async _evaluateModifiers() {
    const commands = Object.keys(this.constructor.MODIFIERS).sort((a, b) => b.length - a.length);
    const pattern = new RegExp(`(${commands.join("|")})[^a-z]*`, "gi");
    const requested = this.modifiers.flatMap((text) => [...text.matchAll(pattern)]);
    this.modifiers = [];
    for (const [modifier, command] of requested)
      await this._evaluateModifier(command.toLowerCase(), modifier);
  }

  async _evaluateModifier(command, modifier) {
    const handler = this.constructor.MODIFIERS[command];
    const outcome = await (this[handler] ?? handler).call(this, modifier);
    if (outcome !== false) this.modifiers.push(modifier.toLowerCase());
  }

  static compareResult(result, comparison, target) {
    return (
      (comparison.includes("=") && result === target) ||
      (comparison.includes("<") && result < target) ||
      (comparison.includes(">") && result > target)
    );
  }

  static _keepOrDrop(results, number, { keep = true, highest = true } = {}) {
    const ranked = results
      .filter(({ active }) => active)
      .sort((a, b) => (a.result - b.result) * (keep === highest ? 1 : -1));
    const discardedResults = ranked.slice(0, keep ? Math.max(0, ranked.length - number) : number);
    for (const discardedResult of discardedResults)
      Object.assign(discardedResult, { active: false, discarded: true });
    return results;
  }
}

const parseModifierAmount = (modifier) => Number(modifier.match(/\d+/)?.[0] ?? 1);

export class Die extends DiceTerm {
  static DENOMINATION = "d";
  static MODIFIERS = {
    r: "reroll",
    rr: "rerollRecursive",
    x: "explode",
    xo: "explodeOnce",
    k: "keep",
    kh: "keep",
    kl: "keep",
    d: "drop",
    dh: "drop",
    dl: "drop",
    min: "minimum",
    max: "maximum",
  };

  /**
   * Roll one more die for each matching result, and assign `resultFlags` to that result. In `modifier`, a
   * single number is the target, and a number before a comparison is the maximum count.
   */
  async #rollExtraDice(modifier, { recursive, defaultTarget, resultFlags }) {
    const [, firstNumber, comparison, secondNumber] = modifier.match(/[a-z]+(\d+)?([<>=]+)?(\d+)?/i);
    const target = Number((comparison ? secondNumber : firstNumber) ?? defaultTarget);
    let remainingCount = comparison && firstNumber ? Number(firstNumber) : Infinity;
    for (const result of recursive ? this.results : [...this.results]) {
      if (!result.active || !DiceTerm.compareResult(result.result, comparison ?? "=", target)) continue;
      if (remainingCount-- <= 0) break;
      Object.assign(result, resultFlags);
      await this.roll();
    }
  }

  reroll(modifier, { recursive = false } = {}) {
    return this.#rollExtraDice(modifier, {
      recursive,
      defaultTarget: 1,
      resultFlags: { rerolled: true, active: false },
    });
  }

  rerollRecursive(modifier) {
    return this.reroll(modifier, { recursive: true });
  }

  explode(modifier, { recursive = true } = {}) {
    return this.#rollExtraDice(modifier, {
      recursive,
      defaultTarget: this.faces,
      resultFlags: { exploded: true },
    });
  }

  explodeOnce(modifier) {
    return this.explode(modifier, { recursive: false });
  }

  keep(modifier) {
    DiceTerm._keepOrDrop(this.results, parseModifierAmount(modifier), {
      keep: true,
      highest: !/^kl/i.test(modifier),
    });
  }

  drop(modifier) {
    DiceTerm._keepOrDrop(this.results, parseModifierAmount(modifier), {
      keep: false,
      highest: /^dh/i.test(modifier),
    });
  }

  minimum(modifier) {
    const count = parseModifierAmount(modifier);
    for (const entry of this.results)
      if (entry.result < count) Object.assign(entry, { count, rerolled: true });
  }

  maximum(modifier) {
    const count = parseModifierAmount(modifier);
    for (const entry of this.results)
      if (entry.result > count) Object.assign(entry, { count, rerolled: true });
  }
}
