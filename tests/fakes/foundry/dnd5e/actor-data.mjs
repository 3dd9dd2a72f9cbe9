// An actor's `system` data: the stored fields, and the values derived after effects are applied.
import { IS_DND5E_6 } from "../core/version.mjs";
import { addRollMode, EXHAUSTION_ID } from "./active-effect.mjs";
import { DND5E } from "./config.mjs";
import { prepareLegendaryResistance } from "./legendary-resistance.mjs";

const mapKeysToValues = (keys, createValue) => Object.fromEntries(keys.map((key) => [key, createValue(key)]));
const createRollConfig = () => ({ roll: { mode: 0, min: null, max: null } });
const MOVEMENT_TYPES = Object.keys(DND5E.movementTypes);

export function buildDefaultSystem() {
  const speeds = mapKeysToValues(MOVEMENT_TYPES, () => "");
  return {
    abilities: mapKeysToValues(Object.keys(DND5E.abilities), () => ({
      value: 10,
      proficient: 0,
      bonuses: { check: "", save: "" },
      check: createRollConfig(),
      save: createRollConfig(),
    })),
    skills: mapKeysToValues(Object.keys(DND5E.skills), (id) => ({
      value: 0,
      ability: DND5E.skills[id].ability,
      bonuses: { check: "" },
      ...createRollConfig(),
    })),
    attributes: {
      ac: { calc: "default", flat: null },
      concentration: createRollConfig(),
      death: { success: 0, failure: 0 },
      exhaustion: 0,
      hp: { value: 10, max: 10, temp: null, tempmax: 0 },
      init: createRollConfig(),
      movement: {
        ...(IS_DND5E_6 ? { speeds, multiplier: 1 } : speeds),
        bonus: "",
        units: null,
        hover: false,
      },
      prof: 2,
      spellcasting: "",
    },
    bonuses: {
      ...mapKeysToValues(["mwak", "rwak", "msak", "rsak"], () => ({ attack: "", damage: "" })),
      abilities: { check: "", save: "", skill: "" },
    },
    details: { type: { value: "humanoid", subtype: "", swarm: "", custom: "" } },
    traits: {
      size: "med",
      ...mapKeysToValues(["di", "dr", "dv"], () => ({ value: [], bypasses: [], custom: "" })),
      dm: { amount: {}, bypasses: [] },
      ci: { value: [], custom: "" },
    },
  };
}

export function cleanSystem({ attributes } = {}) {
  const { hp = {}, movement = {} } = attributes ?? {};
  for (const key of ["value", "max", "temp"]) {
    if (hp[key] === undefined || hp[key] === null) continue;
    if (!Number.isNumeric(hp[key])) throw new Error(`Actor validation errors: hp.${key}: must be a number`);
    hp[key] = Math.max(0, Math.round(hp[key]));
  }
  for (const key of MOVEMENT_TYPES) if (key in movement) movement[key] = String(movement[key] ?? "");
  if (IS_DND5E_6 && attributes) migrateAttributes(attributes);
}

/** Migrate to dnd5e 6, which nests speeds under `movement.speeds` and stores a flat AC as `ac.override`. */
function migrateAttributes({ ac, movement = {} }) {
  for (const key of MOVEMENT_TYPES.filter((key) => key in movement)) {
    movement.speeds ??= {};
    movement.speeds[key] ||= movement[key];
    delete movement[key];
  }
  if (ac?.calc === "flat") Object.assign(ac, { override: ac.flat, calc: "default" });
}

/** Return the value of `formula`, or 0 if it contains dice. */
export function simplifyBonus(formula, data = {}) {
  if (!formula) return 0;
  const roll = new Roll(String(formula), data);
  return roll.isDeterministic ? roll.evaluateSync().total : 0;
}

export function prepareBase({ system }) {
  Object.assign(system.attributes.ac, { bonus: "", min: "", cover: 0 });
  for (const trait of Object.values(system.traits)) {
    for (const key of ["value", "bypasses"]) if (Array.isArray(trait[key])) trait[key] = new Set(trait[key]);
  }
}

