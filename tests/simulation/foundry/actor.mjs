// A dnd5e actor: its writes, and the hooks that dnd5e calls when a user changes its HP.
import { MODULE_ID } from "../../../foundry-module/src/core/ids.mjs";
import { HP_PATHS } from "../../../foundry-module/src/systems/dnd5e/hit-points.mjs";
import { Collection, mergeChanges } from "./world.mjs";

export const MAX_HP_PATH = "system.attributes.hp.effectiveMax";

export class Actor {
  documentName = "Actor";
  flags = {};
  effects = new Collection();
  items = new Collection();
  pendingWriteCount = 0;
  /** Every HP change that a user made, with its true cause. */
  userChanges = [];
  testUserPermission = () => true;
  getDependentTokens = () => [this.placedToken];

  constructor(world, sheet) {
    const { hp, max_hp, temp_hp = 0, holding = [] } = sheet.stats;
    Object.assign(this, { world, initialSheet: sheet, uuid: sheet.id, hasPlayerOwner: sheet.player });
    this.system = { attributes: { hp: { value: hp, temp: temp_hp, effectiveMax: max_hp }, exhaustion: 0 } };
    const uuid = `Scene.s.Token.${sheet.id.slice(6)}`;
    this.placedToken = {
      documentName: "Token",
      uuid,
      actor: this,
      name: sheet.label,
      hidden: sheet.hidden,
      texture: { src: "icons/svg/mystery-man.svg" },
    };
    for (const { id } of holding) this.items.set(id, { id, system: { equipped: true } });
    world.actors.set(this.uuid, this);
  }

  get hpState() {
    const { hp, exhaustion } = this.system.attributes;
    return { hp: hp.value, maxHp: hp.effectiveMax, temp: hp.temp, exhaustion };
  }

  async update(changes) {
    const changesJson = JSON.stringify(changes);
    const changesHpState = Object.keys(changes).some((key) => key.startsWith("system."));
    const operation = changesHpState ? changes[`flags.${MODULE_ID}.ledger`].entries.at(-1).id : null;
    this.pendingWriteCount++;
    await this.world.scheduleWrite((tab) => {
      this.pendingWriteCount--;
      const before = JSON.stringify(this.hpState);
      mergeChanges(this, JSON.parse(changesJson));
      this.world.broadcastHook("updateActor", this, changes, {});
      if (!operation) return;
      // During a change of lease, two tabs can write the same values. The second write changes nothing.
      if (JSON.stringify(this.hpState) !== before) this.world.appliedOperationIds.push(operation);
      this.world.onOperation(tab);
    });
  }

  /** Follows dnd5e's `applyDamage`. `cause` is `damage`, `healing` or `temp`, in its full amount. */
  applyDamage(cause, message) {
    const { damage = 0, healing = 0, temp: grant = 0 } = cause;
    const [{ hp, maxHp, temp }, { currentTab: tab }] = [this.hpState, this.world];
    const [absorbed, options] = [Math.min(temp, damage), { originatingMessage: message }];
    const updates = {
      [HP_PATHS.hp]: Math.clamp(hp + healing - damage + absorbed, 0, maxHp),
      [HP_PATHS.temp]: Math.max(temp - absorbed, grant),
    };
    tab.callHook("dnd5e.calculateDamage", this, { temp: grant }, options);
    if (tab.callHook("dnd5e.preApplyDamage", this, damage - healing, updates, options))
      this.updateAsUser(updates, { cause, message: message?.id });
  }

  completeLongRest(extraChanges) {
    const { maxHp, exhaustion } = this.hpState;
    const updateData = {
      [HP_PATHS.hp]: maxHp,
      [HP_PATHS.temp]: 0,
      [HP_PATHS.exhaustion]: Math.max(0, exhaustion - 1),
    };
    this.world.currentTab.callHook("dnd5e.preRestCompleted", this, { updateData }, { exhaustionDelta: -1 });
    const cause = { restores_hp: true, clears_temp: true, recovers_exhaustion: 1 };
    this.updateAsUser({ ...updateData, ...extraChanges }, { cause }, { isRest: true });
  }

  /** Commit a user's update immediately, after the current tab's `preUpdateActor` hooks. */
  updateAsUser(updates, { cause, message = null }, options = {}) {
    const changes = mergeChanges({}, updates);
    this.world.currentTab.callHook("preUpdateActor", this, changes, options);
    const { tray, lastReport } = changes.flags?.[MODULE_ID] ?? {};
    const report = lastReport ? `hp:${lastReport.id}` : null;
    this.userChanges.push({ time: this.world.clock.now, cause, message, report, isTray: Boolean(tray) });
    mergeChanges(this, changes);
    this.world.broadcastHook("updateActor", this, changes, options);
  }

  updateEmbeddedDocuments(_type, updates) {
    return this.world.scheduleWrite(() => {
      for (const { _id, ...changes } of updates) mergeChanges(this.items.get(_id), changes);
      this.#broadcastEmbeddedHook("updateItem");
    });
  }

  deleteEmbeddedDocuments(_type, ids, options) {
    return this.world.scheduleWrite((tab) => {
      for (const id of ids.filter((id) => this.effects.has(id))) this.setEffect(id, null, options);
      this.world.onEffectDeleted(tab);
    });
  }

  /** @param {object | null} effect Null deletes it. */
  setEffect(id, effect, options = {}) {
    if (effect) this.effects.set(id, effect);
    else this.effects.delete(id);
    this.#broadcastEmbeddedHook(effect ? "createActiveEffect" : "deleteActiveEffect", id, options);
  }

  #broadcastEmbeddedHook(hook, id, options) {
    this.world.broadcastHook(hook, { id, uuid: `${this.uuid}.Child.id`, parent: this }, options);
  }
}
