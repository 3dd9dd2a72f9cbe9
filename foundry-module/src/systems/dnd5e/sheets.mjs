// Converts a dnd5e actor to the protocol's sheet.
/** @import * as P from "../../../types/protocol.js" */

import { listArmourPieces } from "../../core/armour-pieces.mjs";
import { clampAmount, clampDistance, clampNumber, truncateName } from "../../core/bounds.mjs";
import { getEffectFlags } from "../../foundry/documents.mjs";
import { createSheet } from "../../foundry/sheets.mjs";
import { getSpeeds } from "./compatibility.mjs";
import { isBeastForm, readForm } from "./forms.mjs";
import { listSuitPieces } from "./suits.mjs";

const ABILITIES = ["str", "dex", "con", "int", "wis", "cha"];
const BODY_ARMOUR_TYPES = ["light", "medium", "heavy"];

/** Deduplicate `values`, and truncate them to the protocol's limits. @param {Iterable<string> | undefined} values */
const toNameList = (values) => [...new Set(values)].filter(Boolean).slice(0, 100).map(truncateName);

/** @param {Actor5e} actor @param {TokenDocument | null} [token] */
export const readSheet = (actor, token) => ({
  ...createSheet(actor, { ...readStats(getUnwoundedActor(actor)), ...readDefences(actor) }, token),
  ...readForm(actor),
});

/**
 * Return `actor`, or a clone of it, without the module's effects. Subtracting their changes instead would be
 * wrong when another effect multiplies the same value.
 * @param {Actor5e} actor
 */
export function getUnwoundedActor(actor) {
  const otherEffects = actor.effects.filter((effect) => !getEffectFlags(effect));
  if (otherEffects.length === actor.effects.size) return actor;
  return actor.clone({ effects: otherEffects.map((effect) => effect.toObject()) }, { keepId: true });
}

/** @param {Actor5e} actor @returns {P.Stats} */
function readStats(actor) {
  const { abilities = {}, attributes, resources, skills = {}, traits } = actor.system;
  const { ac, hp, movement = {} } = attributes;
  const speeds = getSpeeds(actor);
  /** @param {(ability: Ability5e) => unknown} getValue */
  const mapAbilities = (getValue) =>
    Object.fromEntries(
      ABILITIES.filter((id) => abilities[id]).map((id) => [
        id,
        Math.trunc(clampNumber(getValue(abilities[id]))),
      ]),
    );
  const feats = actor.itemTypes.feat;
  return {
    name: truncateName(actor.name),
    type: truncateName(readBodyType(actor)),
    size: truncateName(traits?.size ?? "med"),
    ac: Math.trunc(clampNumber(ac?.value)),
    hp: clampAmount(hp.value),
    max_hp: clampAmount(hp.effectiveMax),
    temp_hp: clampAmount(hp.temp),
    speed: clampDistance(speeds.walk),
    fly: clampDistance(speeds.fly),
    swim: clampDistance(speeds.swim),
    climb: clampDistance(speeds.climb),
    burrow: clampDistance(speeds.burrow),
    hover: Boolean(movement.hover),
    units: movement.units === "m" ? "m" : "ft",
    saves: mapAbilities(({ save }) => save?.value),
    scores: mapAbilities(({ value }) => value),
    proficiencies: toNameList(Object.keys(skills).filter((id) => skills[id].value >= 1)),
    feats: toNameList(feats.map(({ identifier }) => identifier)),
    exhaustion: clampAmount(attributes.exhaustion),
    conditions: toNameList(actor.statuses),
    condition_immunities: toNameList(traits?.ci?.value),
    regeneration: readRegeneration(feats.find(({ identifier }) => identifier === "regeneration")),
    holding: readHeldItems(actor),
    attacks: toNameList(actor.itemTypes.weapon.map(({ name }) => name)),
    legendary: Boolean(resources?.legact?.max || resources?.legres?.max) || undefined,
    covered: readArmourPieces(actor),
  };
}

