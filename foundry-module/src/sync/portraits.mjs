// Sends the server a thumbnail of each visible token's art, once per image.
/** @import { Bridge } from "../bridge.mjs" */
import { RequestError } from "../../shared/socket-client.mjs";
import { reportError } from "../bridge.mjs";
import { getCurrentScenes, getDocumentActor } from "../foundry/documents.mjs";
import { createThumbnail, getPortraitSource, storedPortraitKeys } from "../foundry/portraits.mjs";

const DEBOUNCE_MS = 100;
const PORTRAIT_HOOKS = /** @type {const} */ (["canvasReady", "updateScene", "createToken", "updateToken"]);

/** @param {Bridge} bridge @param {(uuid: string) => void} scheduleActor Resends a sheet that has changed. */
export function syncPortraits({ client, table }, scheduleActor) {
  /** The sources that have been tried under this lease. @type {Set<string>} */
  const attemptedSources = new Set();

  /** @param {string} source */
  async function storePortrait(source) {
    const thumbnail = await createThumbnail(source);
    if (!thumbnail) return;
    const { keys } = await client.request({ type: "get-portraits", keys: [thumbnail.key] });
    if (!keys.length) await client.request({ type: "add-portrait", ...thumbnail });
    storedPortraitKeys.set(source, thumbnail.key);
    // The party view shows a player's creature before any command carries its sheet.
    for (const entry of listTokenSources())
      if (entry.source === source && entry.actor.hasPlayerOwner) scheduleActor(entry.actor.uuid);
  }

  const refreshPortraits = foundry.utils.debounce(() => {
    for (const { source } of table.writer ? listTokenSources() : []) {
      if (attemptedSources.has(source)) continue;
      attemptedSources.add(source);
      storePortrait(source).catch(reportUnexpectedError);
    }
  }, DEBOUNCE_MS);

  table.subscribe(({ reset }) => {
    if (!reset) return;
    attemptedSources.clear(); // a restore may have removed their images
    refreshPortraits();
  });
  for (const hook of PORTRAIT_HOOKS) Hooks.on(hook, () => refreshPortraits());
}

function listTokenSources() {
  return getCurrentScenes().flatMap(({ tokens }) =>
    tokens.contents.flatMap((token) => {
      const actor = getDocumentActor(token);
      const source = actor && getPortraitSource(actor, token);
      return actor && source ? { actor, source } : [];
    }),
  );
}

/** Ignore a refusal, as from a full table, because the body diagram is then shown. @param {unknown} error */
function reportUnexpectedError(error) {
  if (!(error instanceof RequestError)) reportError(error);
}
