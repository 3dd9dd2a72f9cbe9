import { IS_DND5E_6 } from "../core/version.mjs";
import { DND5E } from "./config.mjs";
import { mergeCallerRolls } from "./d20-tests.mjs";
import { AttackRollConfigurationDialog } from "./dialogs.mjs";
import { BasicRoll, D20Roll, DamageRoll } from "./dice.mjs";
import {
  buildRollMessageData,
  buildSpentAmmunitionUpdate,
  buildUsageMessageData,
  getAmmunition,
  getMessageField,
  MESSAGE_PATHS,
} from "./message-data.mjs";

const { mergeObject, setProperty } = foundry.utils;

export class DamageData {
  constructor(data = {}) {
    const defaults = { number: null, denomination: null, bonus: "", custom: { enabled: false, formula: "" } };
    Object.assign(this, defaults, data, { types: new Set(data.types) });
  }

  get formula() {
    if (this.custom.enabled) return this.custom.formula;
    return [this.number && this.denomination && `${this.number}d${this.denomination}`, this.bonus].filterJoin(
      " + ",
    );
  }
}

export class UtilityActivity {
  damageFlavor = "Damage Roll";
  damageRollType = "damage";

  constructor(data, item) {
    Object.assign(this, { name: data.type.capitalize() }, data, { item });
  }

  get id() {
    return this._id;
  }

  get uuid() {
    return `${this.item.uuid}.Activity.${this.id}`;
  }

  get actor() {
    return this.item.actor;
  }

  get isSpell() {
    return this.item.type === "spell";
  }

  get ability() {
    return this.isSpell ? this.actor.system.attributes.spellcasting : null;
  }

  /** The chat card's buttons by action, as `[label, handler]`. */
  get chatActions() {
    return {};
  }

  getRollData() {
    return { ...this.actor.getRollData(), mod: this.actor.system.abilities[this.ability]?.mod ?? 0 };
  }

  getActionType() {
    return this.type;
  }

  /** Use the activity. Hooks receive the activity of a cloned item. The subsequent roll is not awaited. */
  async use(usage = {}, dialog = {}, message = {}) {
    if (!this.item.isOwner) {
      ui.notifications.error("You do not have permission to use this item.");
      return undefined;
    }
    const activity = this.item.clone({}, { keepId: true }).system.activities.get(this.id);
    const usageConfig = { ...usage };
    const messageConfig = mergeObject({ create: true, data: buildUsageMessageData(activity) }, message);
    if (
      !Hooks.call(
        "dnd5e.preUseActivity",
        activity,
        usageConfig,
        { configure: true, ...dialog },
        messageConfig,
      )
    ) {
      return undefined;
    }
    if (usageConfig.consume !== false) await this.#consumeItem(messageConfig.data);
    Hooks.callAll("dnd5e.preCreateUsageMessage", activity, messageConfig);
    const data = ChatMessage[ChatMessage.applyMode ? "applyMode" : "applyRollMode"](
      messageConfig.data,
      messageConfig.rollMode ?? BasicRoll.getMessageMode(),
    );
    const card = messageConfig.create === false ? data : await ChatMessage.create(data);
    Hooks.callAll("dnd5e.postCreateUsageMessage", activity, card);
    const results = { effects: [], templates: [], message: card };
    if (
      Hooks.call("dnd5e.postUseActivity", activity, usageConfig, results) &&
      usageConfig.subsequentActions !== false
    ) {
      activity._triggerSubsequentActions(
        { event: usageConfig.event },
        {},
        { data: { [MESSAGE_PATHS.origin]: card?.id } },
      );
    }
    return results;
  }

