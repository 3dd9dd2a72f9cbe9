// Forwards healing and rests, which may cure wounds, from the records in each actor's `care` flag.
/** @import { Bridge } from "../bridge.mjs" */
/** @import { Outbox } from "../core/outbox.mjs" */
import { clampAmount } from "../core/bounds.mjs";
import {
  buildRecordDeletion,
  getActorByUuid,
  getActorFlags,
  getAllActors,
  getOwnRecords,
} from "../foundry/documents.mjs";

/** @param {Bridge} bridge @param {Outbox} outbox */
export function forwardHealing(bridge, outbox) {
  /** The command ids of sent records whose deletion is in progress. @type {Set<string>} */
  const pendingDeletions = new Set();

  /** @param {GameActor | null} actor */
  function enqueueRecords(actor) {
    if (!actor || !bridge.table.writer) return;
    for (const [key, record] of getOwnRecords(actor, getActorFlags(actor).care)) {
      const { remedy: untrustedRemedy, hp: previousHp, secret: isPrivate } = record;
      const id = `care:${key}`;
      if (pendingDeletions.has(id)) continue;
      outbox.enqueue({
        key: id,
        buildRequests() {
          const currentSheet = bridge.buildSheet(actor);
          const target = { ...currentSheet, stats: { ...currentSheet.stats, hp: clampAmount(previousHp) } };
          const remedy = {
            amount: clampAmount(untrustedRemedy?.amount),
            source: untrustedRemedy?.source,
            level: clampAmount(untrustedRemedy?.level),
            part: typeof untrustedRemedy?.part === "string" ? untrustedRemedy.part : null,
          };
          // The server ignores the HP in `target`, which the cure's rules need as it was before the healing.
          return [{ type: "care", id, target, remedy, private: Boolean(isPrivate), reported: true }];
        },
        async onSent() {
          pendingDeletions.add(id);
          await getActorByUuid(actor.uuid)
            ?.update(buildRecordDeletion("care", key))
            .finally(() => pendingDeletions.delete(id));
        },
      });
    }
  }

  bridge.table.subscribe(
    ({ reset }) => reset && bridge.table.writer && getAllActors().forEach(enqueueRecords),
  );
  Hooks.on("updateActor", ({ uuid }) => enqueueRecords(getActorByUuid(uuid)));
}
