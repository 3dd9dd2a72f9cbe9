// Caches the part picker's data in a world setting, because a roll hook cannot wait for the server.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import { applyMenuUpdate, mergeMenus } from "../core/menu-merge.mjs";
import { getCurrentScenes, getDocumentActor } from "../foundry/documents.mjs";
import { storeMenu } from "../foundry/settings.mjs";
import { onSocketMessage } from "../foundry/socket.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { omitHpState } from "./sheets.mjs";

const DEBOUNCE_MS = 100;
/** In characters of JSON. It is below the protocol's 64 KiB limit even at three bytes per character. */
const MAX_BATCH_LENGTH = 20_000;
const REFRESH_HOOKS = /** @type {const} */ ([
  "canvasReady",
  "createToken",
  "deleteToken",
  "updateActor",
  "createItem",
  "deleteItem",
  "createActiveEffect",
  "updateActiveEffect",
  "deleteActiveEffect",
  "updateScene",
]);

/** @param {Bridge} bridge */
export function syncAimMenu(bridge) {
  const { table } = bridge;
  /** Null until the server has answered, and while a request is pending. @type {P.PublicMenu | null} */
  let menu = null;
  /** The sheets for which `menu` was requested, or "" if it is outdated. */
  let requestedSheets = "";
  const scheduleSync = createKeyedScheduler(async () => {
    if (!table.writer) return;
    const sheets = readVisibleSheets();
    if (!menu || serializeSheets(sheets) !== requestedSheets) {
      [menu, requestedSheets] = [null, serializeSheets(sheets)];
      /** @type {P.PublicMenu[]} */
      const menus = [];
      for (const batch of splitIntoBatches(sheets))
        menus.push((await bridge.client.request({ type: "get-menu", sheets: batch })).menu);
      menu = mergeMenus(menus);
    }
    await storeMenu(menu);
  }, reportError);
  const refreshMenu = foundry.utils.debounce(() => void scheduleSync("menu"), DEBOUNCE_MS);

  table.subscribe(({ reset, settings, isMenuOutdated, menu: update }) => {
    const isOutdated = reset || settings || isMenuOutdated;
    if (!(isOutdated || update)) return;
    const updatedMenu = menu && update && !isOutdated && applyMenuUpdate(menu, update);
    if (updatedMenu) menu = updatedMenu;
    else requestedSheets = "";
    refreshMenu();
  });
  onSocketMessage("here", refreshMenu);
  for (const hook of REFRESH_HOOKS) Hooks.on(hook, () => refreshMenu());
  Hooks.on("updateToken", (_token, changes) => {
    if (["name", "hidden", "actorId", "actorLink"].some((key) => key in changes)) refreshMenu();
  });
}

/** Serialize what the menu depends on. Conditions matter only for a player's own costs. @param {P.Sheet[]} sheets */
function serializeSheets(sheets) {
  return JSON.stringify(
    sheets.map(omitHpState).map((sheet) => ({
      ...sheet,
      stats: sheet.player ? sheet.stats : { ...sheet.stats, conditions: null },
      trays: null,
    })),
  );
}

/** Read the sheets of the visible tokens on the current scenes. */
function readVisibleSheets() {
  return getCurrentScenes().flatMap(({ tokens }) =>
    tokens.contents.flatMap((token) => {
      const actor = !token.hidden && getDocumentActor(token);
      return actor ? getSystemAdapter().readSheet(actor, token) : [];
    }),
  );
}

/** Yield at least one batch, because an empty scene still needs the default menu. @param {P.Sheet[]} sheets */
function* splitIntoBatches(sheets) {
  /** @type {P.Sheet[]} */
  let batch = [];
  let batchLength = 0;
  for (const sheet of sheets) {
    const sheetLength = JSON.stringify(sheet).length;
    if (batchLength + sheetLength > MAX_BATCH_LENGTH && batch.length) {
      yield batch;
      [batch, batchLength] = [[], 0];
    }
    batch.push(sheet);
    batchLength += sheetLength;
  }
  yield batch;
}
