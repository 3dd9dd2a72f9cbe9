// `foundry.abstract`: the base of dnd5e's actor, item, activity and message data.
import { defineFieldProperties, SchemaField } from "./fields.mjs";

const { deepClone, mergeObject } = foundry.utils;

export class DataModel {
  static LOCALIZATION_PREFIXES = [];

  static get schema() {
    if (!Object.hasOwn(this, "_schema"))
      Object.defineProperty(this, "_schema", { value: new SchemaField(this.defineSchema()) });
    return this._schema;
  }

  static cleanData(source = {}, options = {}) {
    return this.schema.clean(source, options);
  }

  static migrateData(source) {
    return source;
  }

  constructor(data = {}, { parent = null, ...options } = {}) {
    Object.defineProperty(this, "parent", { value: parent });
    Object.defineProperty(this, "_source", { value: this._initializeSource(data, options) });
    this._initialize(options);
  }

  get schema() {
    return this.constructor.schema;
  }

  _initializeSource(data) {
    const source = data instanceof DataModel ? data.toObject() : deepClone(data);
    return this.constructor.cleanData(this.constructor.migrateData(source) ?? source);
  }

  _initialize() {
    for (const [name, field] of this.schema.entries())
      defineFieldProperties(this, { [name]: field.initialize(this._source[name], this) });
  }

  updateSource(changes) {
    mergeObject(this._source, changes);
    this._initialize();
  }

  clone(changes = {}, context = {}) {
    return new this.constructor(mergeObject(this.toObject(), changes), { parent: this.parent, ...context });
  }

  toObject(source = true) {
    return source ? deepClone(this._source) : this.schema.toObject(this);
  }

  toJSON() {
    return this.toObject();
  }
}

export class TypeDataModel extends DataModel {
  get modelProvider() {
    return game.system;
  }

  prepareBaseData() {}
  prepareDerivedData() {}
  async _preCreate() {}
  async _preUpdate() {}
  async _preDelete() {}
  _onCreate() {}
  _onUpdate() {}
  _onDelete() {}
}