  /**
   * Consume one item. The last one is deleted before its card is created, so `messageData` stores its data.
   */
  async #consumeItem(messageData) {
    const { item } = this;
    if (!item.system.uses?.autoDestroy) return;
    if (item.system.quantity > 1) await item.update({ "system.quantity": item.system.quantity - 1 });
    else {
      setProperty(messageData, "system.deltas.deleted", [item.toObject()]);
      await item.delete();
    }
  }

  _triggerSubsequentActions() {}

  _buildDamageRolls() {
    return [];
  }

  _buildDamageRoll(damage) {
    const properties = [...this.item.system.properties].filter((id) => DND5E.itemProperties[id]?.isPhysical);
    const options = { type: damage.types.first(), types: [...damage.types], properties };
    return { parts: [damage.formula], data: this.getRollData(), options };
  }

  /**
   * Save `choices` on the item. dnd5e awaits this write between creating the roll message and calling its
   * hook.
   */
  async _saveLastChoices(choices) {
    if (this.item.isOwner && this.actor.items.has(this.item.id))
      await this.item.setFlag("dnd5e", `last.${this.id}`, choices);
  }

  getDamageConfig(config = {}) {
    const rolls = [...this._buildDamageRolls(config), ...(config.rolls ?? [])];
    // dnd5e 6.1 collects these rules from the attacker's effects. The fake reads them from a flag.
    const applicationOptions = IS_DND5E_6 ? this.actor.flags.fake?.damageRules : undefined;
    return { ...config, rolls, applicationOptions };
  }

  async rollDamage(config = {}, dialog = {}, message = {}) {
    const rollConfig = {
      critical: this.type === "heal" ? { allow: false } : {},
      ...this.getDamageConfig(config),
      hookNames: [...(config.hookNames ?? []), "damage"],
      subject: this,
    };
    const window = { title: this.damageFlavor, subtitle: this.item.name };
    const data = buildRollMessageData(this, this.damageRollType, this.damageFlavor);
    if (rollConfig.applicationOptions)
      setProperty(data, "system.applicationOptions", rollConfig.applicationOptions);
    const dialogConfig = mergeObject({ options: { window } }, dialog);
    const rolls = await DamageRoll.build(
      rollConfig,
      dialogConfig,
      mergeObject({ create: true, data }, message),
    );
    if (!rolls.length) return undefined;
    await this._saveLastChoices({ damageType: { ...rolls.map((roll) => roll.options.type) } });
    for (const hook of ["dnd5e.rollDamage", "dnd5e.rollDamageV2"])
      Hooks.callAll(hook, rolls, { subject: this });
    return rolls;
  }
}

export class HealActivity extends UtilityActivity {
  damageFlavor = "Healing Roll";
  damageRollType = "healing";

  constructor(data, item) {
    super({ ...data, healing: new DamageData(data.healing) }, item);
  }

  get chatActions() {
    return { rollHealing: ["Healing", (event) => this.rollDamage({ event })] };
  }

  _triggerSubsequentActions(...args) {
    this.rollDamage(...args);
  }

  _buildDamageRolls() {
    return [this._buildDamageRoll(this.healing)];
  }
}

/** Damage with no attack or save, such as Sneak Attack. It never inherits an attack's critical hit. */
export class DamageActivity extends UtilityActivity {
  constructor(data, item) {
    super(
      mergeObject({ activation: { type: "action" }, damage: { critical: { allow: false } } }, data),
      item,
    );
    this.damage.parts = this.damage.parts.map((part) => new DamageData(part));
  }

  get chatActions() {
    return { rollDamage: ["Damage", (event) => this.rollDamage({ event })] };
  }

  _triggerSubsequentActions(...args) {
    this.rollDamage(...args);
  }

  _buildDamageRolls() {
    return this.damage.parts.map((part) => this._buildDamageRoll(part));
  }

  getDamageConfig(config = {}) {
    return { ...super.getDamageConfig(config), critical: { ...this.damage.critical, ...config.critical } };
  }
}

