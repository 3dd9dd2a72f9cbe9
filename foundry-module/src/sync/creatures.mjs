// Reconciles each actor's HP and effects with the server's view of it, and reports manual changes.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */

import { RequestError } from "../../shared/socket-client.mjs";
import { reportError } from "../bridge.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import { applyOperationOnce, clearReceipts } from "../core/operations.mjs";
import { isUnfinished } from "../core/table-store.mjs";
import { isTestUuid } from "../core/test-documents.mjs";
import {
  buildRecordDeletion,
  getActorByUuid,
  getActorFlags,
  getAllActors,
  getMessageById,
  getMessageFlags,
  getModuleEffects,
  getOwnRecords,
  readLedger,
} from "../foundry/documents.mjs";
import { showNotification, t } from "../foundry/dom.mjs";
import { isModuleDeletion } from "../foundry/effects.mjs";
import { listEmbeddedMessages } from "../foundry/embedded-rolls.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { findCopies, updateIdentity } from "./identity.mjs";
import { syncPortraits } from "./portraits.mjs";
import { syncRoster } from "./roster.mjs";
import { isTracked, SheetReporter } from "./sheets.mjs";
import { DAMAGE_KINDS } from "./waiting-events.mjs";

/** @typedef {(actor: GameActor, isAtZeroHp: boolean) => Promise<void>} ZeroHpListener */

/** @param {Bridge} bridge @param {ZeroHpListener} [onZeroHpOverride] Called when an override moves HP to or from 0. */
export function syncActors(bridge, onZeroHpOverride) {
  const { table } = bridge;
  const reconciler = new ActorReconciler(bridge, onZeroHpOverride);
  const scheduleReconcile = createKeyedScheduler(
    (uuid) =>
      reconciler.reconcileActor(uuid).catch((error) => {
        // Ignore a write that failed because the actor was deleted. The deletion schedules another run.
        if (getActorByUuid(uuid) || error instanceof RequestError) throw error;
      }),
    reportError,
  );

  /** @param {string | null | undefined} uuid */
  const scheduleActor = (uuid) => void (uuid && table.writer && !isTestUuid(uuid) && scheduleReconcile(uuid));
  const scheduleKnownActors = () => [...table.creatures.keys()].forEach(scheduleActor);
  const scheduleAfterDeletion = () => {
    for (const { uuid } of findCopies()) scheduleActor(uuid);
    scheduleKnownActors();
  };
  /** @param {foundry.abstract.Document.Any} document An item, or an effect on an actor or on its item. */
  const scheduleParentActor = (document) => scheduleActor(document.uuid?.match(/^.*Actor\.\w+/)?.[0]);

  table.subscribe(({ reset, creatures, incidents }) => {
    if (reset && table.writer) reconciler.startLease();
    if (reset && table.writer) for (const { uuid } of getAllActors()) scheduleActor(uuid);
    for (const { id } of creatures) scheduleActor(id);
    for (const { target } of incidents) scheduleActor(target);
  });

  syncRoster(bridge, reconciler.sheetReporter);
  syncPortraits(bridge, scheduleActor);

  Hooks.on("createActor", ({ uuid }) => scheduleActor(uuid));
  Hooks.on("updateActor", ({ uuid, isToken }) => {
    scheduleActor(uuid);
    // A copy whose source's HP changes is a separate creature.
    if (isToken) for (const copy of findCopies(uuid)) scheduleActor(copy.uuid);
  });
  Hooks.on("createToken", ({ actor }) => scheduleActor(actor?.uuid));
  Hooks.on("updateToken", ({ actor }) => scheduleActor(actor?.uuid));
  Hooks.on("createScene", ({ tokens }) => tokens.forEach(({ actor }) => void scheduleActor(actor?.uuid)));
  Hooks.on("createActiveEffect", (effect) => {
    reconciler.moduleDeletedEffectIds.delete(effect.id);
    scheduleParentActor(effect);
  });
  Hooks.on("updateActiveEffect", scheduleParentActor);
  Hooks.on("deleteActiveEffect", (effect, options) => {
    if (isModuleDeletion(options)) reconciler.recordModuleDeletion(effect.id);
    scheduleParentActor(effect);
  });
  Hooks.on("createItem", scheduleParentActor);
  Hooks.on("updateItem", scheduleParentActor);
  Hooks.on("deleteItem", scheduleParentActor);
  Hooks.on("deleteActor", scheduleKnownActors);
  Hooks.on("deleteToken", scheduleAfterDeletion);
  Hooks.on("deleteScene", scheduleAfterDeletion);
  // Marking a damage roll as sent can make its tray record obsolete.
  Hooks.on("updateChatMessage", (message) => {
    const kinds = [message, ...listEmbeddedMessages(message)].map((part) => getMessageFlags(part)?.kind);
    if (kinds.some((kind) => DAMAGE_KINDS.includes(kind ?? ""))) scheduleKnownActors();
  });
}

