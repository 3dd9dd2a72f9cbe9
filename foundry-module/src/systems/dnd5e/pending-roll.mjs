/** @import { Penalty, RollContext } from "../../core/modifiers.mjs" */
import { findPenalties } from "../../core/modifiers.mjs";
import { getActiveEffectFlags, getDocumentActor, getTargetedTokens } from "../../foundry/documents.mjs";
import { getStoredMenu } from "../../foundry/settings.mjs";
import { AimSelection } from "../../services/aim-selection.mjs";
import { isHeldWeapon } from "./sheets.mjs";

/** Keyed by dnd5e's hook name in lower case. @type {Record<string, RollContext["kind"]>} */
const ROLL_KINDS = { attack: "attack", damage: "damage", savingthrow: "save", abilitycheck: "check" };

/** A roll between `dnd5e.preRoll` and its evaluation: the user's selections, and the penalties that apply. */
export class PendingRoll extends AimSelection {
  /** The checkboxes that the user has changed, by penalty key. @type {Map<string, boolean>} */
  penaltyOverrides = new Map();

  /** Return null for a roll that wounds cannot affect. @param {RollProcess} process */
  static fromProcess(process) {
    const kind = process.hookNames?.map((name) => ROLL_KINDS[name.toLowerCase()]).find(Boolean);
    const { subject } = process;
    if (!kind || !subject) return null;
    if (!("item" in subject)) return new PendingRoll(process, kind, subject, null);
    return subject.actor && subject.type === "attack"
      ? new PendingRoll(process, kind, subject.actor, subject)
      : null;
  }

  /** @param {RollProcess} process @param {RollContext["kind"]} kind @param {Actor5e} actor @param {Activity5e | null} activity */
  constructor(process, kind, actor, activity) {
    const menu = getStoredMenu();
    // Read the targets before the dialog opens, as dnd5e does. Under `opposed-2d6` a d20 attack is not a shot:
    // the module's attack window handles every attack that the server can resolve.
    const targets = kind === "attack" && !menu?.opposed ? getTargetedTokens() : [];
    const [target = null, ...bystanders] = targets.length === 1 || menu?.every_hit ? targets : [];
    super(actor, target);
    this.process = process;
    this.kind = kind;
    this.activity = activity;
    this.ability = process.ability ?? activity?.ability ?? undefined;
    this.attackMode = process.attackMode;
    this.bystanders = bystanders;
  }

  get penalties() {
    /** @param {GameActor | null} actor @param {boolean} isTarget */
    const getPenalties = (actor, isTarget) => {
      const modifiers = getActiveEffectFlags(actor)
        .flatMap((flags) => flags.modifiers)
        .filter(({ rule }) => Boolean(rule.against) === isTarget);
      return modifiers.length ? findPenalties(modifiers, this.#buildContext(isTarget)) : [];
    };
    return [...getPenalties(this.actor, false), ...getPenalties(getDocumentActor(this.target), true)];
  }

  get appliedPenalties() {
    return this.penalties.filter((penalty) => this.isPenaltyApplied(penalty));
  }

  /** @param {Penalty} penalty */
  isPenaltyApplied({ key, isOptional, appliesByDefault }) {
    return !isOptional || (this.penaltyOverrides.get(key) ?? appliesByDefault);
  }

  /** Return whether a wound imposes `mode` on this roll. @param {Penalty["mode"]} mode */
  hasWoundMode(mode) {
    return this.appliedPenalties.some((penalty) => penalty.mode === mode);
  }

  /**
   * Return whether dnd5e or another module set `mode`, even if the opposite mode cancels it.
   * @param {"advantage" | "disadvantage"} mode
   */
  hasPresetMode(mode) {
    return Boolean(this.process[mode] || this.process.rolls?.[0]?.options?.[mode]);
  }

  /** @param {boolean} isTarget Whether it is for the target's modifiers. @returns {RollContext} */
  #buildContext(isTarget) {
    const { kind, ability, actor, attackMode = "" } = this;
    const item = this.activity?.item;
    const combats = game.combats.filter(
      ({ started, turns }) => started && turns.some((combatant) => combatant.actor?.uuid === actor.uuid),
    );
    // For the target's modifiers, as for Prone, the distance decides. Only the user knows that.
    const isRanged = isTarget ? undefined : this.activity?.getActionType(attackMode).startsWith("r");
    const tags = {
      ranged: isRanged,
      melee: isRanged === undefined ? undefined : !isRanged,
      "own-turn": !combats.length || combats.some(({ combatant }) => combatant?.actor?.uuid === actor.uuid),
      verbal: item && item.type === "spell" && Boolean(item.system.properties?.has("vocal")),
    };
    let hands;
    if (item && isHeldWeapon(item)) {
      if (attackMode === "twoHanded" || item.system.properties?.has("two")) hands = ["left", "right"];
      else hands = attackMode.endsWith("offhand") ? ["left"] : ["right"];
    }
    return { kind, ability, skill: this.process.skill, tags, hands };
  }
}