export class AttackActivity extends UtilityActivity {
  constructor(data, item) {
    const attack = { ability: "", bonus: "", flat: false, critical: { threshold: null }, type: {} };
    super(
      mergeObject({ attack, damage: { critical: { bonus: "" }, includeBase: true, parts: [] } }, data),
      item,
    );
    this.attack.type.value ||= "melee";
    this.attack.type.classification ||= this.isSpell ? "spell" : "weapon";
    this.damage.parts = this.damage.parts.map((part) => new DamageData(part));
    const base = item.system.damage?.base;
    if (this.damage.includeBase && base?.formula)
      this.damage.parts.unshift(new DamageData({ ...base, base: true }));
  }

  get ability() {
    const { ability, type } = this.attack;
    const { abilities, attributes } = this.actor.system;
    if (ability === "none") return null;
    if (ability in abilities) return ability;
    if (ability === "spellcasting" || type.classification === "spell") return attributes.spellcasting;
    const usesFinesse = this.item.system.properties.has("fin") && abilities.dex.mod > abilities.str.mod;
    return usesFinesse || type.value === "ranged" ? "dex" : "str";
  }

  get criticalThreshold() {
    return this.attack.critical.threshold ?? 20;
  }

  get actionType() {
    const { value, classification } = this.attack.type;
    return `${value === "ranged" ? "r" : "m"}${classification === "spell" ? "s" : "w"}ak`;
  }

  getActionType(attackMode) {
    return this.actionType === "mwak" && /^(thrown|ranged)/.test(attackMode) ? "rwak" : this.actionType;
  }

  get chatActions() {
    return {
      rollAttack: ["Attack", (event) => this.rollAttack({ event })],
      rollDamage: [
        "Damage",
        (event, card) => this.#rollDamageFor(card.getAssociatedRolls("attack").pop(), event),
      ],
    };
  }

