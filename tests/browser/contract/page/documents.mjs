// The fake's documents, extended for dnd5e's subclasses: `system` is a data model, and a parent prepares its
// children, as in Foundry.
const { Collection, deepClone, getProperty, setProperty } = foundry.utils;
const coreDocuments = { ...foundry.documents };

function withDataModel(Base, collection) {
  class DataModelDocument extends Base {
    static LOCALIZATION_PREFIXES = [];
    static metadata = { collection };

    static getDefaults() {
      return { ...super.getDefaults(), _stats: {} };
    }

    reset() {
      const { embedded, documentName } = this.constructor;
      this._loading = true;
      for (const [key, value] of Object.entries(this._source)) {
        if (!Object.values(embedded).includes(key)) this[key] = deepClone(value);
      }
      for (const [name, field] of Object.entries(embedded)) loadChildren(this, name, field);
      const Model = CONFIG[documentName].dataModels[this.type];
      if (Model) {
        this.system = new Model(this._source.system, { parent: this });
        this._source.system = this.system._source;
      }
      this._initialize();
      this._loading = false;
      if (!this.parent?._loading) this.prepareData();
    }

    _initialize() {}

    prepareData() {
      this.system.prepareBaseData?.();
      this.prepareBaseData();
      this.prepareEmbeddedDocuments();
      this.system.prepareDerivedData?.();
      this.prepareDerivedData();
    }

    prepareBaseData() {}
    prepareDerivedData() {}

    prepareEmbeddedDocuments() {
      for (const field of Object.values(this.constructor.embedded))
        for (const child of this[field]) child.prepareData();
    }

    getEmbeddedCollection(name) {
      const { embedded } = this.constructor;
      return this[Object.values(embedded).includes(name) ? name : embedded[name]];
    }
  }

  // Forward each life-cycle method to the data model.
  for (const methodName of [
    "_preCreate",
    "_preUpdate",
    "_preDelete",
    "_onCreate",
    "_onUpdate",
    "_onDelete",
  ]) {
    DataModelDocument.prototype[methodName] = function (...args) {
      Base.prototype[methodName].apply(this, args);
      return this.system[methodName]?.(...args);
    };
  }
  return DataModelDocument;
}

function loadChildren(parent, name, field) {
  parent[field] ??= new Collection();
  const previous = new Map(parent[field].entries());
  parent[field].clear();
  for (const source of parent._source[field]) {
    const child = previous.get(source._id);
    child?._loadSource(source);
    parent[field].set(source._id, child ?? new (getDocumentClass(name))(source, { parent }));
  }
}

export class Actor extends withDataModel(coreDocuments.Actor, "actors") {
  static getDefaultArtwork() {
    return {};
  }

  static getDefaults() {
    return { ...super.getDefaults(), prototypeToken: { texture: {} } };
  }

  _initialize() {
    this.statuses = new Set();
  }

  async getTokenImages() {
    return [this.prototypeToken.texture.src];
  }

  get itemTypes() {
    const filterByType = (type) => this.items.filter((item) => item.type === type);
    return Object.fromEntries(Object.keys(CONFIG.Item.dataModels).map((type) => [type, filterByType(type)]));
  }

  prepareEmbeddedDocuments() {
    super.prepareEmbeddedDocuments();
    this.applyActiveEffects();
  }
}

export class Item extends withDataModel(coreDocuments.Item, "items") {
  get isOwned() {
    return this.isEmbedded;
  }

  getRollData() {
    return this.system;
  }
}

export class ActiveEffect extends withDataModel(coreDocuments.ActiveEffect, "effects") {
  static applyField(model, change, field) {
    const value = field.applyChange(getProperty(model, change.key), model, change);
    setProperty(model, change.key, value);
    return value;
  }

  _initialize() {
    coreDocuments.ActiveEffect.prototype.prepareData.call(this);
  }

  /** Apply `change`. If its key names a schema field, delegate to that field. */
  apply(model, change) {
    const field = change.key.startsWith("system.") && model.system.schema.getField(change.key.slice(7));
    if (!field) return super.apply(model, change);
    return { [change.key]: this.constructor.applyField(model, change, field) };
  }
}

export class ChatMessage extends withDataModel(coreDocuments.ChatMessage, "messages") {
  getRollData() {
    return this.speakerActor?.getRollData() ?? {};
  }

  _initialize() {
    coreDocuments.ChatMessage.prototype.prepareData.call(this);
  }
}
