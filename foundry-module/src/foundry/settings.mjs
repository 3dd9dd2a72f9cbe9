/** @import * as P from "../../types/protocol.js" */
/** @import { Credentials } from "../../shared/socket-client.mjs" */

import { generateId } from "../../shared/ids.mjs";
import { truncateName } from "../core/bounds.mjs";
import { MODULE_ID } from "../core/ids.mjs";

/** Makes the stored menu invalid JSON, so that Foundry does not expand the dots in its UUID keys. */
const MENU_PREFIX = "1:";

/** @param {() => void} onCredentialsChange Called when this browser's pairing may have changed. */
export function registerSettings(onCredentialsChange) {
  const options = { config: false, onChange: onCredentialsChange };
  // Client scope is the only one that players cannot read. All worlds share it, so it is keyed by world id.
  game.settings.register(MODULE_ID, "pairings", { ...options, scope: "client", type: Object, default: {} });
  game.settings.register(MODULE_ID, "world", { ...options, scope: "world", type: String, default: "" });
  game.settings.register(MODULE_ID, "menu", { config: false, scope: "world", type: String, default: "" });
  game.settings.register(MODULE_ID, "paths", { config: false, scope: "world", type: Object, default: {} });
  // Foundry calls a client setting's `onChange` only in the tab that changed it.
  addEventListener("storage", ({ key }) => key === `${MODULE_ID}.pairings` && onCredentialsChange());
}

/** Return the world id with a random suffix, because worlds on two Foundry servers can have the same id. */
const getWorldId = () => `${game.world.id.slice(0, 150)}.${game.settings.get(MODULE_ID, "world")}`;

/** Return the world's id and title, generating the id's suffix on first use. @returns {Promise<P.World>} */
export async function identifyWorld() {
  if (!game.settings.get(MODULE_ID, "world")) await game.settings.set(MODULE_ID, "world", generateId());
  return { id: getWorldId(), title: truncateName(game.world.title) };
}

/** @returns {Credentials | null} */
export function getCredentials() {
  const pairing = game.settings.get(MODULE_ID, "pairings")[getWorldId()];
  return pairing ? { ...pairing, world: getWorldId() } : null;
}

/** @param {Omit<Credentials, "world"> | undefined} pairing */
export async function storePairing(pairing) {
  await game.settings.set(MODULE_ID, "pairings", {
    ...game.settings.get(MODULE_ID, "pairings"),
    [getWorldId()]: pairing,
  });
}

/** Return whether the world is paired. The module does not modify the rolls of an unpaired world. */
export const isWorldPaired = () => Boolean(game.settings.get(MODULE_ID, "menu"));

/** @type {P.PublicMenu | null} */
let menuOverride = null;

/** Make this tab use `menu`, as the self-test's rolls must. Null restores the world's. @param {P.PublicMenu | null} menu */
export function overrideMenu(menu) {
  menuOverride = menu;
}

/** @returns {P.PublicMenu | null} */
export function getStoredMenu() {
  if (menuOverride) return menuOverride;
  return isWorldPaired() ? JSON.parse(game.settings.get(MODULE_ID, "menu").slice(MENU_PREFIX.length)) : null;
}

/** @param {P.PublicMenu | null} menu */
export async function storeMenu(menu) {
  const text = menu ? MENU_PREFIX + JSON.stringify(menu) : "";
  if (text !== game.settings.get(MODULE_ID, "menu")) await game.settings.set(MODULE_ID, "menu", text);
}
