// The HP of body parts, which only a GM's tab can query.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { capitalize, h, t } from "../foundry/dom.mjs";

/** Return a list item for each part that is below its maximum HP.
 * @param {Bridge} bridge @param {string} creatureId */
export async function fetchPartHpItems({ client }, creatureId) {
  const reply = await client.request({ type: "get-creatures", ids: [creatureId] }).catch(() => null);
  const parts = reply?.creatures[0]?.parts.filter(({ hp, max_hp }) => (hp ?? 0) < (max_hp ?? 0)) ?? [];
  return parts.map(({ name, hp, max_hp }) =>
    h("li", {}, t("Card.PartHp", { part: capitalize(name), hp: hp ?? 0, max: max_hp ?? 0 })),
  );
}

/** Render the list for an incident that damaged a part, or return null. It is populated asynchronously.
 * @param {Bridge} bridge @param {P.IncidentView} incident */
export function renderPartHp(bridge, { status, target, outcome }) {
  const hasPartDamage = outcome.impacts[0]?.inflicted?.some(({ drained }) => drained);
  if (!hasPartDamage || status === "undone" || !bridge.table.creatures.has(target)) return null;
  const list = h("ul", { class: "cs-figures" });
  fetchPartHpItems(bridge, target).then((items) => list.append(...items));
  return list;
}