/** Read all that `calculateDamage` uses. Rare defences are omitted when empty. @param {Actor5e} actor */
function readDefences(actor) {
  const { dr, di, dv, dm } = actor.system.traits ?? {};
  /** @param {{ bypasses?: Set<string> }} [trait] */
  const readBypasses = (trait) => (trait?.bypasses?.size ? toNameList(trait.bypasses) : undefined);
  const modifiers = Object.entries(dm?.amount ?? {})
    .filter(([, formula]) => formula)
    .slice(0, 100)
    .map(([type, formula]) => {
      const amount = dnd5e.utils.simplifyBonus(formula, actor.getRollData());
      return [truncateName(type), Math.trunc(clampNumber(amount))];
    });
  return {
    resistances: toNameList(dr?.value),
    immunities: toNameList(di?.value),
    vulnerabilities: toNameList(dv?.value),
    damage_modifiers: modifiers.length ? Object.fromEntries(modifiers) : undefined,
    damage_threshold: clampAmount(actor.system.attributes.hp.dt) || undefined,
    resistance_bypasses: readBypasses(dr),
    immunity_bypasses: readBypasses(di),
    vulnerability_bypasses: readBypasses(dv),
    modifier_bypasses: readBypasses(dm),
  };
}

/**
 * Return the HP that `feat` restores. The SRD has the amount only in the description. If none is found,
 * return 0, which makes the server prompt the GM.
 * @param {Item5e} [feat]
 */
function readRegeneration(feat) {
  if (!feat) return null;
  const formula = feat.system.activities?.find(({ type }) => type === "heal")?.healing?.formula;
  return (
    clampAmount(formula) ||
    clampAmount(feat.system.description?.value?.match(/regains (\d+) hit points/i)?.[1])
  );
}

/** @param {Item5e} item */
export const isHeldWeapon = (item) => item.type === "weapon" && item.system.type?.value !== "natural";

/**
 * Assign equipped items to hands, which dnd5e does not track: a shield to the left, then weapons in order.
 * @param {Actor5e} actor
 */
function readHeldItems({ itemTypes }) {
  /** @type {P.Held[]} */
  const heldItems = [];
  let freeHands = /** @type {("left" | "right")[]} */ (["right", "left"]);
  const shield = itemTypes.equipment.find(({ system }) => system.equipped && system.type?.value === "shield");
  if (shield) {
    heldItems.push({
      id: shield.id,
      name: truncateName(shield.name),
      side: "left",
      weapon: false,
      strapped: true,
    });
    freeHands = ["right"];
  }
  for (const weapon of itemTypes.weapon.filter((item) => item.system.equipped && isHeldWeapon(item))) {
    const handCount = weapon.system.properties?.has("two") ? 2 : 1;
    const canHold =
      handCount <= freeHands.length && (freeHands[0] === "right" || weapon.system.properties?.has("lgt"));
    if (!canHold) continue;
    heldItems.push({
      id: weapon.id,
      name: truncateName(weapon.name),
      side: handCount === 2 ? "both" : freeHands[0],
    });
    freeHands = freeHands.slice(handCount);
  }
  return heldItems;
}

/** @param {Actor5e} actor */
function readArmourPieces({ itemTypes }) {
  const equippedItems = itemTypes.equipment.filter(({ system }) => system.equipped);
  return listArmourPieces(
    equippedItems.map(({ name, system: { type } }) =>
      type && BODY_ARMOUR_TYPES.includes(type.value)
        ? { name, pieces: listSuitPieces(type.baseItem) }
        : { name },
    ),
  );
}

/** Return a Battle Master's save DC: 8, the proficiency bonus, and the better of Strength and Dexterity. @param {Actor5e} actor */
export const readManeuverDc = ({ system: { abilities, attributes } }) =>
  8 + (attributes.prof ?? 0) + Math.max(abilities?.str?.mod ?? 0, abilities?.dex?.mod ?? 0);

/** Return the creature type from which the server infers the body. @param {Actor5e} actor */
function readBodyType(actor) {
  const type = actor.system.details?.type;
  if (isBeastForm(actor)) return "beast";
  if (type?.swarm) return "swarm";
  return type?.value || (actor.type === "vehicle" ? "object" : "humanoid");
}
