import { simplifyBonus } from "./actor-data.mjs";
import { DND5E } from "./config.mjs";

const isHealing = (type) => type in DND5E.healingTypes;

function isIgnored({ ignore }, category, type) {
  return ignore === true || ignore?.[category] === true || Boolean(ignore?.[category]?.has?.(type));
}

/** Return whether the damage bypasses `trait`. `properties` must be a Set: an array bypasses nothing. */
function bypassesTrait(trait, { type, properties }) {
  return (
    DND5E.damageTypes[type]?.isPhysical && properties?.size && !trait.bypasses.isDisjointFrom(properties)
  );
}

function matchTrait(actor, category, damage, options) {
  const trait = actor.system.traits[`d${category[0]}`];
  if (bypassesTrait(trait, damage)) return false;
  const candidates = isHealing(damage.type) ? [damage.type] : ["ALL", damage.type];
  const match = candidates.find((type) => trait.value.has(type) && !isIgnored(options, category, type));
  if (match)
    foundry.utils.setProperty(damage.active, `${match === "ALL" ? "all" : "type"}.${category}`, true);
  return Boolean(match);
}

/**
 * Apply flat modifiers, consuming `remaining` across the damage parts. The sign of the damage never flips.
 */
function applyFlatModifiers(actor, damage, remaining, options) {
  if (bypassesTrait(actor.system.traits.dm, damage)) return;
  for (const type of isHealing(damage.type) ? [damage.type] : [damage.type, "ALL"]) {
    if (!remaining[type] || isIgnored(options, "modification", type)) continue;
    const modifiedValue = damage.value + remaining[type];
    const value = Math.sign(modifiedValue) === Math.sign(damage.value) ? modifiedValue : 0;
    remaining[type] -= value - damage.value;
    damage.value = value;
  }
}

function scaleDamage(damage, factor) {
  damage.value *= factor;
  damage.active.multiplier *= factor;
}

export function calculateDamage(actor, inputDamages, options) {
  const damages = Object.assign(foundry.utils.deepClone(inputDamages), { amount: 0, temp: 0, tempMax: 0 });
  if (!Hooks.call("dnd5e.preCalculateDamage", actor, damages, options)) return false;

  const flatModifiers = Object.entries(actor.system.traits.dm.amount);
  const remaining = Object.fromEntries(
    flatModifiers.map(([type, formula]) => [type, simplifyBonus(formula, actor.system)]),
  );
  const excluded = { damage: DND5E.healingTypes, healing: DND5E.damageTypes }[options.only] ?? {};
  for (const damage of damages) {
    damage.active = { multiplier: 1, ...damage.active };
    if (damage.type in excluded || matchTrait(actor, "immunity", damage, options)) {
      scaleDamage(damage, 0);
      continue;
    }
    applyFlatModifiers(actor, damage, remaining, options);
    scaleDamage(damage, options.multiplier ?? 1);
    if (matchTrait(actor, "resistance", damage, options)) {
      scaleDamage(damage, 0.5);
      damage.value = Math.trunc(damage.value);
    }
    if (matchTrait(actor, "vulnerability", damage, options)) scaleDamage(damage, 2);
    if (damage.type === "healing" && options.invertHealing !== false) scaleDamage(damage, -1);
    damages[damage.type === "temphp" ? "temp" : "amount"] += damage.value;
  }
  damages.amount = Math.trunc(damages.amount);

  const isBelowThreshold = damages.amount > 0 && damages.amount < actor.system.attributes.hp.dt;
  if (isBelowThreshold && !isIgnored(options, "threshold")) {
    damages.amount = 0;
    for (const damage of damages)
      Object.assign(damage, { value: 0, active: { multiplier: 0, threshold: true } });
  }
  return Hooks.call("dnd5e.calculateDamage", actor, damages, options) && damages;
}

/** Write absolute HP values computed from this page's copy. `options` go to the hooks, not to the update. */
export async function applyDamage(actor, inputDamages, options) {
  const isPlainNumber = Number.isNumeric(inputDamages);
  if (isPlainNumber) options.ignore ??= true;
  const damages = actor.calculateDamage(isPlainNumber ? [{ value: inputDamages }] : inputDamages, options);
  if (!damages) return;

  const { amount, temp } = damages;
  const { hp } = actor.system.attributes;
  const absorbed = Math.clamp(amount, 0, hp.temp);
  const updates = {
    "system.attributes.hp.temp": Math.max(hp.temp - absorbed, temp),
    "system.attributes.hp.tempmax": actor._source.system.attributes.hp.tempmax,
    "system.attributes.hp.value": Math.clamp(hp.value - amount + absorbed, 0, hp.effectiveMax),
  };
  if (!Hooks.call("dnd5e.preApplyDamage", actor, amount, updates, options)) return;
  const bar = { attribute: "attributes.hp", value: amount, isDelta: false, isBar: true };
  if (!Hooks.call("modifyTokenAttribute", bar, updates)) return;
  await actor.update(updates);
  Hooks.callAll("dnd5e.applyDamage", actor, amount, options);
}
