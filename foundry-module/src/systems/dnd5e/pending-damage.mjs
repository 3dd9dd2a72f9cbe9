/** @import { Attack5e } from "./attack-history.mjs" */
import { selectAttack, selectHit } from "../../core/damage-binding.mjs";
import { getTargetedActors } from "../../foundry/documents.mjs";
import { getStoredMenu } from "../../foundry/settings.mjs";
import { getCurrentTurnId, listAttacks } from "./attack-history.mjs";
import { readRollMetadata } from "./compatibility.mjs";
import { readDamageConfig, readDamageType } from "./messages.mjs";

/** The activation types of damage that is part of another action, such as Sneak Attack or a smite. */
const EXTRA_DAMAGE_ACTIVATIONS = ["", "special", "bonus", "reaction"];

/** A damage roll between `dnd5e.preRoll` and its evaluation, and the attack that it belongs to. */
export class PendingDamage {
  /** The attacks that it can be the own damage of. @type {Attack5e[]} */
  choices = [];
  /** The selected one of `choices`. @type {Attack5e | undefined} */
  attack;
  /** If it has no `attack`, the called shot that it can join as extra damage. @type {Attack5e | undefined} */
  calledShot;
  isJoined = false;
  /** The ordinary hit whose damage it adds to, for a trigger. @type {Attack5e | undefined} */
  countedHit;

  /** The hit that it follows, whether or not it joins it. @type {Attack5e | undefined} */
  #hit;
  /** @type {Attack5e[]} */
  #cardAttacks = [];
  #process;
  #activity;
  /** The configuration that the caller gave. dnd5e takes it from the card's latest attack. */
  #original;
  /** The damage types that the weapon's type replaced, by roll index. @type {Map<number, string | undefined>} */
  #replacedTypes = new Map();

  /** @param {RollProcess} process @param {Activity5e} activity @param {Actor5e} actor @param {string | undefined} originId */
  constructor(process, activity, actor, originId) {
    this.#process = process;
    this.#activity = activity;
    const { attackMode, ammunition, ability, isCritical, critical } = process;
    this.#original = {
      attackMode,
      ammunition,
      ability,
      isCritical,
      allowsCritical: critical?.allow !== false,
    };

    const attacks = listAttacks(actor);
    const targetIds = getTargetedActors().map(({ uuid }) => uuid);
    const ownAttacks = attacks.filter(({ message }) => readRollMetadata(message).activity === activity.uuid);
    const usageId = originId ?? ownAttacks.at(-1)?.usageId;
    this.#cardAttacks = ownAttacks.filter((attack) => attack.usageId === usageId);
    const { choices, selected } = selectAttack(this.#cardAttacks, targetIds);
    this.attack = selected;
    if (this.#hasCalledShot) this.choices = choices;
    if (this.attack || activity.target?.template?.type) return;

    const roll = { source: activity.uuid, targetIds, turn: getCurrentTurnId(), now: Date.now() };
    const { hit, calledShot } = selectHit(attacks, roll);
    const isPartOfAttack =
      activity.type === "damage" && EXTRA_DAMAGE_ACTIVATIONS.includes(activity.activation?.type ?? "");
    this.#hit = hit;
    this.calledShot = calledShot;
    this.isJoined = isPartOfAttack && Boolean(calledShot) && calledShot === hit;
    if (isPartOfAttack && !hit?.isCalled && getStoredMenu()?.triggers) this.countedHit = hit;
  }

  /** A card with no called shot is rolled exactly as dnd5e rolls it. */
  get #hasCalledShot() {
    return this.#cardAttacks.some(({ isCalled }) => isCalled);
  }

  /** The attack that gives this roll its targets and its critical flag, if any. */
  get boundAttack() {
    if (this.isJoined) return this.calledShot;
    return this.#hasCalledShot ? this.attack : undefined;
  }

  get isCritical() {
    const attack = this.boundAttack;
    if (attack && !this.#usesOriginalConfig) return attack.isCritical;
    return Boolean(this.#original.isCritical || attack?.isCritical);
  }

  get allowsCritical() {
    return this.#original.allowsCritical || this.isCritical;
  }

  get #usesOriginalConfig() {
    return !this.attack || this.attack === this.#cardAttacks.at(-1);
  }

  /** @returns {MessageFlags} */
  get flags() {
    const hit = this.isJoined ? this.calledShot : this.#hit;
    const extra = this.isJoined ? "joined" : this.countedHit ? "counted" : "separate";
    if (hit) return { kind: "damage", attack: hit.id, extra };
    return { kind: "damage", attack: this.attack?.id ?? null };
  }

  /** Update the roll's configuration to match the current selection. */
  configureProcess() {
    const process = this.#process;
    const attack = this.boundAttack;
    if (!this.isJoined) this.#restoreTypes();
    if (attack && this.isJoined) this.#selectWeaponType(attack);
    else if (attack)
      this.#rebuildRolls(this.#usesOriginalConfig ? this.#original : readDamageConfig(attack.message));
    process.isCritical = this.isCritical;
    // The dialog renders its buttons once, so it needs this one even if the roll is not joined yet.
    if (this.calledShot?.isCritical) process.critical = { ...process.critical, allow: true };
  }

  /** Replace the activity's own rolls, if `config` changes them. @param {DamageConfig} config */
  #rebuildRolls({ attackMode, ammunition, ability }) {
    const process = this.#process;
    const isUnchanged =
      attackMode === process.attackMode &&
      ammunition?.id === process.ammunition?.id &&
      ability === process.ability;
    if (isUnchanged) return;
    const buildRolls = () => this.#activity.getDamageConfig({ ...process, rolls: [] }).rolls;
    const addedRolls = process.rolls?.slice(buildRolls().length) ?? [];
    Object.assign(process, { attackMode, ammunition, ability });
    process.rolls = [...buildRolls(), ...addedRolls];
  }

  /** Give the weapon's damage type to each roll that has no type or offers that one. @param {Attack5e} attack */
  #selectWeaponType({ message, damageType }) {
    const type = damageType ?? readDamageType(message).type;
    for (const [index, { options }] of (this.#process.rolls ?? []).entries()) {
      if (!type || !options || (options.type && !options.types?.includes(type))) continue;
      if (!this.#replacedTypes.has(index)) this.#replacedTypes.set(index, options.type);
      options.type = type;
    }
  }

  #restoreTypes() {
    for (const [index, type] of this.#replacedTypes) {
      const options = this.#process.rolls?.[index]?.options;
      if (options) options.type = type;
    }
  }
}
