// Decides whether a copied token is the same creature as its source. The server then reads that from the sheets.
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { getActorByUuid, getAllActors, getDocumentActor, getTokenByUuid } from "../foundry/documents.mjs";
import { getCopySourceUuid, hasOwnIdentity, writeIdentity } from "../foundry/identity.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { hasHpHistory } from "./sheets.mjs";

/** Return the unlinked actors that are copies of `uuid`, or of any actor. @param {string} [uuid] */
export const findCopies = (uuid) =>
  getAllActors().filter((actor) => {
    const sourceUuid = getCopySourceUuid(actor);
    return sourceUuid && sourceUuid === (uuid ?? sourceUuid);
  });

/**
 * Write the `identity` flags that `actor` needs. Call it only after the server has its current sheet.
 * @param {Bridge} bridge @param {GameActor} actor
 */
export async function updateIdentity(bridge, actor) {
  const view = bridge.table.creatures.get(actor.uuid);
  if (!actor.token) {
    // The flag makes the writer send the original form's sheet, even if the creature reverts in an outage.
    const original = view && getActorByUuid(getSystemAdapter().getOriginalFormUuid(actor));
    if (original && !hasOwnIdentity(original)) await writeIdentity(original);
    return;
  }
  if (hasOwnIdentity(actor)) return;
  const sourceUuid = getCopySourceUuid(actor);
  const source = getActorByUuid(sourceUuid);
  const needsIdentity = source ? !canReplace(actor, source) : sourceUuid || hasHpHistory(actor);
  if (needsIdentity || view?.wounds.length) await writeIdentity(actor);
}

/**
 * Return whether `copy` should become the creature if `source` is deleted: it is the source's reverted form, or it
 * is on another scene with the same HP.
 * @param {GameActor} copy @param {GameActor} source
 */
function canReplace(copy, source) {
  const { createHpAdapter, getOriginalFormUuid } = getSystemAdapter();
  if (getOriginalFormUuid(source) && !getOriginalFormUuid(copy)) return true;
  const hasSameHp = createHpAdapter(copy).readState().hp === createHpAdapter(source).readState().hp;
  return hasSameHp && copy.token?.parent !== source.token?.parent;
}

/** Report a deleted token whose deletion names its replacement. @param {Bridge} bridge */
export function forwardTokenReplacements(bridge) {
  Hooks.on("deleteToken", (token, options) => {
    const replacement = getTokenByUuid(foundry.utils.getProperty(options, `replacements.${token.id}`));
    const actor = getDocumentActor(replacement);
    if (!actor || token.actorLink || !bridge.table.writer) return;
    const sheet = { ...bridge.buildSheet(actor), replaces: `${token.uuid}.Actor.${token.actorId}` };
    bridge.client.request({ type: "seen", sheets: [sheet] }).catch(reportError);
  });
}
