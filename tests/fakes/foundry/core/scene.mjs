import { Token } from "./canvas.mjs";
import { Document } from "./document.mjs";
import { mergeObject } from "./utils.mjs";

/**
 * Apply an actor delta to `base`. Its items and effects replace the base's by id; a tombstone removes one.
 */
function applyDelta(base, { _id, items = [], effects = [], ...changes }) {
  const mergeById = (inherited, overrides) =>
    [...new Map([...inherited, ...overrides].map((entry) => [entry._id, entry])).values()].filter(
      (entry) => !entry._tombstone,
    );
  const collections = { items: mergeById(base.items, items), effects: mergeById(base.effects, effects) };
  return { ...mergeObject(base, changes), ...collections };
}

export class TokenDocument extends Document {
  static documentName = "Token";

  static getDefaults() {
    return {
      name: "",
      actorId: null,
      actorLink: false,
      delta: {},
      displayName: 0,
      disposition: -1,
      hidden: false,
      texture: { src: "icons/svg/mystery-man.svg" },
      x: 0,
      y: 0,
      width: 1,
      height: 1,
      elevation: 0,
    };
  }

  get baseActor() {
    return game.actors.get(this.actorId) ?? null;
  }

  get isLinked() {
    return this.actorLink;
  }

  /** The synthetic actor of an unlinked token has the base actor's id, but its own UUID. */
  get actor() {
    if (this.actorLink || !this.baseActor) return this.baseActor;
    this._actor ??= new CONFIG.Actor.documentClass(this._buildActorSource(), { parent: this });
    return this._actor;
  }

  _buildActorSource() {
    this._actorInputs = { base: this.baseActor._source, token: this._source };
    return applyDelta(this.baseActor.toObject(), this._source.delta);
  }

  _refreshActor() {
    if (!this._actor || !this.baseActor) return;
    const { base, token } = this._actorInputs;
    if (base !== this.baseActor._source || token !== this._source)
      this._actor._loadSource(this._buildActorSource());
  }

  getEmbeddedDocument(name, id) {
    return name === "Actor" && !this.actorLink && id === this.actorId ? this.actor : undefined;
  }

  /** Null unless this page views the token's scene. */
  get object() {
    if (!this.parent?.isView) return null;
    this._object ??= new Token(this);
    return this._object;
  }

  get combatant() {
    return game.combat?.getCombatantsByToken(this)[0] ?? null;
  }

  get inCombat() {
    return Boolean(this.combatant);
  }

  getUserLevel(user) {
    return this.actor?.getUserLevel(user) ?? 3;
  }

  hasStatusEffect(statusId) {
    return this.actor?.statuses.has(statusId) ?? false;
  }

  _onDelete() {
    for (const user of game.users) user.targets.delete(this._object);
  }
}

export class Scene extends Document {
  static documentName = "Scene";
  static embedded = { Token: "tokens" };

  static getDefaults() {
    return {
      name: undefined,
      active: false,
      grid: { size: 100, distance: 5, units: "ft" },
      ownership: { default: 0 },
    };
  }

  get isView() {
    return canvas.scene === this;
  }

  async view() {
    await canvas.draw(this);
    return this;
  }
}
