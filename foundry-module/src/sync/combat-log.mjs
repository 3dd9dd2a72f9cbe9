// Forwards the player characters in a combat. Only the party view uses them, so nothing is queued during an outage.
/** @import { Bridge } from "../bridge.mjs" */
/** @import { Outbox } from "../core/outbox.mjs" */
import { getDocumentActor } from "../foundry/documents.mjs";

/** @param {Bridge} bridge @param {Outbox} outbox */
export function forwardCombatLog(bridge, outbox) {
  // This is enqueued before the round's first turn, so that the party view is complete when a combat starts.
  Hooks.on("updateCombat", ({ combatants }, changes) => {
    if (!bridge.table.writer || !changes.round) return;
    const characters = combatants.contents
      .flatMap((combatant) => getDocumentActor(combatant) ?? [])
      .filter((actor) => actor.hasPlayerOwner);
    outbox.enqueue({
      *buildRequests() {
        for (const actor of characters) yield { type: "seen", sheets: [bridge.buildSheet(actor)] };
      },
    });
  });
}
