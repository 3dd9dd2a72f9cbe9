// Builds and writes the module's active effects. A system adapter supplies their changes.
/** @import * as P from "../../types/protocol.js" */
import { deriveId, MODULE_ID } from "../core/ids.mjs";
import { buildEffectFields } from "./compatibility.mjs";
import { getEffectFlags, getModuleEffects } from "./documents.mjs";
import { h } from "./dom.mjs";

/** Foundry's core icons, by part kind. @type {Record<string, string>} */
const ICONS = {
  head: "daze",
  eye: "blind",
  ear: "deaf",
  neck: "silenced",
  leg: "falling",
  wing: "wing",
  hand: "sword",
};

/**
 * Build the document data of `effect`. It has no duration, because only the server ends a wound.
 * @param {P.PublicEffect} effect
 * @param {{ changes?: AdditiveChange[], modifiers?: P.PublicModifier[], disables?: string[], systemFlags?: object }} [systemData]
 *   `modifiers` are those that the system's roll hooks must apply, and `disables` the ids of the items that they block.
 */
export function buildEffectData(effect, { changes = [], modifiers = [], disables, systemFlags } = {}) {
  const { id, key, name, description, statuses = [], fails_saves: failsSaves = [], reminders = [] } = effect;
  const impliedStatuses = Object.values(CONFIG.statusEffects)
    .filter((status) => statuses.includes(status.id))
    .flatMap((status) => [.../** @type {Iterable<string>} */ (status.statuses ?? [])]);
  /** @type {EffectFlags} */
  const flags = {
    key,
    name,
    modifiers,
    failsSaves,
    reminders,
    disables,
    condition: effect.condition,
    maxHpLoss: effect.max_hp_loss,
    digest: deriveId(effect, changes, ...(disables ?? [])),
  };
  return {
    _id: id,
    name,
    img: `icons/svg/${key === "summary" ? "downgrade" : (ICONS[effect.part_kind ?? ""] ?? "blood")}.svg`,
    description: h("p", {}, description).outerHTML,
    statuses: [...new Set([...statuses, ...impliedStatuses])],
    ...buildEffectFields(changes, hasTokenIcon(effect)),
    flags: { [MODULE_ID]: flags, ...systemFlags },
  };
}

/**
 * Replace the module's effects on `actor` with `desiredEffects`. An effect whose digest is unchanged is not
 * written, so that manual edits to it persist.
 * @param {GameActor} actor
 * @param {ReturnType<typeof buildEffectData>[]} desiredEffects
 * @returns {Promise<string[]>} The ids of the effects that the system or a module refused to create.
 */
export async function replaceModuleEffects(actor, desiredEffects) {
  const obsoleteIds = getModuleEffects(actor)
    .flatMap(({ id }) => id ?? [])
    .filter((id) => !desiredEffects.some(({ _id }) => _id === id));
  const newEffects = desiredEffects.filter(({ _id }) => !actor.effects.has(_id));
  const changedEffects = desiredEffects.filter(({ _id, flags }) => {
    const effect = actor.effects.get(_id);
    return effect && getEffectFlags(effect)?.digest !== flags[MODULE_ID].digest;
  });
  if (obsoleteIds.length) await deleteModuleEffects(actor, obsoleteIds);
  if (changedEffects.length) await actor.updateEmbeddedDocuments("ActiveEffect", changedEffects);
  if (!newEffects.length) return [];
  const created = await actor.createEmbeddedDocuments("ActiveEffect", newEffects, { keepId: true });
  return newEffects.map(({ _id }) => _id).filter((id) => !created?.some((effect) => effect.id === id));
}

/**
 * Delete effects with an option that Foundry passes to every client's hooks, for `isModuleDeletion`.
 * @param {GameActor} actor @param {string[]} ids
 */
export const deleteModuleEffects = (actor, ids) =>
  actor.deleteEmbeddedDocuments("ActiveEffect", ids, /** @type {object} */ ({ [MODULE_ID]: true }));

/** @param {object} options Those of a `deleteActiveEffect` hook. */
export const isModuleDeletion = (options) => MODULE_ID in options;

/** @param {P.PublicEffect} effect */
export const hasTokenIcon = ({ key }) => key !== "summary" && key !== "secret";
