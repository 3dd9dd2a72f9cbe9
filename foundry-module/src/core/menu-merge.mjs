// Combines the parts in which the server sends the aim menu.
/** @import * as P from "../../types/protocol.js" */

/** Merge the replies to several `get-menu` queries. @param {P.PublicMenu[]} menus @returns {P.PublicMenu} */
export function mergeMenus(menus) {
  /** @param {"aims" | "creatures" | "costs" | "bodies" | "aim_overrides"} field */
  const mergeField = (field) => Object.assign({}, ...menus.map((menu) => menu[field]));
  return {
    ...menus[0],
    aims: mergeField("aims"),
    creatures: mergeField("creatures"),
    costs: mergeField("costs"),
    bodies: mergeField("bodies"),
    aim_overrides: mergeField("aim_overrides"),
  };
}

/**
 * Return `menu` with the aims and wounds of `update`, for the creatures that `menu` has. Return null if a body
 * differs: the server then had another sheet, which may lack a disguise.
 * @param {P.PublicMenu} menu @param {P.PublicMenu} update @returns {P.PublicMenu | null}
 */
export function applyMenuUpdate(menu, update) {
  const [creatures, bodies] = [{ ...menu.creatures }, { ...menu.bodies }];
  for (const [id, body] of Object.entries(update.bodies ?? {})) {
    if (!(id in creatures)) continue;
    if (serializeAnatomy(body) !== serializeAnatomy(bodies[id])) return null;
    [creatures[id], bodies[id]] = [update.creatures[id], body];
  }
  const usedKeys = [menu.default, ...Object.values(creatures)];
  const aims = Object.fromEntries(usedKeys.map((key) => [key, menu.aims[key] ?? update.aims[key]]));
  return { ...menu, aims, creatures, bodies };
}

/** @param {P.PublicBody} body */
const serializeAnatomy = (body) => JSON.stringify({ ...body, wounds: null });
