// Foundry moves a token to another scene, or pastes one, by creating a copy with a new id. The `identity` flag holds
// the UUID under which the server knows a creature, so a copy's flag names the actor that it was copied from.
import { MODULE_ID } from "../core/ids.mjs";
import { getActorByUuid } from "./documents.mjs";

const IDENTITY_PATH = `flags.${MODULE_ID}.identity`;

/** @param {object} document */
const readIdentity = (document) => foundry.utils.getProperty(document, IDENTITY_PATH);

/** Return whether `actor` has been marked as known to the server. @param {GameActor} actor */
export const hasOwnIdentity = (actor) => readIdentity(actor.token ?? actor) === actor.uuid;

/** The flag is on an unlinked actor's token, because a system may replace the actor's data. @param {GameActor} actor */
export function writeIdentity(actor) {
  const document = /** @type {Pick<GameActor, "update">} */ (actor.token ?? actor);
  return document.update({ [IDENTITY_PATH]: actor.uuid });
}

/** Return the UUID of the unlinked actor that `actor` is a copy of, if any. @param {GameActor} actor */
export function getCopySourceUuid(actor) {
  const uuid = actor.token && readIdentity(actor.token);
  if (typeof uuid !== "string" || !/^Scene(\.\w{1,16}){5}$/.test(uuid) || uuid === actor.uuid)
    return undefined;
  // "Assign Token" copies a token's flags to the prototype, and so to every new token.
  return uuid === readIdentity(actor.prototypeToken) ? undefined : uuid;
}

/** Return the UUID of the deleted actor that `actor` is a copy of, if any. @param {GameActor} actor */
export function getReplacedUuid(actor) {
  const uuid = getCopySourceUuid(actor);
  return getActorByUuid(uuid) ? undefined : uuid;
}
