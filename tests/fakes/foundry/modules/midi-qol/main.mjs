// Fake of midi-qol 14's attack, damage and healing workflows: it uses dnd5e's rolls without creating their messages,
// rolls damage immediately on a hit, and writes HP on the GM's tab. Tests set `fakeFoundry.midi`: `shield` is an
// AC bonus from a reaction, `isGlancing` puts a hit in `hitTargetsEC`, and `otherDamage` is a second activity's
// `{ formula, type, isSaved }`. `showsDamageDialog` turns off fast-forwarding for an activity with no attack.
import { IS_DND5E_6 } from "/fake-foundry/core/version.mjs";
import { AttackActivity, DamageActivity, HealActivity } from "/fake-foundry/dnd5e/activities.mjs";
import { DamageRoll } from "/fake-foundry/dnd5e/dice.mjs";

// The midi-qol release for dnd5e 6 renames this key.
const DAMAGE_OPTIONS_KEY = IS_DND5E_6 ? "options" : "calcDamageOptions";

fakeFoundry.midi = { shield: 0, sources: [] };

async function awaitHookListeners(hook, ...args) {
  for (const { fn } of Hooks.events[hook] ?? []) await fn(...args);
}

class Workflow {
  itemCardUuid = game.messages.contents.at(-1).uuid;
  hitTargets = new Set();
  hitTargetsEC = new Set();
  saves = new Set();
  attackRollModifierTracker = { disadvantage: { add: (source) => fakeFoundry.midi.sources.push(source) } };

  constructor(activity) {
    Object.assign(this, { activity, actor: activity.actor, item: activity.item });
    [this.target] = game.user.targets;
  }

  /** Discards any modifier that an earlier hook has set. */
  recordTargetACModifiers() {
    this.targetACModifiers = new Map([[this.target.actor.uuid, 0]]);
  }

  checkHits() {
    const { actor } = this.target;
    const { shield, isGlancing } = fakeFoundry.midi;
    const { total, isCritical, isFumble } = this.attackRoll;
    const ac = actor.system.attributes.ac.value + this.targetACModifiers.get(actor.uuid) + shield;
    if (isCritical || (!isFumble && total >= ac))
      (isGlancing ? this.hitTargetsEC : this.hitTargets).add(this.target);
  }

  damageSaveMultipliers() {
    return { defaultDamage: 1, bonusDamage: 1, otherDamage: 0.5, ammunition: 1 };
  }

  async rollOtherDamage() {
    const { formula, type, isSaved } = fakeFoundry.midi.otherDamage ?? {};
    if (formula) this.otherDamageRolls = [await new DamageRoll(formula, {}, { type }).evaluate()];
    if (isSaved) this.saves.add(this.target);
  }

  async applyDamage() {
    const { target: token, item, itemCardUuid } = this;
    const toDamage = ({ total, options }, multiplier) => ({ value: total * multiplier, type: options.type });
    const otherMultiplier = this.saves.has(token) ? this.damageSaveMultipliers().otherDamage : 1;
    const damages = [
      ...this.damageRolls.map((roll) => toDamage(roll, 1)),
      ...(this.otherDamageRolls ?? []).map((roll) => toDamage(roll, otherMultiplier)),
    ];
    const damageItem = {
      actorUuid: token.actor.uuid,
      targetUuid: token.document.uuid,
      totalDamage: token.actor.calculateDamage(damages).amount,
      [DAMAGE_OPTIONS_KEY]: { midi: { itemCardUuid, itemType: item.type } },
    };
    await awaitHookListeners("midi-qol.preTargetDamageApplication", token, {
      item,
      workflow: this,
      damageItem,
    });
    await game.users.activeGM.query("midi-qol.createReverseDamageCard", damageItem);
  }
}

AttackActivity.prototype._triggerSubsequentActions = async function ({ event }) {
  const workflow = new Workflow(this);
  [workflow.attackRoll] = (await this.rollAttack({ event, workflow }, {}, { create: false })) ?? [];
  if (!workflow.attackRoll) return;
  const { isCritical } = workflow.attackRoll;
  workflow.isCritical = isCritical;
  await awaitHookListeners("midi-qol.preCheckHits", workflow);
  // By default midi-qol does not check hits, and therefore applies no damage.
  const checksHits = (game.settings.get("midi-qol", "ConfigSettings").autoCheckHit ?? "none") !== "none";
  if (checksHits) {
    workflow.recordTargetACModifiers();
    workflow.checkHits();
  }
  await awaitHookListeners("midi-qol.AttackRollComplete", workflow);
  if (checksHits && !workflow.hitTargets.size && !workflow.hitTargetsEC.size) return;

  workflow.damageRolls = await this.rollDamage(
    { isCritical, workflow },
    { configure: false },
    { create: false },
  );
  await workflow.rollOtherDamage();
  if (checksHits) await workflow.applyDamage();
  await awaitHookListeners("midi-qol.RollComplete", workflow);
};

async function runWorkflowWithoutAttack() {
  const workflow = new Workflow(this);
  const dialog = { configure: Boolean(fakeFoundry.midi.showsDamageDialog) };
  workflow.damageRolls = await this.rollDamage({ workflow }, dialog, { create: false });
  if (!workflow.damageRolls) return;
  await workflow.applyDamage();
  await awaitHookListeners("midi-qol.RollComplete", workflow);
}

for (const { prototype } of [DamageActivity, HealActivity])
  prototype._triggerSubsequentActions = runWorkflowWithoutAttack;

Hooks.once("init", () => {
  game.settings.register("midi-qol", "ConfigSettings", { scope: "world", type: Object, default: {} });
  CONFIG.queries["midi-qol.createReverseDamageCard"] = async ({
    actorUuid,
    totalDamage,
    [DAMAGE_OPTIONS_KEY]: calcDamageOptions,
  }) => {
    if (!game.settings.get("midi-qol", "ConfigSettings").autoApplyDamage?.includes("yes")) return;
    const actor = fromUuidSync(actorUuid);
    const { value, temp, effectiveMax } = actor.system.attributes.hp;
    const absorbed = Math.clamp(totalDamage, 0, temp ?? 0);
    const updates = {
      "system.attributes.hp.temp": (temp ?? 0) - absorbed,
      "system.attributes.hp.value": Math.clamp(value - totalDamage + absorbed, 0, effectiveMax),
    };
    const options = {
      ...calcDamageOptions,
      originatingMessage: fromUuidSync(calcDamageOptions.midi.itemCardUuid),
    };
    if (Hooks.call("dnd5e.preApplyDamage", actor, totalDamage, updates, options) !== false)
      await actor.update(updates);
  };
});
