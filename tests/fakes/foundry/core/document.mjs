import { Collection } from "./collection.mjs";
import { CONST } from "./constants.mjs";
import { createDocuments, deleteDocuments, getDocumentClass, updateDocuments } from "./database.mjs";
import { deepClone, diffObject, expandObject, getProperty, mergeObject } from "./utils.mjs";

const LEVELS = CONST.DOCUMENT_OWNERSHIP_LEVELS;

/** Base document. The constructor prepares the data, so subclass instance fields would overwrite it. */
export class Document {
  static documentName;
  /** Maps each embedded document name to the field that holds its collection. */
  static embedded = {};

  /** Return the fields and their initial values. `cleanData` drops other top-level keys, as a schema does. */
  static getDefaults() {
    return {};
  }

  static get implementation() {
    return getDocumentClass(this.documentName);
  }

  constructor(data = {}, { parent = null } = {}) {
    Object.defineProperty(this, "parent", { value: parent });
    this._loadSource(data);
  }

  static #buildDefaultSource(cls) {
    const emptyCollections = Object.values(cls.embedded).map((field) => [field, []]);
    return { _id: null, flags: {}, ...Object.fromEntries(emptyCollections), ...cls.getDefaults() };
  }

  /** Cast and validate `data`, which is a complete or partial source. */
  static cleanData(data) {
    const defaultSource = Document.#buildDefaultSource(this);
    const isSchemaEntry = ([key, value]) => value !== undefined && key.replace(/^[-=]=/, "") in defaultSource;
    if (data._id && !/^[a-zA-Z0-9]{16}$/.test(data._id))
      this._throwValidationError("_id: must be a valid 16-character alphanumeric ID");
    if ("name" in defaultSource && "name" in data && defaultSource.name === undefined && !data.name)
      this._throwValidationError("name: may not be blank");
    return Object.fromEntries(Object.entries(data).filter(isSchemaEntry));
  }

  static _throwValidationError(message) {
    throw new Error(`${this.documentName} validation errors: ${message}`);
  }

  _loadSource(data) {
    const definedEntries = Object.entries(deepClone(data)).filter(([, value]) => value !== undefined);
    this._source = this.constructor.cleanData(
      mergeObject(Document.#buildDefaultSource(this.constructor), Object.fromEntries(definedEntries)),
    );
    this.reset();
  }

  reset() {
    const { embedded } = this.constructor;
    for (const [key, value] of Object.entries(this._source)) {
      if (!Object.values(embedded).includes(key)) this[key] = deepClone(value);
    }
    for (const [name, field] of Object.entries(embedded)) this.#loadEmbedded(name, field);
    this.prepareData();
  }

  /** Load the collection `field`. Existing children are updated in place, because callers hold references. */
  #loadEmbedded(name, field) {
    this[field] ??= new Collection();
    const previous = new Map(this[field].entries());
    this[field].clear();
    for (const source of this._source[field]) {
      const child = previous.get(source._id);
      child?._loadSource(source);
      this[field].set(source._id, child ?? new (getDocumentClass(name))(source, { parent: this }));
    }
  }

  prepareData() {}

  get id() {
    return this._id;
  }

  get documentName() {
    return this.constructor.documentName;
  }

  get uuid() {
    return [this.parent?.uuid, this.documentName, this.id].filterJoin(".");
  }

  get isEmbedded() {
    return Boolean(this.parent);
  }

  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }

  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  getUserLevel(user = game.user) {
    if (this.ownership) return this.ownership[user.id] ?? this.ownership.default;
    return this.parent?.getUserLevel(user) ?? LEVELS.NONE;
  }

  testUserPermission(user, permission, { exact = false } = {}) {
    const level = user.isGM ? LEVELS.OWNER : this.getUserLevel(user);
    const requiredLevel = LEVELS[permission] ?? permission;
    return exact ? level === requiredLevel : level >= requiredLevel;
  }

  toObject() {
    const children = Object.values(this.constructor.embedded).map((field) => [field, this[field].toJSON()]);
    return { ...deepClone(this._source), ...Object.fromEntries(children) };
  }

  toJSON() {
    return this.toObject();
  }

  clone(changes = {}, { keepId = false } = {}) {
    const data = mergeObject(this.toObject(), changes, { performDeletions: true });
    return new this.constructor({ ...data, _id: keepId ? this.id : null }, { parent: this.parent });
  }

  updateSource(changes = {}) {
    const diff = diffObject(this._source, expandObject(changes), { deletionKeys: true });
    this._loadSource(mergeObject(this.toObject(), diff, { performDeletions: true }));
    return diff;
  }

  static #validateScope(scope) {
    if (!["core", "world", game.system.id].includes(scope) && !game.modules.get(scope)?.active) {
      throw new Error(`Flag scope "${scope}" is not valid or not currently active`);
    }
  }

  getFlag(scope, key) {
    Document.#validateScope(scope);
    return getProperty(this.flags[scope], key);
  }

  async setFlag(scope, key, value) {
    Document.#validateScope(scope);
    return this.update({ flags: { [scope]: { [key]: value } } });
  }

  async unsetFlag(scope, key) {
    Document.#validateScope(scope);
    if (globalThis._del) return this.update({ [`flags.${scope}.${key}`]: _del });
    return this.update({ [`flags.${scope}.${key.replace(/[^.]+$/, "-=$&")}`]: null });
  }

  static createDocuments(data = [], operation = {}) {
    return createDocuments(this.implementation, data, operation);
  }

  static updateDocuments(updates = [], operation = {}) {
    return updateDocuments(this.implementation, updates, operation);
  }

  static deleteDocuments(ids = [], operation = {}) {
    return deleteDocuments(this.implementation, ids, operation);
  }

  static async create(data, operation) {
    const created = await this.createDocuments([data].flat(), operation);
    return Array.isArray(data) ? created : created[0];
  }

  /** Update the document. Resolve to undefined if nothing changed or a hook cancelled the update. */
  async update(data = {}, operation = {}) {
    const updates = [{ ...data, _id: this.id }];
    return (await this.constructor.updateDocuments(updates, { ...operation, parent: this.parent }))[0];
  }

  async delete(operation = {}) {
    return (await this.constructor.deleteDocuments([this.id], { ...operation, parent: this.parent }))[0];
  }

  getEmbeddedCollection(name) {
    return this[this.constructor.embedded[name]];
  }

  getEmbeddedDocument(name, id) {
    return this.getEmbeddedCollection(name)?.get(id);
  }

  createEmbeddedDocuments(name, data, operation) {
    return getDocumentClass(name).createDocuments(data, { ...operation, parent: this });
  }

  updateEmbeddedDocuments(name, updates, operation) {
    return getDocumentClass(name).updateDocuments(updates, { ...operation, parent: this });
  }

  deleteEmbeddedDocuments(name, ids, operation) {
    return getDocumentClass(name).deleteDocuments(ids, { ...operation, parent: this });
  }

  static _preOperation() {}
  async _preCreate() {}
  async _preUpdate() {}
  async _preDelete() {}
  _onCreate() {}
  _onUpdate() {}
  _onDelete() {}
}
