import { BLOODIED_ID, EXHAUSTION_ID, logWriteFailure } from "./active-effect.mjs";
import { buildDefaultSystem, cleanSystem, prepareBase, prepareDerived } from "./actor-data.mjs";
import { DND5E } from "./config.mjs";
import { rollAbility, rollSkill } from "./d20-tests.mjs";
import { applyDamage, calculateDamage } from "./damage.mjs";
import { performRest } from "./rest.mjs";

const { setProperty } = foundry.utils;

/** `get` returns undefined for an unknown identifier, and an empty Set if only `type` does not match. */
class IdentifiedItems extends Map {
  get(identifier, { type } = {}) {
    const items = super.get(identifier);
    return items && new Set(items.filter((item) => !type || item.type === type));
  }
}

export class Actor5e extends Actor {
  static getDefaults() {
    return { ...super.getDefaults(), system: buildDefaultSystem() };
  }

  static cleanData(data) {
    cleanSystem(data.system);
    return super.cleanData(data);
  }

  prepareBaseData() {
    prepareBase(this);
    Object.defineProperty(this.system, "_source", { value: this._source.system, configurable: true });
    this.identifiedItems = new IdentifiedItems(Map.groupBy(this.items, (item) => item.identifier));
  }

  prepareDerivedData() {
    prepareDerived(this);
  }

  get itemTypes() {
    const types = ["weapon", "equipment", "consumable", "spell", "feat"];
    return Object.fromEntries(types.map((type) => [type, this.items.filter((item) => item.type === type)]));
  }

  get coverBonus() {
    if (this.statuses.has("coverThreeQuarters")) return 5;
    return this.statuses.has("coverHalf") ? 2 : 0;
  }

  get modernExhaustion() {
    const applies =
      dnd5e.settings.rulesVersion === "modern" && !this.system.traits.ci.value.has("exhaustion");
    return applies ? this.system.attributes.exhaustion : 0;
  }

  hasConditionEffect(key) {
    return DND5E.conditionEffects[key].some((cause) => {
      const [status, level] = cause.split("-");
      if (this.system.traits.ci.value.has(status)) return false;
      if (!level) return this.statuses.has(status);
      return dnd5e.settings.rulesVersion === "legacy" && this.system.attributes.exhaustion >= level;
    });
  }

  getRollData() {
    return { ...this.system, prof: this.system.attributes.prof, name: this.name };
  }

  addRollExhaustion(parts, data) {
    if (!this.modernExhaustion) return;
    parts.push("@exhaustion");
    data.exhaustion = -2 * this.modernExhaustion;
  }

  calculateDamage(damages, options = {}) {
    return calculateDamage(this, damages, options);
  }

  /** Apply `damages`. Resolve to the actor even if a hook cancelled the update. */
  async applyDamage(damages, options = {}) {
    await applyDamage(this, damages, options);
    return this;
  }

  /** Apply an edit of the token's HP bar. */
  modifyTokenAttribute(attribute, value, isDelta = false) {
    if (attribute !== "attributes.hp") throw new Error("The fake's token bar supports only attributes.hp");
    const { hp } = this.system.attributes;
    return this.applyDamage(isDelta ? -value : hp.value + hp.temp - value, { isDelta });
  }

  rollSavingThrow(config = {}, dialog = {}, message = {}) {
    return rollAbility(this, "save", config, dialog, message);
  }

  rollAbilityCheck(config = {}, dialog = {}, message = {}) {
    return rollAbility(this, "check", config, dialog, message);
  }

  rollSkill(config = {}, dialog = {}, message = {}) {
    return rollSkill(this, config, dialog, message);
  }

  shortRest(config) {
    return performRest(this, { ...config, type: "short" });
  }

  longRest(config) {
    return performRest(this, { ...config, type: "long" });
  }

  async _preUpdate(changes, options) {
    const { hp } = this.system.attributes;
    if (hp.value <= 0 && changes.system?.attributes?.hp?.value > 0) {
      changes.system.attributes.death = { success: 0, failure: 0 };
    }
    setProperty(options, "dnd5e.hp", { ...hp });
  }

  _onUpdate(changes, options, userId) {
    const { hp, exhaustion } = changes.system?.attributes ?? {};
    if (hp) this._onUpdateHP(changes, options, userId);
    if (Number.isFinite(exhaustion) && userId === game.userId)
      logWriteFailure(this._syncExhaustion(exhaustion));
  }

  /**
   * Call the damage or healing hook. On the updating user's pages it runs after `updateBloodied`, so it can
   * fire after the update has resolved.
   */
  _onUpdateHP(changes, options, userId) {
    const callHpHook = () => {
      const currentHp = this.system.attributes.hp;
      const [hp, temp] = ["value", "temp"].map((key) => currentHp[key] - options.dnd5e.hp[key]);
      const total = hp + temp;
      if (!total || options.isRest || options.isAdvancement) return;
      Hooks.callAll(
        total > 0 ? "dnd5e.healActor" : "dnd5e.damageActor",
        this,
        { hp, temp, total },
        changes,
        userId,
      );
    };
    if (userId === game.userId) logWriteFailure(this.updateBloodied().then(callHpHook));
    else callHpHook();
  }

  async updateBloodied() {
    const { value, effectiveMax } = this.system.attributes.hp;
    if (!effectiveMax || game.settings.get("dnd5e", "bloodied") === "none") return;
    const effect = this.effects.get(BLOODIED_ID);
    if (value > effectiveMax / 2) await effect?.delete();
    else if (!effect) {
      const img = "systems/dnd5e/icons/svg/statuses/bloodied.svg";
      const data = { _id: BLOODIED_ID, name: "Bloodied", img, statuses: ["bloodied"], showIcon: 2 };
      await ActiveEffect.create(data, { parent: this, keepId: true });
    }
  }

  async _syncExhaustion(level) {
    const existing = this.effects.get(EXHAUSTION_ID);
    const changes = { "flags.dnd5e.exhaustionLevel": level };
    if (level < 1) return existing?.delete();
    if (existing) return existing.update(changes);
    const effect = await ActiveEffect.fromStatusEffect("exhaustion");
    effect.updateSource(changes);
    return ActiveEffect.create(effect, { parent: this, keepId: true });
  }
}
