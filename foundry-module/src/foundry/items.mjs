// Identifies an actor's items and activities, for the wounds that disable them.
/** @import * as P from "../../types/protocol.js" */
import { matchesItem } from "../../shared/creature/draft.mjs";
import { truncateName } from "../core/bounds.mjs";
import { getActiveEffectFlags } from "./documents.mjs";

/** @typedef {{ id: string | null, name: string }} Named */

/** @param {Named} item @param {Named} [activity] */
const buildReference = (item, activity) =>
  activity
    ? { id: `${item.id}.${activity.id}`, name: truncateName(`${item.name}: ${activity.name}`) }
    : { id: item.id ?? "", name: truncateName(item.name) };

/** List the items of `actor` by name, and the activities of each item that has several. @param {GameActor} actor */
export function listUsableItems(actor) {
  return [...actor.items]
    .flatMap((item) => {
      const { activities } = /** @type {{ activities?: { contents?: Named[] } }} */ (item.system);
      const choices = activities?.contents ?? [];
      return [undefined, ...(choices.length > 1 ? choices : [])].map((activity) =>
        buildReference(item, activity),
      );
    })
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** Return the ids of the items and activities of `actor` that `references` name.
 * @param {GameActor} actor @param {P.ItemReference[]} references */
export function resolveItemIds(actor, references) {
  const items = references.length ? listUsableItems(actor) : [];
  return items
    .filter((item) => references.some((reference) => matchesItem(reference, item)))
    .map(({ id }) => id);
}

/** Return the flags of the active effect that disables `activity` or its whole `item`, if any.
 * @param {GameActor} actor @param {Named} item @param {Named} activity */
export function findDisablingEffect(actor, item, activity) {
  const ids = [buildReference(item).id, buildReference(item, activity).id];
  return getActiveEffectFlags(actor).find(({ disables }) => disables?.some((id) => ids.includes(id)));
}
