// Converts the server's effects to changes of dnd5e's data paths.
/** @import * as P from "../../../types/protocol.js" */
import { MODULE_ID } from "../../core/ids.mjs";
import { getEffectFlags } from "../../foundry/documents.mjs";
import { buildEffectData, hasTokenIcon, replaceModuleEffects } from "../../foundry/effects.mjs";
import { resolveItemIds } from "../../foundry/items.mjs";
import { getAcPath, getSpeedMultiplier, getSpeedPath, getSpeeds } from "./compatibility.mjs";
import { findAddedRiders, removeRetractedRiders } from "./riders.mjs";
import { getUnwoundedActor } from "./sheets.mjs";

/** Higher than every default priority, because the server's values apply after all other effects. */
const CHANGE_PRIORITY = 100;
const SPEED_KINDS = /** @type {const} */ (["walk", "fly", "swim", "climb", "burrow"]);
const ROLL_KINDS = /** @type {const} */ (["attack", "check", "save", "damage"]);

/** @param {Actor5e} actor @param {P.PublicEffect[]} effects @param {string[]} retractedIds */
export async function writeEffects(actor, effects, retractedIds = []) {
  const desiredEffects = effects.map((effect) => buildDnd5eEffectData(actor, effect));
  for (const { flags, statuses } of desiredEffects) {
    const riders = findAddedRiders(actor, statuses);
    if (riders.length) flags[MODULE_ID].riders = riders;
  }
  await removeRetractedRiders(actor, retractedIds);
  return replaceModuleEffects(actor, desiredEffects);
}

/** @param {Actor5e} actor @param {P.PublicEffect} effect */
export function buildDnd5eEffectData(actor, effect) {
  const { modifiers = [] } = effect;
  const changes = [
    ...buildStatChanges(actor, effect),
    ...modifiers.flatMap(({ rule }) => buildRollModeChanges(rule)),
  ];
  // The roll hooks apply a modifier to the kinds of roll that have no `roll.mode` path.
  const hookModifiers = modifiers.flatMap((modifier) => {
    const { rule } = modifier;
    const rolls = getRollKinds(rule).filter((kind) => !getRollModePaths(rule, kind).length);
    return rolls.length ? { ...modifier, rule: { ...rule, rolls } } : [];
  });
  // On Foundry 13, a token shows only temporary effects.
  const systemFlags = { dnd5e: { isTemporary: hasTokenIcon(effect) } };
  const itemIds = resolveItemIds(actor, effect.disables ?? []);
  const storedEffect = actor.effects.get(effect.id);
  // An update merges flags, so only an empty list clears a stored one.
  const disables =
    itemIds.length || (storedEffect && getEffectFlags(storedEffect)?.disables) ? itemIds : undefined;
  return buildEffectData(effect, { changes, modifiers: hookModifiers, disables, systemFlags });
}

/** @param {string} key @param {number} value @returns {AdditiveChange} */
const createChange = (key, value) => ({ key, value, priority: CHANGE_PRIORITY });

/** @param {P.RollModifier} rule */
const getRollKinds = ({ rolls }) => (rolls.length ? rolls : ROLL_KINDS);

/** @param {Actor5e} actor @param {P.PublicEffect} effect */
function buildStatChanges(actor, { speed = {}, ac = 0 }) {
  const speedChanges = Object.keys(speed).length ? buildSpeedChanges(actor, speed) : [];
  return ac ? [...speedChanges, createChange(getAcPath(actor), ac)] : speedChanges;
}

/** @param {Actor5e} actor @param {Record<string, number>} speedDeltas */
function buildSpeedChanges(actor, speedDeltas) {
  /** @param {string} kind @param {number} value */
  const createSpeedChange = (kind, value) => createChange(getSpeedPath(actor, kind), value);
  // Compensate for the multiplier, which dnd5e applies after effects.
  const changes = Object.entries(speedDeltas).map(([kind, delta]) =>
    createSpeedChange(kind, delta / getSpeedMultiplier(actor)),
  );
  if (!actor.system.attributes.movement?.bonus) return changes;

  // dnd5e does not add `movement.bonus` to a speed that a change reduces to 0, so move it into each speed.
  const unwoundedActor = getUnwoundedActor(actor);
  const { movement = {} } = unwoundedActor.system.attributes;
  const bonus = dnd5e.utils.simplifyBonus(movement.bonus, unwoundedActor.getRollData());
  if (bonus <= 0) return changes;
  const kinds = SPEED_KINDS.filter((kind) => getSpeeds(unwoundedActor)[kind]);
  return [
    ...changes,
    createChange("system.attributes.movement.bonus", -bonus),
    ...kinds.map((kind) => createSpeedChange(kind, bonus)),
  ];
}

/** @param {P.RollModifier} rule */
function buildRollModeChanges(rule) {
  return getRollKinds(rule)
    .flatMap((kind) => getRollModePaths(rule, kind))
    .map((path) => createChange(path, rule.mode === "advantage" ? 1 : -1));
}

/**
 * Return the `roll.mode` paths that implement `rule`. dnd5e has them only for unconditional checks and saves.
 * A rule with a `bonus` is left to the roll hooks.
 * @param {P.RollModifier} rule @param {string} kind
 */
function getRollModePaths({ mode, bonus, tag, against, abilities = [], skills = [] }, kind) {
  if (bonus || tag || against || mode === "no-ability-bonus" || !["check", "save"].includes(kind)) return [];
  if (skills.length)
    return kind === "check" && !abilities.length ? skills.map((id) => `system.skills.${id}.roll.mode`) : [];
  const abilityIds = abilities.length ? abilities : Object.keys(dnd5e.config.abilities);
  return abilityIds.map((id) => `system.abilities.${id}.${kind}.roll.mode`);
}
