// Checks each dnd5e feature that the module needs, on an actor that is never stored.
import { MODULE_ID, TEST_DOCUMENT_ID } from "../../core/ids.mjs";
import { createTestWound } from "../../services/self-test-support.mjs";
import { hasTypedRollMessages } from "./compatibility.mjs";
import { buildDnd5eEffectData } from "./effects.mjs";
import { computeDamageTaken, createHpAdapter, HP_PATHS } from "./hit-points.mjs";
import { buildTestActorData, readWoundStats, WOUNDED_STATS } from "./test-actor.mjs";

/** @param {object} [overrides] */
function createTemporaryActor(overrides) {
  const data = /** @type {never} */ ({
    ...buildTestActorData(MODULE_ID),
    _id: TEST_DOCUMENT_ID,
    ...overrides,
  });
  return /** @type {Actor5e} */ (/** @type {unknown} */ (new Actor.implementation(data)));
}

/** Return whether the test wound changes `stat` as expected. @param {keyof typeof WOUNDED_STATS} stat */
function checkWoundedStat(stat) {
  const effects = [buildDnd5eEffectData(createTemporaryActor(), createTestWound(MODULE_ID))];
  return readWoundStats(createTemporaryActor({ effects }))[stat] === WOUNDED_STATS[stat];
}

/** Without `dnd5e.preApplyDamage`, the damage tray would apply a called shot's damage a second time. */
function checkPreApplyDamageHook() {
  const actor = Object.assign(createTemporaryActor(), { update: async () => {} });
  let updatedHp;
  const hookId = Hooks.on("dnd5e.preApplyDamage", (_actor, _amount, updates) => {
    updatedHp = updates[HP_PATHS.hp];
    return false;
  });
  try {
    actor.applyDamage(5).catch(() => {});
  } finally {
    Hooks.off("dnd5e.preApplyDamage", hookId);
  }
  return updatedHp === 38;
}

/** @param {string} messageType @param {string[]} fieldNames */
function hasMessageFields(messageType, fieldNames) {
  if (!hasTypedRollMessages()) return game.system.version.startsWith("5.");
  const { fields } = Reflect.get(CONFIG.ChatMessage.dataModels, messageType).schema;
  return fieldNames.every((name) => name in fields);
}

/** @type {CapabilityChecks} */
export const CAPABILITY_CHECKS = {
  "system.attributes.hp": () => {
    const actor = createTemporaryActor().clone({ [HP_PATHS.hp]: 7 }, { keepId: true });
    const { hp, temp, maxHp } = createHpAdapter(actor).readState();
    return hp === 7 && temp === 3 && maxHp === 40;
  },
  "Actor#calculateDamage": () =>
    computeDamageTaken(createTemporaryActor(), [{ amount: 11, type: "fire" }], 2) === 11,
  "dnd5e.preApplyDamage": checkPreApplyDamageHook,
  "system.attributes.movement": () => checkWoundedStat("speed"),
  "system.attributes.ac": () => checkWoundedStat("ac"),
  "system.abilities.*.save.roll.mode": () => checkWoundedStat("saves"),
  "Actor#rollSavingThrow, Actor#rollSkill": () =>
    ["rollSavingThrow", "rollSkill"].every((name) => name in createTemporaryActor()),
  "dnd5e.dice.aggregateDamageRolls": () => dnd5e.dice.aggregateDamageRolls,
  "dnd5e.attackRollVisibility": () => game.settings.get("dnd5e", "attackRollVisibility"),
  "ChatMessage#getAssociatedActivity": () => "getAssociatedActivity" in ChatMessage.implementation.prototype,
  "ChatMessage#system": () =>
    hasMessageFields("attack", ["origin", "activity", "mode"]) &&
    hasMessageFields("damage", ["origin", "targets"]) &&
    hasMessageFields("save", ["ability"]),
};
