// Wild Shape and polymorph. A linked token gets a new actor for each form. An unlinked one is updated in place, and
// is replaced by a new token when it reverts.
/** @import * as P from "../../../types/protocol.js" */
import { getActorByUuid, getPrimaryToken } from "../../foundry/documents.mjs";
import { HP_PATHS } from "./hit-points.mjs";

const REVERT_TIMEOUT_MS = 10_000;

/**
 * @typedef {object} FormFlags
 * @property {boolean} [isPolymorphed]
 * @property {string} [originalActor]
 * @property {string[]} [previousActorIds]
 * @property {{ keep?: string[], preset?: string }} [transformOptions]
 */

/**
 * The values that dnd5e is about to copy from a form to the original, by the original's UUID and then by path.
 * @type {Map<string, { values: Record<string, number>, deadline: number }>}
 */
const pendingReverts = new Map();

/** @param {object} actor @returns {FormFlags} */
const getFormFlags = (actor) => foundry.utils.getProperty(actor, "flags.dnd5e") ?? {};

/** @param {object} form @param {"hp" | "tempHP" | "type"} property */
const isKept = (form, property) => Boolean(getFormFlags(form).transformOptions?.keep?.includes?.(property));

/** @param {object} document @param {string} path */
const readAmount = (document, path) => Number(foundry.utils.getProperty(document, path) ?? 0);

/** @type {SystemAdapter["getOriginalFormUuid"]} */
export function getOriginalFormUuid(actor) {
  const { isPolymorphed, originalActor } = getFormFlags(actor);
  return isPolymorphed ? `Actor.${originalActor ?? actor.id}` : null;
}

/**
 * Return whether `actor` has the shape of a beast. A 2024 form keeps its own creature type, and dnd5e derives
 * "humanoid" for any character with no species.
 * @param {GameActor} actor
 */
export function isBeastForm(actor) {
  const { isPolymorphed, transformOptions } = getFormFlags(actor);
  const isBeastPreset = ["wildshape", "polymorph"].includes(transformOptions?.preset ?? "");
  return Boolean(isPolymorphed) && isBeastPreset && (isKept(actor, "type") || actor.type === "character");
}

/** Return the linked forms of the original actor `uuid`, oldest first. @param {string} uuid */
export const findForms = (uuid) =>
  game.actors
    .filter((actor) => getFormFlags(actor).isPolymorphed === true)
    .flatMap((actor) => getActorByUuid(actor.uuid) ?? [])
    .filter((actor) => getOriginalFormUuid(actor) === uuid)
    .sort((a, b) => getFormDepth(a) - getFormDepth(b));

/**
 * Return whether dnd5e is about to delete `actor`. A write that raced with the deletion would show the GM an
 * error. If dnd5e lacks permission to delete the actor, it removes the flag instead.
 * @param {GameActor} actor
 */
export const isDiscardedForm = (actor) => Boolean(getOriginalFormUuid(actor)) && !getPrimaryToken(actor);

/** @param {GameActor} actor @returns {Pick<P.Sheet, "form" | "original">} */
export function readForm(actor) {
  const originalUuid = getOriginalFormUuid(actor);
  const form = originalUuid && !isKept(actor, "hp") ? `form-${getFormDepth(actor)}` : undefined;
  // A form that dnd5e could not delete keeps `originalActor`, and is neither a form nor an original.
  const isFormerForm = !originalUuid && (getFormFlags(actor).originalActor ?? actor.id) !== actor.id;
  if (actor.token || isFormerForm) return { form };
  const original = originalUuid ?? actor.uuid;
  return { form, original: findCurrentForm(original) === actor ? original : undefined };
}

/** @param {GameActor} actor */
const getFormDepth = (actor) => Number(getFormFlags(actor).previousActorIds?.length) || 1;

/** Return the newest form that has a token, or else the original. Null in a transition. @param {string} originalUuid */
function findCurrentForm(originalUuid) {
  const forms = findForms(originalUuid);
  const placedForm = forms.findLast((form) => getPrimaryToken(form));
  if (placedForm) return placedForm;
  const original = getActorByUuid(originalUuid);
  if (!original || (forms.length && !getPrimaryToken(original))) return null;
  const values = Object.entries(getPendingValues(original) ?? {});
  return values.every(([path, value]) => readAmount(original, path) === value) ? original : null;
}

/** Record that `form` is reverting. dnd5e copies its HP to the original last. @param {GameActor} form */
export function beginRevert(form) {
  const paths = [isKept(form, "hp") && HP_PATHS.hp, isKept(form, "tempHP") && HP_PATHS.temp];
  const values = Object.fromEntries(paths.flatMap((path) => (path ? [[path, readAmount(form, path)]] : [])));
  const originalUuid = getOriginalFormUuid(form);
  if (originalUuid && !form.token)
    pendingReverts.set(originalUuid, { values, deadline: Date.now() + REVERT_TIMEOUT_MS });
}

/** @param {string} originalUuid */
export const endRevert = (originalUuid) => void pendingReverts.delete(originalUuid);

/** @param {GameActor} original */
function getPendingValues({ uuid }) {
  const revert = pendingReverts.get(uuid);
  return revert && revert.deadline > Date.now() ? revert.values : undefined;
}

/** Return whether `changes` transforms `actor`, or restores it after a form. @param {GameActor} actor @param {object} changes */
export function isFormUpdate(actor, changes) {
  const values = Object.entries(getPendingValues(actor) ?? {});
  const isRevert = values.length > 0 && values.every(([path, value]) => readAmount(changes, path) === value);
  return isRevert || Boolean(getFormFlags(changes).isPolymorphed);
}
