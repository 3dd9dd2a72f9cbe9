/** The setup progress and the list of tables, which the page polls, and switching between tables. */

/** @import * as P from "protocol" */
import { table } from "../table-store.mjs";
import { getUrlParameter, setUrlParameter } from "../ui/render-loop.mjs";

const POLL_INTERVAL_MS = 2000;
const SETUP_QUERY = /** @type {const} */ ({ type: "get-setup" });
const TABLES_QUERY = /** @type {const} */ ({ type: "get-tables" });
const POLLED_TYPES = ["get-setup", "get-tables", "get-installation", "get-backups", "get-devices"];

/** The ids of the tables that had a Foundry world at the last poll. @type {Set<string> | undefined} */
let knownWorldTableIds;

export const watchSetup = () => table.watchQuery(SETUP_QUERY).reply;

export const watchTables = () => (table.isHost ? table.watchQuery(TABLES_QUERY).reply : undefined);

/** Poll for changes that no frame reports, while the Home tab or a table with no world is open. */
export function startSetupPolling() {
  setInterval(() => {
    if (table.status !== "up" || (getUrlParameter("tab") !== "home" && watchSetup()?.has_world)) return;
    table.invalidateQueries(POLLED_TYPES);
  }, POLL_INTERVAL_MS);
}

/** Select Home for a host until Foundry has sent a shot, and else Fight. Return undefined while loading. */
export function selectInitialTab() {
  const setup = watchSetup();
  if (!table.isReady || (table.isHost && !setup)) return undefined;
  const tabId = table.isHost && !(setup?.is_paired && setup.has_shots) ? "home" : "fight";
  setUrlParameter("tab", tabId);
  return tabId;
}

/** Switch to a world's table when that world pairs, unless this table has a world. Call it while rendering. */
export function followNewWorld() {
  if (watchSetup()?.has_world !== false) return;
  const worldTableIds = watchTables()
    ?.tables.filter(({ has_world }) => has_world)
    .map(({ id }) => id);
  if (!worldTableIds) return;
  const newId = worldTableIds.find((id) => knownWorldTableIds?.has(id) === false);
  knownWorldTableIds = new Set(worldTableIds);
  if (newId && !knownWorldTableIds.has(table.id)) switchTable(newId, "home");
}

/** Reload the console on the table `id`. @param {string} id @param {string} tab */
export function switchTable(id, tab) {
  const parameters = new URLSearchParams({ table: id, tab });
  const previousId = watchSetup()?.is_practice ? getUrlParameter("from") : table.id;
  for (const [name, value] of Object.entries({ from: previousId, lang: getUrlParameter("lang") }))
    if (value) parameters.set(name, value);
  location.assign(`?${parameters}`);
}

/** @param {boolean} rehearse Whether to start the scripted fight. */
export async function openPracticeTable(rehearse) {
  switchTable((await table.send({ type: "open-practice", rehearse })).table, rehearse ? "fight" : "practice");
}

/** Return the table from which the practice table was opened, or else the last one played.
 * @returns {P.TableView | undefined} */
export function findReturnTable() {
  const listing = watchTables();
  const campaigns = listing?.tables.filter(({ is_practice }) => !is_practice);
  return (
    campaigns?.find(({ id }) => id === getUrlParameter("from")) ??
    campaigns?.find(({ id }) => id === listing?.default)
  );
}
