import { MODULE_ID } from "../core/ids.mjs";
import { buildKeyDeletion } from "../foundry/compatibility.mjs";
import { getEffectFlags } from "../foundry/documents.mjs";
import { storeMenu, storePairing } from "../foundry/settings.mjs";

/** @typedef {{ flags: object, update(changes: object): Promise<unknown> }} FlaggedDocument */

/**
 * Delete the module's effects, flags and settings from the world. It is safe to rerun after an interruption.
 * @returns The number of deleted `effects`, and the number of documents whose `flags` were deleted.
 */
export async function removeModuleData() {
  // Clearing the world id disconnects every GM tab, so that none writes the data back.
  await storePairing(undefined);
  await game.settings.set(MODULE_ID, "world", "");
  await storeMenu(null);

  const counts = { effects: 0, flags: 0 };
  /** @param {FlaggedDocument} document */
  async function deleteFlags(document) {
    if (!(MODULE_ID in document.flags)) return;
    await document.update(buildKeyDeletion("flags", MODULE_ID));
    counts.flags += 1;
  }
  /** @param {Actor.Implementation} actor */
  async function cleanActor(actor) {
    const effectIds = actor.effects
      .filter((effect) => Boolean(getEffectFlags(effect)))
      .flatMap(({ id }) => id ?? []);
    if (effectIds.length) await actor.deleteEmbeddedDocuments("ActiveEffect", effectIds);
    counts.effects += effectIds.length;
    for (const document of [actor, ...actor.items]) await deleteFlags(document);
  }

  // Clean world actors first, because unlinked tokens inherit from them.
  for (const actor of game.actors) await cleanActor(actor);
  for (const token of game.scenes.contents.flatMap(({ tokens }) => tokens.contents)) {
    if (!token.actorLink && token.actor) await cleanActor(token.actor);
    await deleteFlags(token);
  }
  for (const item of game.items) await deleteFlags(item);

  // There may be thousands of messages, so update them in one batch.
  const messages = game.messages.filter(({ flags }) => MODULE_ID in flags);
  await ChatMessage.updateDocuments(
    messages.map(({ id }) => ({ _id: id, ...buildKeyDeletion("flags", MODULE_ID) })),
  );
  counts.flags += messages.length;

  const worldSettings = /** @type {Iterable<Setting>} */ (game.settings.storage.get("world"));
  for (const setting of [...worldSettings])
    if (setting.key.startsWith(`${MODULE_ID}.`)) await setting.delete();
  return counts;
}
