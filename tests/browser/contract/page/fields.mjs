// `foundry.data.fields`, the base of dnd5e's fields: defaults, casts and effect changes, with no validation.
const { deepClone, mergeObject } = foundry.utils;
const mapValues = (object, fn) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, fn(v, k)]));
const MODE_NAMES = ["Custom", "Multiply", "Add", "Downgrade", "Upgrade", "Override"];

export class DataField {
  static get _defaults() {
    return { required: false, nullable: false, initial: undefined, label: "", hint: "" };
  }

  constructor(options = {}) {
    this.options = options;
    for (const [key, defaultValue] of Object.entries(this.constructor._defaults))
      this[key] = key in options ? options[key] : defaultValue;
  }

  getInitialValue(data) {
    if (this.initial !== undefined)
      return typeof this.initial === "function" ? this.initial(data) : deepClone(this.initial);
    if (!this.required) return undefined;
    return this.nullable ? null : this._getEmptyValue();
  }

  clean(value, options = {}) {
    if (value === null && this.nullable) return null;
    if (value === null || value === undefined) return this.getInitialValue(options.source);
    return this._cleanType(this._cast(value), options);
  }

  _getEmptyValue() {}
  _cast(value) {
    return value;
  }
  _cleanType(value) {
    return value;
  }
  _getField(path) {
    return path.length ? undefined : this;
  }
  initialize(value) {
    return value;
  }
  toObject(value) {
    return value;
  }

  applyChange(value, model, change) {
    const delta = this._castChangeDelta(change.value);
    const changed = this[`_applyChange${MODE_NAMES[change.mode]}`](value, delta, model, change);
    return this.initialize(this.clean(changed), model);
  }

  _castChangeDelta(delta) {
    return this._cast(delta);
  }
  _applyChangeAdd(value, delta) {
    return value + delta;
  }
  _applyChangeOverride(_value, delta) {
    return delta;
  }
}

const withDefaults = (Base, defaults) =>
  class extends Base {
    static get _defaults() {
      return mergeObject(super._defaults, defaults);
    }
  };

export class BooleanField extends withDefaults(DataField, { required: true, initial: false }) {
  _cast(value) {
    return typeof value === "string" ? value === "true" : Boolean(value);
  }
}

export class NumberField extends withDefaults(DataField, {
  nullable: true,
  integer: false,
  min: -Infinity,
  max: Infinity,
}) {
  _cast(value) {
    return Number(value);
  }
  _cleanType(value) {
    return Math.clamp(this.integer ? Math.round(value) : value, this.min, this.max);
  }
}

export class StringField extends withDefaults(DataField, { blank: true, choices: undefined }) {
  _getEmptyValue() {
    return "";
  }
  _cast(value) {
    return String(value).trim();
  }
}

export class ObjectField extends withDefaults(DataField, { required: true }) {
  _getEmptyValue() {
    return {};
  }
  initialize(value) {
    return deepClone(value);
  }
  toObject(value) {
    return deepClone(value);
  }
}

export class TypedObjectField extends ObjectField {
  constructor(element, options) {
    super(options);
    this.element = element;
  }
  _cleanType(value, options) {
    return mapValues(value, (entry) => this.element.clean(entry, options));
  }
  initialize(value, model) {
    return value && mapValues(value, (entry) => this.element.initialize(entry, model));
  }
}

export class ArrayField extends withDefaults(DataField, { required: true }) {
  constructor(element, options) {
    super(options);
    this.element = element;
  }
  _getEmptyValue() {
    return [];
  }
  _cast(value) {
    return value instanceof Set ? [...value] : [value].flat();
  }
  _cleanType(value, options) {
    return value.map((entry) => this.element.clean(entry, options));
  }
  initialize(value, model) {
    return value?.map((entry) => this.element.initialize(entry, model));
  }
  toObject(value) {
    return value && [...value].map((entry) => this.element.toObject(entry));
  }
}

export class SetField extends ArrayField {
  initialize(value, model) {
    return value && new Set(super.initialize(value, model));
  }
}

export class SchemaField extends withDefaults(DataField, { required: true }) {
  constructor(fields, options) {
    super(options);
    this.fields = fields;
    for (const [name, field] of this.entries()) Object.assign(field, { name, parent: this });
  }
  entries() {
    return Object.entries(this.fields);
  }
  keys() {
    return Object.keys(this.fields);
  }
  has(name) {
    return name in this.fields;
  }
  get(name) {
    return this.fields[name];
  }
  getField(path) {
    return this._getField(path.split("."));
  }
  _getField(path) {
    return path.length ? this.get(path.shift())?._getField(path) : this;
  }
  getInitialValue(data) {
    const initial = super.getInitialValue(data);
    return initial && this._cleanType(initial);
  }
  _getEmptyValue() {
    return {};
  }
  /** Drop keys that are not in the schema, so a write to an invalid path has no effect. */
  _cleanType(value, options) {
    return mapValues(this.fields, (field, name) => field.clean(value[name], { source: value, ...options }));
  }
  initialize(value, model) {
    if (!value) return value;
    const initialized = mapValues(this.fields, (field, name) => field.initialize(value[name], model));
    return defineFieldProperties({}, initialized);
  }
  toObject(value) {
    return value && mapValues(this.fields, (field, name) => field.toObject(value[name]));
  }
}

export class EmbeddedDataField extends SchemaField {
  constructor(model, options) {
    super(model.defineSchema(), options);
    this.model = model;
  }
  initialize(value, parent) {
    return value && new this.model(value, { parent });
  }
}

export class DocumentIdField extends withDefaults(StringField, { required: true, nullable: true }) {}
export class DocumentUUIDField extends DocumentIdField {}
export class DocumentFlagsField extends ObjectField {}
export class AngleField extends NumberField {}
export class FilePathField extends withDefaults(StringField, { nullable: true, initial: null }) {}
export class HTMLField extends withDefaults(StringField, { required: true }) {}
export class IntegerSortField extends withDefaults(NumberField, { initial: 0 }) {}

export class ForeignDocumentField extends DocumentIdField {
  constructor(model, options) {
    super(options);
    this.model = model;
  }
  initialize(id) {
    return this.options.idOnly ? id : () => game.collections.get(this.model.documentName).get(id) ?? null;
  }
}

/** Define `values` as properties of `target`. A function value becomes a getter. */
export function defineFieldProperties(target, values) {
  for (const [name, value] of Object.entries(values)) {
    const descriptor = typeof value === "function" ? { get: value, set() {} } : { value, writable: true };
    Object.defineProperty(target, name, { ...descriptor, configurable: true, enumerable: true });
  }
  return target;
}
