import { Document } from "./document.mjs";
import { expandObject, mergeObject } from "./utils.mjs";

export class Item extends Document {
  static documentName = "Item";
  static embedded = { ActiveEffect: "effects" };

  static getDefaults() {
    return { name: undefined, type: "base", img: "icons/svg/item-bag.svg", system: {}, sort: 0 };
  }

  get actor() {
    return this.parent;
  }
}

export class Actor extends Document {
  static documentName = "Actor";
  static embedded = { Item: "items", ActiveEffect: "effects" };

  static getDefaults() {
    const img = "icons/svg/mystery-man.svg";
    return { name: undefined, type: "base", img, system: {}, prototypeToken: {}, ownership: { default: 0 } };
  }

  prepareData() {
    this.prepareBaseData();
    this.applyActiveEffects();
    this.prepareDerivedData();
  }

  prepareBaseData() {}
  prepareDerivedData() {}

  applyActiveEffects() {
    const effects = this.appliedEffects;
    this.statuses = new Set(effects.flatMap((effect) => [...effect.statuses]));
    const changes = effects
      .flatMap((effect) =>
        effect.changes.map((change) => ({
          ...change,
          effect,
          priority: change.priority ?? change.mode * 10,
        })),
      )
      .filter(({ key }) => key)
      .sort((a, b) => a.priority - b.priority);
    this.overrides = expandObject(
      Object.assign({}, ...changes.map((change) => change.effect.apply(this, change))),
    );
  }

  *allApplicableEffects() {
    yield* this.effects;
    for (const item of this.items) yield* item.effects.filter((effect) => effect.transfer);
  }

  get appliedEffects() {
    return [...this.allApplicableEffects()].filter((effect) => effect.active);
  }

  get temporaryEffects() {
    return this.appliedEffects.filter((effect) => effect.isTemporary);
  }

  get isToken() {
    return Boolean(this.parent);
  }

  get token() {
    return this.parent;
  }

  get inCombat() {
    return Boolean(game.combat?.getCombatantsByActor(this).length);
  }

  getRollData() {
    return this.system;
  }

  getDependentTokens({ scenes = game.scenes.contents, linked = false } = {}) {
    if (this.isToken) return [scenes].flat().includes(this.token.parent) ? [this.token] : [];
    const belongsToActor = (token) => token.actorId === this.id && (token.actorLink || !linked);
    return [scenes].flat().flatMap((scene) => scene.tokens.filter(belongsToActor));
  }

  /** Return the actor's tokens on the scene that this page views. */
  getActiveTokens(linked = false, asDocuments = false) {
    const tokens = this.getDependentTokens({ scenes: canvas.scene ?? [], linked });
    return asDocuments ? tokens : tokens.map((token) => token.object);
  }

  async getTokenDocument(data = {}, options = {}) {
    const source = mergeObject(
      { name: this.name, ...this.toObject().prototypeToken, actorId: this.id },
      data,
    );
    return new CONFIG.Token.documentClass(source, options);
  }

  /**
   * Toggle a status effect. A status with a fixed `_id` matches only that effect, not others with the status.
   */
  async toggleStatusEffect(statusId, { active, overlay = false } = {}) {
    const effect = await CONFIG.ActiveEffect.documentClass.fromStatusEffect(statusId);
    const matches = this.effects.filter((other) =>
      effect.id ? other.id === effect.id : other.statuses.size === 1 && other.statuses.has(statusId),
    );
    if (matches.length) {
      if (!active)
        await this.deleteEmbeddedDocuments(
          "ActiveEffect",
          matches.map(({ id }) => id),
        );
      return Boolean(active);
    }
    if (active === false) return undefined;
    if (overlay) effect.updateSource({ "flags.core.overlay": true });
    return effect.constructor.create(effect, { parent: this, keepId: true });
  }
}
