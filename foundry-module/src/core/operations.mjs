// Applies the server's HP operations exactly once. An operation's id is stored in the same write as its HP.
/** @import * as P from "../../types/protocol.js" */

/** Large enough that a lagging tab still finds the operation that it is about to repeat. */
const MAX_LEDGER_ENTRIES = 30;

/**
 * @typedef {{ hp: number, maxHp: number, temp: number, exhaustion: number }} HpState
 * @typedef {{ id: string, message?: string, receipt?: P.Receipt }} LedgerEntry
 *   `receipt` is present until the server confirms it.
 * @typedef {{ amount: number, hp: number, temp: number }} TrayDamage
 *   The `amount` that the damage tray applied, and the resulting changes of `hp` and `temp`.
 *
 * @typedef {object} HpAdapter Access to one actor's HP, exhaustion, equipment and ledger.
 * @property {() => HpState & { maxExhaustion: number, equipped: string[] }} readState
 * @property {() => number} [getMaxHpLoss] The most that an operation may add to the maximum. The default is no limit.
 * @property {() => LedgerEntry[]} getLedger
 * @property {(messageId: string) => TrayDamage | undefined} getTrayDamage
 * @property {(changes: Partial<HpState>, ledger: LedgerEntry[], adoptedMessageId?: string) => Promise<void>} writeState
 *   Store `changes` and `ledger`, and delete the tray damage of `adoptedMessageId`, in one update.
 * @property {(itemIds: string[], isEquipped: boolean) => Promise<void>} setEquipped
 */

/**
 * Apply `operation` unless the ledger already has its id.
 * @param {P.Operation} operation
 * @param {HpAdapter} hpAdapter
 * @returns {Promise<P.Receipt>} A retry returns the same receipt.
 */
export async function applyOperationOnce(operation, hpAdapter) {
  const findEntry = () => hpAdapter.getLedger().find(({ id }) => id === operation.id);
  if (!findEntry()) await writeOperation(operation, hpAdapter);
  const entry = findEntry();
  if (!entry) throw new Error("Another module prevented the change.");
  if (!entry.receipt) return {};
  // Items need a separate write, which a retry completes.
  await hpAdapter.setEquipped(operation.equip ?? [], true);
  await hpAdapter.setEquipped(entry.receipt.dropped ?? [], false);
  return entry.receipt;
}

/**
 * Remove the receipts from the ledger, where players can read them. The server must have confirmed them all.
 * @param {HpAdapter} hpAdapter
 */
export async function clearReceipts(hpAdapter) {
  const ledger = hpAdapter.getLedger();
  if (!ledger.some(({ receipt }) => receipt)) return;
  const entries = ledger.map(({ receipt: _, ...entry }) => entry);
  await hpAdapter.writeState({}, entries);
}

/** Write the HP change of `operation` and its ledger entry. @param {P.Operation} operation @param {HpAdapter} hpAdapter */
function writeOperation(operation, hpAdapter) {
  const { id, message, heal = 0, damage = 0, loss = 0, exhaustion = 0, drop = [], equip = [] } = operation;
  const before = hpAdapter.readState();
  const trayDamage = message ? hpAdapter.getTrayDamage(message) : undefined;
  const remainingDamage = Math.max(0, damage - (trayDamage?.amount ?? 0));
  const restoredHp = before.hp + (operation.return_hp ?? 0);
  const restoredTempHp = Math.max(0, before.temp + (operation.return_temp ?? 0));
  const absorbedDamage = Math.min(restoredTempHp, remainingDamage);
  const maxHpChange = Math.min(operation.max_hp ?? 0, hpAdapter.getMaxHpLoss?.() ?? Infinity);
  const maxHp = Math.max(0, before.maxHp + maxHpChange);
  const healedHp = Math.max(restoredHp, Math.min(restoredHp + heal, maxHp));
  const damagedHp = healedHp - (remainingDamage - absorbedDamage) - loss;
  const after = {
    hp: Math.max(0, Math.min(damagedHp, maxHp < before.maxHp ? maxHp : Math.max(maxHp, before.hp))),
    maxHp,
    temp: restoredTempHp - absorbedDamage,
    exhaustion: Math.max(0, Math.min(before.exhaustion + exhaustion, before.maxExhaustion)),
  };
  const receipt = {
    hp: after.hp - before.hp + (trayDamage?.hp ?? 0),
    temp: after.temp - before.temp + (trayDamage?.temp ?? 0),
    exhaustion: after.exhaustion - before.exhaustion,
    dropped: drop.filter((itemId) => before.equipped.includes(itemId) || equip.includes(itemId)),
    ...(maxHp !== before.maxHp && { max_hp: maxHp - before.maxHp }),
  };
  // Omit unchanged values, which could overwrite a concurrent edit.
  const changes = Object.entries(after).filter(
    ([key, value]) => value !== before[/** @type {keyof HpState} */ (key)],
  );
  const entry = { id, receipt, ...(message && { message }) };
  const ledger = [...hpAdapter.getLedger(), entry].slice(-MAX_LEDGER_ENTRIES);
  return hpAdapter.writeState(
    Object.fromEntries(changes),
    ledger,
    trayDamage && message ? message : undefined,
  );
}
