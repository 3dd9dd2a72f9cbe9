import { DialogV2 } from "./dialog.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { objectsEqual, randomID } from "./utils.mjs";

const compareByInitiative = (a, b) =>
  (b.initiative ?? -Infinity) - (a.initiative ?? -Infinity) || (a._id > b._id ? 1 : -1);

export class Combatant extends Document {
  static documentName = "Combatant";

  static getDefaults() {
    return {
      name: "",
      actorId: null,
      tokenId: null,
      sceneId: null,
      initiative: null,
      hidden: false,
      defeated: false,
    };
  }

  /** Set `options.combatTurn` to keep the current combatant when others are added, removed or reordered. */
  static _preOperation(action, entries, options, combat) {
    if (!combat.combatant) return;
    const sourcesById = new Map(combat.combatants.map((combatant) => [combatant.id, combatant.toObject()]));
    for (const entry of entries) {
      entry._id ??= randomID();
      if (action === "delete") sourcesById.delete(entry._id);
      else sourcesById.set(entry._id, { ...sourcesById.get(entry._id), ...entry });
    }
    const turn = [...sourcesById.values()]
      .sort(compareByInitiative)
      .findIndex(({ _id }) => _id === combat.combatant.id);
    options.combatTurn = turn < 0 ? Math.max(0, Math.min(combat.turn, sourcesById.size - 1)) : turn;
  }

  prepareData() {
    this.name ||= this.token?.name ?? "";
  }

  get combat() {
    return this.parent;
  }

  get token() {
    return game.scenes.get(this.sceneId)?.tokens.get(this.tokenId) ?? null;
  }

  get actor() {
    return this.token?.actor ?? game.actors.get(this.actorId) ?? null;
  }

  get visible() {
    return !this.hidden || this.isOwner;
  }

  get isDefeated() {
    return this.defeated || Boolean(this.actor?.statuses.has("dead"));
  }

  getUserLevel(user) {
    return this.actor?.getUserLevel(user) ?? 0;
  }

  _onCreate() {
    this.parent._updateTurnState();
  }

  _onUpdate() {
    this.parent._updateTurnState();
  }

  _onDelete() {
    this.parent._updateTurnState();
  }
}

export class Combat extends Document {
  static documentName = "Combat";
  static embedded = { Combatant: "combatants" };

  static getDefaults() {
    return { scene: null, active: false, round: 0, turn: null };
  }

  prepareData() {
    this.scene = game.scenes.get(this._source.scene) ?? null;
    this.turns = this.combatants.contents.sort(compareByInitiative);
    this.current ??= this._getCurrentState();
    this.previous ??= { round: null, turn: null, combatantId: null, tokenId: null };
  }

  get combatant() {
    return this.turns[this.turn];
  }

  get started() {
    return this.round > 0;
  }

  get isActive() {
    return this.active && (!this.scene || this.scene.isView);
  }

  getCombatantsByActor(actor) {
    if (actor.isToken) return this.getCombatantsByToken(actor.token);
    return this.combatants.filter(({ actorId }) => actorId === (actor.id ?? actor));
  }

  getCombatantsByToken(token) {
    return this.combatants.filter(({ tokenId }) => tokenId === (token.id ?? token));
  }

  _getCurrentState() {
    const { round, turn, combatant } = this;
    return { round, turn, combatantId: combatant?.id ?? null, tokenId: combatant?.tokenId ?? null };
  }

  /** Return the world time between two rounds. The delta from round 0 to round 1 is zero. */
  getTimeDelta(fromRound, _fromTurn, toRound) {
    return (Math.max(toRound, 1) - Math.max(fromRound, 1)) * CONFIG.time.roundTime;
  }

  async #advanceTo(hook, round, turn, direction) {
    const changes = { round, turn };
    const options = {
      direction,
      worldTime: { delta: this.getTimeDelta(this.round, this.turn, round, turn) },
    };
    Hooks.callAll(hook, this, changes, options);
    await this.update(changes, options);
    return this;
  }

  async startCombat() {
    const changes = { round: 1, turn: 0 };
    Hooks.callAll("combatStart", this, changes);
    await this.update(changes);
    return this;
  }

  nextRound() {
    return this.#advanceTo("combatRound", this.round + 1, 0, 1);
  }

  async previousRound() {
    if (!this.started) return this;
    return this.#advanceTo("combatRound", this.round - 1, this.round > 1 ? this.turns.length - 1 : null, -1);
  }

  nextTurn() {
    if (!this.started || this.turn + 1 >= this.turns.length) return this.nextRound();
    return this.#advanceTo("combatTurn", this.round, this.turn + 1, 1);
  }

  previousTurn() {
    return this.turn > 0
      ? this.#advanceTo("combatTurn", this.round, this.turn - 1, -1)
      : this.previousRound();
  }

  async endCombat() {
    const dialogConfig = { window: { title: "End Encounter?" }, content: "<p>Empty the turn tracker?</p>" };
    if (await DialogV2.confirm(dialogConfig)) await this.delete();
    return this;
  }

  _onUpdate(_changes, options) {
    this._updateTurnState(options);
  }

  _updateTurnState({ turnEvents = true } = {}) {
    const current = this._getCurrentState();
    if (objectsEqual(current, this.current)) return;
    const previous = this.current;
    Object.assign(this, { previous, current });
    const hasTurnChanged = previous.round !== current.round || previous.combatantId !== current.combatantId;
    if (hasTurnChanged && turnEvents && this.started)
      Hooks.callAll("combatTurnChange", this, previous, current);
  }
}