  /** Roll damage with the mode, ammunition and critical state of the message `attack`, with no link to it. */
  #rollDamageFor(attack, event) {
    const isCritical = attack?.rolls[0].isCritical;
    const config = {
      event,
      isCritical,
      attackMode: getMessageField(attack, "mode"),
      ammunition: getAmmunition(attack),
    };
    return this.rollDamage(config, isCritical ? { options: { defaultButton: "critical" } } : {});
  }

  _triggerSubsequentActions(...args) {
    this.rollAttack(...args);
  }

  getAttackData({ attackMode } = {}) {
    const data = this.getRollData();
    if (this.attack.flat) return BasicRoll.constructParts({ toHit: this.attack.bonus }, data);
    const values = {
      mod: this.ability ? data.mod : null,
      prof: data.prof,
      bonus: this.attack.bonus,
      weaponMagic: this.item.system.magicalBonus,
      actorBonus: data.bonuses[this.getActionType(attackMode)].attack,
    };
    const { parts } = BasicRoll.constructParts(values, data);
    this.actor.addRollExhaustion(parts, data);
    return { parts, data };
  }

  #buildAttackConfig(process, roll, formData) {
    const attackMode = formData?.get("attackMode") ?? process.attackMode;
    const { parts, data } = this.getAttackData({ attackMode });
    Object.assign(roll, { parts: [...roll.parts, ...parts], data: { ...data, ...roll.data } });
    roll.options.attackMode = attackMode;
  }

  async rollAttack(config = {}, dialog = {}, message = {}) {
    // Targets are read before the dialog opens.
    const targets = dnd5e.utils.getTargetDescriptors();
    const messageConfig = mergeObject(
      { create: true, data: buildRollMessageData(this, "attack", "Attack Roll") },
      message,
    );
    const modes = this.item.system.attackModes ?? [];
    const requestedMode = config.attackMode ?? this.item.getFlag("dnd5e", `last.${this.id}.attackMode`);
    const attackMode = (modes.find(({ value }) => value === requestedMode) ?? modes[0])?.value;
    const rollConfig = {
      elvenAccuracy: this.actor.getFlag("dnd5e", "elvenAccuracy") && !["str", "con"].includes(this.ability),
      halflingLucky: this.actor.getFlag("dnd5e", "halflingLucky"),
      target: targets.length === 1 ? targets[0].ac : undefined,
      ...config,
      attackMode,
      hookNames: [...(config.hookNames ?? []), "attack", "d20Test"],
      rolls: mergeCallerRolls(
        { options: { attackMode, criticalSuccess: this.criticalThreshold } },
        config.rolls,
      ),
      subject: this,
    };
    const window = { title: "Attack Roll", subtitle: this.item.name };
    const options = { attackModeOptions: modes, buildConfig: this.#buildAttackConfig.bind(this), window };
    const dialogConfig = mergeObject({ applicationClass: AttackRollConfigurationDialog, options }, dialog);

    const rolls = await D20Roll.buildConfigure(rollConfig, dialogConfig, messageConfig);
    if (!rolls.length) return null;
    await D20Roll.buildEvaluate(rolls, rollConfig);
    const chosenMode = rolls[0].options.attackMode;
    if (chosenMode) setProperty(messageConfig.data, MESSAGE_PATHS.mode, chosenMode);
    const ammunition = this.#findAmmunition();
    if (ammunition) setProperty(messageConfig.data, MESSAGE_PATHS.ammunition, ammunition.id);
    await D20Roll.buildPost(rolls, rollConfig, messageConfig);
    if (chosenMode) await this._saveLastChoices({ attackMode: chosenMode });
    for (const hook of ["dnd5e.rollAttack", "dnd5e.rollAttackV2"])
      Hooks.callAll(hook, rolls, { subject: this, ammoUpdate: null });
    if (ammunition) await this.#consumeAmmunition(ammunition, messageConfig.document);
    Hooks.callAll("dnd5e.postRollAttack", rolls, { subject: this });
    return rolls;
  }

  /** Return the actor's first ammunition. dnd5e's dialog also offers the others. */
  #findAmmunition() {
    if (!this.item.system.properties.has("amm")) return undefined;
    return this.actor.items.find(({ system }) => system.type?.value === "ammo" && system.quantity > 0);
  }

  async #consumeAmmunition(ammunition, attack) {
    const { quantity, uses } = ammunition.system;
    if (quantity > 1 || !uses?.autoDestroy) return ammunition.update({ "system.quantity": quantity - 1 });
    await attack?.update(buildSpentAmmunitionUpdate(ammunition.toObject()));
    return ammunition.delete();
  }

  #buildBaseDamageRoll(base, attackMode) {
    const { damage, magicalBonus, properties } = this.item.system;
    const versatile = {
      ...damage.versatile,
      number: damage.versatile.number || base.number,
      denomination: damage.versatile.denomination || Math.min(base.denomination + 2, 12),
      types: base.types,
    };
    const roll = this._buildDamageRoll(
      properties.has("ver") && attackMode === "twoHanded" ? new DamageData(versatile) : base,
    );
    const [formula] = roll.parts;
    const addsModifier =
      (attackMode !== "offhand" || roll.data.mod < 0) && !new Roll(formula).isDeterministic;
    if (addsModifier && !formula.includes("@mod")) roll.parts.push("@mod");
    if (magicalBonus) roll.parts.push(String(magicalBonus));
    return { ...roll, base: true };
  }

  _buildDamageRolls({ attackMode, ammunition }) {
    const parts = this.damage.parts.filter((part) => part.formula);
    const rolls = parts.map((part) =>
      part.base ? this.#buildBaseDamageRoll(part, attackMode) : this._buildDamageRoll(part),
    );
    const ammunitionDamage = new DamageData(ammunition?.system.damage?.base);
    if (ammunitionDamage.formula) rolls.splice(1, 0, this._buildDamageRoll(ammunitionDamage));
    if (!rolls.length) return rolls;
    const actionType = this.getActionType(attackMode);
    const bonus = this.actor.system.bonuses[actionType].damage;
    if (bonus) rolls[0].parts.push(bonus);
    const bonusDice = actionType === "mwak" ? this.actor.getFlag("dnd5e", "meleeCriticalDamageDice") : 0;
    rolls[0].options.critical = { bonusDice, bonusDamage: this.damage.critical.bonus };
    return rolls;
  }
}
