// Only the tab that applies healing knows its full amount and source. It stores a record in the actor's
// `care` flag, in the same write as the HP, and the writer tab forwards that record when it is connected.
/** @import * as P from "../../types/protocol.js" */
import { generateId } from "../../shared/ids.mjs";
import { MODULE_ID } from "../core/ids.mjs";
import { getModuleEffects, readLedger } from "../foundry/documents.mjs";
import { isWorldPaired } from "../foundry/settings.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

/** Return whether the server has ever changed `actor`. It ignores other actors' healing. @param {GameActor} actor */
export const isHealingTracked = (actor) =>
  isWorldPaired() && (getModuleEffects(actor).length > 0 || readLedger(actor).length > 0);

/**
 * Build the update data that stores a healing record.
 * @param {GameActor} actor @param {P.Remedy} remedy
 * @param {{ previousHp?: number, isPrivate?: boolean }} [options] `previousHp` defaults to the current HP.
 */
export function buildHealingUpdate(actor, remedy, { previousHp, isPrivate = false } = {}) {
  const hp = previousHp ?? getSystemAdapter().createHpAdapter(actor).readState().hp;
  return {
    [`flags.${MODULE_ID}.care.${generateId()}`]: { actor: actor.uuid, remedy, hp, secret: isPrivate },
  };
}
