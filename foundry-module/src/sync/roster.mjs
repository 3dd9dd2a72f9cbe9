// Reports the creatures in a combat or on a current scene, so that the console lists them before any attack.
/** @import { Bridge } from "../bridge.mjs" */
/** @import { SheetReporter } from "./sheets.mjs" */
import { reportError } from "../bridge.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import { isTestUuid } from "../core/test-documents.mjs";
import { getCurrentScenes, getDocumentActor } from "../foundry/documents.mjs";

const DEBOUNCE_MS = 100;
/** The protocol's limit. */
const MAX_CREATURES = 200;
const ROSTER_HOOKS = /** @type {const} */ ([
  "canvasReady",
  "updateScene",
  "createToken",
  "deleteToken",
  "createCombat",
  "createCombatant",
  "deleteCombatant",
  "deleteCombat",
]);

/** Send the list whenever it changes. No hook in `ROSTER_HOOKS` fires for an attack.
 * @param {Bridge} bridge @param {SheetReporter} sheetReporter */
export function syncRoster({ client, table }, sheetReporter) {
  /** @type {string | undefined} */
  let sentList;
  const scheduleSync = createKeyedScheduler(async () => {
    if (!table.writer) return;
    const actors = listPresentActors();
    const present = actors.map(({ uuid }) => uuid);
    if (present.join() === sentList) return;
    sentList = present.join();
    await Promise.all([client.request({ type: "seen", present }), sheetReporter.sendFirstSheets(actors)]);
  }, reportError);
  const refreshRoster = foundry.utils.debounce(() => void scheduleSync("roster"), DEBOUNCE_MS);

  table.subscribe(({ reset }) => {
    if (!reset) return;
    sentList = undefined;
    refreshRoster();
  });
  for (const hook of ROSTER_HOOKS) Hooks.on(hook, () => refreshRoster());
}

/** List the combatants' actors and then the tokens' actors, including hidden ones. */
function listPresentActors() {
  const documents = [
    ...game.combats.contents.flatMap(({ turns }) => turns),
    ...getCurrentScenes().flatMap(({ tokens }) => tokens.contents),
  ];
  const actors = new Set(documents.flatMap((document) => getDocumentActor(document) ?? []));
  return [...actors].filter(({ uuid }) => !isTestUuid(uuid)).slice(0, MAX_CREATURES);
}
