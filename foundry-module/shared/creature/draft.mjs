/** Operations on the correction that the form edits, without the DOM. */

import { isObject } from "./file.mjs";

/** Set the field at `path` in `draft`. An undefined `value` deletes it, and any object that this empties.
 * @param {Record<string, any>} draft @param {string[]} path @param {unknown} value */
export function setField(draft, [key, ...rest], value) {
  const child = rest.length ? { ...draft[key] } : value;
  if (rest.length) setField(/** @type {object} */ (child), rest, value);
  if (child === undefined || (isObject(child) && !Object.keys(child).length)) delete draft[key];
  else draft[key] = child;
}

/** Return `current` with the fields in which `draft` differs from `base`, so that another window's edits survive.
 * @param {any} base @param {any} draft @param {any} current @returns {any} */
export function mergeEdits(base, draft, current) {
  if (JSON.stringify(base) === JSON.stringify(draft)) return current;
  if (!isObject(draft ?? base)) return draft;
  const merged = {};
  for (const key of Object.keys({ ...base, ...draft, ...current }))
    setField(merged, [key], mergeEdits(base?.[key], draft?.[key], current?.[key]));
  return merged;
}

/** Return whether `reference` names `item`: by id, or by name on an actor that it was copied to.
 * @param {{ id?: string, name: string }} reference @param {{ id?: string, name: string }} item */
export const matchesItem = (reference, item) =>
  (Boolean(reference.id) && reference.id === item.id) ||
  reference.name.trim().toLowerCase() === item.name.trim().toLowerCase();