function prepareAbilities(actor) {
  const { abilities, attributes, bonuses, skills } = actor.system;
  for (const [id, ability] of Object.entries(abilities)) {
    ability.mod = Math.floor((ability.value - 10) / 2);
    const saveBonus =
      simplifyBonus(ability.bonuses.save, actor.system) + simplifyBonus(bonuses.abilities.save, actor.system);
    ability.save.value =
      ability.mod + ability.proficient * attributes.prof + saveBonus + (id === "dex" ? actor.coverBonus : 0);
    ability.dc = 8 + ability.mod + attributes.prof;
    if (actor.hasConditionEffect("abilityCheckDisadvantage")) addRollMode(ability.check.roll, -1);
    const hasDexterityDisadvantage = id === "dex" && actor.hasConditionEffect("dexteritySaveDisadvantage");
    if (hasDexterityDisadvantage || actor.hasConditionEffect("abilitySaveDisadvantage"))
      addRollMode(ability.save.roll, -1);
  }
  for (const skill of Object.values(skills)) {
    skill.mod = abilities[skill.ability].mod;
    skill.total = skill.mod + Math.floor(skill.value * attributes.prof);
    skill.passive = 10 + skill.total;
  }
}

/**
 * Derive the AC. A flat AC ignores bonuses and cover. Equipped armour is not imitated: `ac.flat` replaces it.
 */
function prepareArmorClass({ system, coverBonus }) {
  const { ac } = system.attributes;
  if (ac.calc === "flat" || Number.isFinite(ac.override)) {
    ac.value = Number(ac.override ?? ac.flat);
    return;
  }
  ac.base = ac.flat ?? 10 + system.abilities.dex.mod;
  ac.bonus = simplifyBonus(ac.bonus, system);
  ac.cover = Math.max(ac.cover, coverBonus);
  ac.value = Math.max(simplifyBonus(ac.min, system), ac.base + ac.bonus + ac.cover);
}

function prepareMovement(actor) {
  const { movement } = actor.system.attributes;
  movement.units ||= "ft";
  const exhaustionPenalty = actor.modernExhaustion * (movement.units === "m" ? 1.5 : 5);
  const bonus = simplifyBonus(movement.bonus, actor.system);
  const factor = (movement.multiplier ?? 1) * (actor.hasConditionEffect("halfMovement") ? 0.5 : 1);
  const speeds = IS_DND5E_6 ? movement.speeds : movement;
  for (const type of MOVEMENT_TYPES) {
    const isImmobile =
      actor.hasConditionEffect("noMovement") || (type !== "walk" && actor.hasConditionEffect("crawl"));
    const speed = isImmobile ? 0 : simplifyBonus(speeds[type], actor.system) - exhaustionPenalty;
    speeds[type] = speed > 0 ? Math.max(0, speed + bonus) * factor : 0;
  }
  movement.speed = speeds.walk;
  movement.max = Math.max(...MOVEMENT_TYPES.map((type) => speeds[type]));
}

/**
 * Derive the traits. A condition immunity removes the status, but its effect and the effect's changes remain.
 */
function prepareTraits(actor) {
  const { ci, di, dr } = actor.system.traits;
  for (const condition of ci.value) actor.statuses.delete(condition);
  if (actor.hasConditionEffect("petrification")) {
    Object.assign(dr, { value: new Set(["ALL"]), bypasses: new Set() });
    di.value.add("poison");
    ci.value.add("poisoned").add("diseased");
  }
  dr.value = dr.value.difference(di.value);
}

function prepareHitPoints(actor) {
  const { hp } = actor.system.attributes;
  if (actor.hasConditionEffect("halfHealth")) hp.max = Math.floor(hp.max / 2);
  hp.effectiveMax = Math.max(0, hp.max + (hp.tempmax ?? 0));
  hp.value = Math.min(hp.value, hp.effectiveMax);
  hp.damage = hp.effectiveMax - hp.value;
  hp.pct = hp.effectiveMax ? (100 * hp.value) / hp.effectiveMax : 0;
}

export function prepareDerived(actor) {
  prepareAbilities(actor);
  prepareArmorClass(actor);
  // The level is read from its effect, so it lags behind an update of the stored value.
  actor.system.attributes.exhaustion = actor.effects.get(EXHAUSTION_ID)?.flags.dnd5e?.exhaustionLevel ?? 0;
  prepareMovement(actor);
  prepareTraits(actor);
  prepareHitPoints(actor);
  prepareLegendaryResistance(actor);
}
