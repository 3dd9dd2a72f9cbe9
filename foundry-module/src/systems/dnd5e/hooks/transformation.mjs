// Wild Shape and polymorph.
import { getEffectFlags, getPrimaryToken } from "../../../foundry/documents.mjs";
import { beginRevert, endRevert, findForms } from "../forms.mjs";

export function registerTransformationHooks() {
  trackReverts();
  protectModuleEffects();
}

function trackReverts() {
  Hooks.on("dnd5e.revertOriginalForm", beginRevert);
  // The hook above fires only on the reverting tab. Other tabs first see the token return to the original.
  Hooks.on("updateToken", (token, changes) => {
    if (!token.actorLink || !("actorId" in changes)) return;
    const newestForm = findForms(`Actor.${token.actorId}`).at(-1);
    if (newestForm && !getPrimaryToken(newestForm)) beginRevert(newestForm);
  });
  Hooks.on("updateActor", ({ uuid }, changes) => {
    if (foundry.utils.hasProperty(changes, "system.attributes.hp")) endRevert(uuid);
  });
}

/**
 * Stop dnd5e from deleting the module's effects while it transforms an unlinked token, which would be reported
 * as a manual cure. dnd5e has no hook for this, but it updates the token first and the actor last.
 */
function protectModuleEffects() {
  /** The UUIDs of the tokens that this tab is transforming. @type {Set<string | null | undefined>} */
  const transformingTokens = new Set();
  /** @param {foundry.abstract.Document.Any} document */
  const getTokenUuid = ({ uuid }) => uuid?.match(/^Scene\.\w+\.Token\.\w+/)?.[0];
  /** @param {object} data */
  const hasPreviousForm = (data) => foundry.utils.hasProperty(data, "flags.dnd5e.previousActorData");

  Hooks.on("preUpdateToken", (token, changes) => {
    // A second transformation keeps the flags of the first, but sets the token's name and size.
    const isRepeated = hasPreviousForm(token) && "name" in changes && "width" in changes;
    if (!token.actorLink && (hasPreviousForm(changes) || isRepeated)) transformingTokens.add(token.uuid);
  });
  Hooks.on(
    "preDeleteActiveEffect",
    (effect) => !(getEffectFlags(effect) && transformingTokens.has(getTokenUuid(effect))),
  );
  Hooks.on("preUpdateActor", (actor) => void transformingTokens.delete(getTokenUuid(actor)));
}