/** A run returns after any request that changes the server's view, because the new view schedules the next run. */
export class ActorReconciler {
  /** Resolves once the server has the sheets sent at the start of this lease. @type {Promise<unknown>} */
  #initialReport = Promise.resolve();
  /** An earlier lease holder's deletion can land late, and is no manual cure. @type {Set<string | null>} */
  moduleDeletedEffectIds = new Set();
  /** The effects that this tab has written, and the operations that it has confirmed. @type {Set<string | null>} */
  #ownIds = new Set();
  /** The last report under this lease, by the UUID of an actor that refused an effect. @type {Map<string, string>} */
  #partialReports = new Map();

  /** @param {Bridge} bridge @param {ZeroHpListener} [onZeroHpOverride] */
  constructor(bridge, onZeroHpOverride) {
    this.onZeroHpOverride = onZeroHpOverride;
    this.bridge = bridge;
    this.client = bridge.client;
    this.table = bridge.table;
    this.adapter = getSystemAdapter();
    this.sheetReporter = new SheetReporter(bridge);
  }

  startLease() {
    this.#partialReports.clear();
    this.#ownIds.clear();
    this.#initialReport = this.sheetReporter.sendAllSheets().catch(reportError);
  }

  /** @param {string} uuid */
  async reconcileActor(uuid) {
    // After a restore, the server cancels a queued operation that the current sheets contradict.
    await this.#initialReport;
    if (this.table.writer && !this.#isViewTrusted(uuid)) await this.client.ping();
    const view = this.table.creatures.get(uuid);
    if (!this.table.writer || (view && !view.hosted)) return;
    const actor = getActorByUuid(uuid);
    if (!actor) this.sheetReporter.forgetSheet(uuid);
    if (!actor) return view && this.#reportDeletion(view);
    if (view?.operation) return this.#applyOperation(actor, view.operation);
    if (!view?.wounds.length && this.adapter.isDiscardedForm(actor)) return;
    if (!view?.wounds.length) {
      // The sheet may bring this actor the wounds of a creature that it replaces.
      await this.sheetReporter.sendChangedSheet(actor);
      if (!this.table.writer || this.table.creatures.get(uuid) !== view) return;
    }

    const removedWound = view?.wounds.find(
      ({ effect, shown }) =>
        shown && actor.effects.get(effect)?.disabled !== false && !this.moduleDeletedEffectIds.has(effect),
    );
    if (removedWound)
      return this.client.request({ type: "remove-wound", creature: uuid, wound: removedWound.id });

    for (const { id } of view?.effects ?? []) this.#ownIds.add(id);
    // Without a view, any module effect was copied with a duplicated token.
    const refusedIds = await this.adapter.writeEffects(actor, view?.effects ?? [], view?.retracted_effects);
    if (view && !view.synced && (await this.#reportEffects(actor, view.effects, refusedIds))) return;
    if (!this.table.writer) return;
    // The sheet goes first, because it is built from the flags that the next two steps change.
    await this.sheetReporter.sendChangedSheet(actor);
    await updateIdentity(this.bridge, actor);
    await this.#deleteObsoleteRecords(actor);
  }

  /**
   * Return whether this tab may write to the actor `uuid` without a round trip to confirm its lease. With a stale
   * view, it would delete what the next lease holder wrote. An operation is idempotent, so any tab may apply it.
   * @param {string} uuid
   */
  #isViewTrusted(uuid) {
    const [view, actor] = [this.table.creatures.get(uuid), getActorByUuid(uuid)];
    if (view?.operation) return true;
    if (!actor) return this.client.hasRecentFrame;
    const effectIds = getModuleEffects(actor).map(({ id }) => id);
    const receiptIds = readLedger(actor)
      .filter(({ receipt }) => receipt)
      .map(({ id }) => id);
    const ids = [...effectIds, ...receiptIds];
    if (!view && !ids.length && !isTracked(actor)) return true;
    // Deleting a tray record that the next lease holder still needs would apply its roll twice.
    if (getOwnRecords(actor, getActorFlags(actor).tray).length) return false;
    return this.client.hasRecentFrame && ids.every((id) => this.#ownIds.has(id));
  }

  /** @param {string | null} effectId */
  recordModuleDeletion(effectId) {
    this.moduleDeletedEffectIds.add(effectId);
    this.#ownIds.delete(effectId);
  }

  /** @param {GameActor} actor @param {P.Operation} operation */
  async #applyOperation(actor, operation) {
    const hpAdapter = this.adapter.createHpAdapter(actor);
    const isRetry = hpAdapter.getLedger().some(({ id }) => id === operation.id);
    const hasTrayDamage = Boolean(operation.message && hpAdapter.getTrayDamage(operation.message));
    const wasAtZeroHp = hpAdapter.readState().hp === 0;
    const receipt = await applyOperationOnce(operation, hpAdapter);
    const isAtZeroHp = hpAdapter.readState().hp === 0;
    if (operation.override && isAtZeroHp !== wasAtZeroHp)
      this.onZeroHpOverride?.(actor, isAtZeroHp).catch(reportError);
    if (!isRetry) await this.adapter.promptConcentration(actor, operation, hasTrayDamage).catch(reportError);
    await this.client.request({ type: "applied", creature: actor.uuid, operation: operation.id, receipt });
    this.#ownIds.add(operation.id);
  }

  /**
   * Report every written effect, including one deleted since, so that the next run detects the deletion. A
   * refused effect is left out, or its absence would cure its wound. Return whether a report was sent.
   * @param {GameActor} actor @param {P.PublicEffect[]} effects @param {string[]} refusedIds
   */
  async #reportEffects(actor, effects, refusedIds) {
    const { uuid, name } = actor;
    const writtenIds = effects.map(({ id }) => id).filter((id) => !refusedIds.includes(id));
    // After a refusal the view never becomes `synced`, so the same report must not be repeated.
    const report = JSON.stringify([writtenIds, refusedIds]);
    if (this.#partialReports.get(uuid) === report) return false;
    this.#partialReports.delete(uuid);
    if (refusedIds.length) {
      const names = effects.filter(({ id }) => refusedIds.includes(id)).map((effect) => effect.name);
      showNotification("warn", t("EffectRefused", { name, effects: names.join(", ") }), { permanent: true });
      this.#partialReports.set(uuid, report);
    }
    const sheets = getActorByUuid(uuid) ? this.sheetReporter.takeChangedSheets(actor) : [];
    const cards = this.bridge.cardConfirmations.takePendingCards();
    await this.client.request({ type: "synced", effects: { [uuid]: writtenIds }, cards, sheets });
    return true;
  }

  /** @param {P.CreatureView} view */
  async #reportDeletion({ id, wounds, operation, synced }) {
    const hasPrompt = [...this.table.incidents.values()].some(
      ({ target, prompt }) => prompt && target === id,
    );
    if (!(wounds.length || operation || !synced || hasPrompt)) return;
    // A copy takes over the creature, with its pending operations, before the server closes them.
    const sheets = findCopies(id)
      .slice(0, 1)
      .map((copy) => this.bridge.buildSheet(copy));
    await this.client.request({ type: "seen", sheets, gone: [id] });
  }

  /** Delete confirmed receipts, and tray records that no pending roll needs. @param {GameActor} actor */
  async #deleteObsoleteRecords(actor) {
    const isBlocked = () => !this.table.writer || this.table.creatures.get(actor.uuid)?.operation;
    if (!isBlocked()) await clearReceipts(this.adapter.createHpAdapter(actor));
    for (const [messageId] of getOwnRecords(actor, getActorFlags(actor).tray)) {
      const message = getMessageById(messageId);
      const isPending =
        (message && !getMessageFlags(message)?.sent) ||
        isUnfinished(this.table.findIncidentByDamageMessage(messageId));
      if (!isPending && !isBlocked()) await actor.update(buildRecordDeletion("tray", messageId));
    }
  }
}
