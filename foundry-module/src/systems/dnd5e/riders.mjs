// dnd5e gives some conditions a rider: Unconscious adds Prone, as an effect of its own that outlives it. That is right
// when a wound ends, but not when an override retracts the wound.
import { getEffectFlags, getModuleEffects } from "../../foundry/documents.mjs";

/** Return the ids of the statuses that dnd5e adds for `statuses`. @param {Iterable<string>} statuses */
function getRiders(statuses) {
  const ids = new Set(statuses);
  return Object.values(CONFIG.statusEffects)
    .filter(({ id }) => ids.has(id))
    .flatMap((status) => [.../** @type {Iterable<string>} */ (Reflect.get(status, "riders") ?? [])]);
}

/** @param {ActiveEffect[]} effects */
const getOwnedRiders = (effects) => effects.flatMap((effect) => getEffectFlags(effect)?.riders ?? []);

/** Return the riders of `statuses` that `actor` has only from the module. @param {Actor5e} actor @param {string[]} statuses */
export function findAddedRiders(actor, statuses) {
  const ownedRiders = getOwnedRiders(getModuleEffects(actor));
  return getRiders(statuses).filter(
    (id) =>
      ownedRiders.includes(id) ||
      !actor.effects.some((effect) => !getEffectFlags(effect) && effect.statuses.has(id)),
  );
}

/**
 * Remove the riders that the effects `retractedIds` added, unless another effect implies them.
 * @param {Actor5e} actor @param {string[]} retractedIds
 */
export async function removeRetractedRiders(actor, retractedIds) {
  const retracted = actor.effects.filter(({ id }) => retractedIds.includes(id ?? ""));
  const remaining = actor.effects.filter((effect) => effect.active && !retracted.includes(effect));
  const impliedRiders = getRiders(remaining.flatMap(({ statuses }) => [...statuses]));
  for (const id of new Set(getOwnedRiders(retracted))) {
    if (!impliedRiders.includes(id)) await actor.toggleStatusEffect(id, { active: false });
  }
}
