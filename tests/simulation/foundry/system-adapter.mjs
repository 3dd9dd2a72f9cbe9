// The part of `SystemAdapter` that the simulated tabs use. HP and the ledger go through the real dnd5e code;
// sheets, effects and messages are plain data.
import { MODULE_ID } from "../../../foundry-module/src/core/ids.mjs";
import { getModuleEffects } from "../../../foundry-module/src/foundry/documents.mjs";
import { deleteModuleEffects } from "../../../foundry-module/src/foundry/effects.mjs";
import { createSheet } from "../../../foundry-module/src/foundry/sheets.mjs";
import {
  createHpAdapter,
  getHealedAmount,
  hasHitPoints,
} from "../../../foundry-module/src/systems/dnd5e/hit-points.mjs";
import { inferHpChangeSource } from "../../../foundry-module/src/systems/dnd5e/hooks/hp-changes.mjs";

function readSheet(actor) {
  const { hp, maxHp, temp, exhaustion, equipped } = createHpAdapter(actor).readState();
  const { stats } = actor.initialSheet;
  const holding = stats.holding?.filter(({ id }) => equipped.includes(id));
  // No rule reads this score. It tells the checks how many of the users' changes the sheet includes.
  const scores = { int: actor.userChanges.length };
  return createSheet(actor, { ...stats, hp, max_hp: maxHp, temp_hp: temp, exhaustion, holding, scores });
}

async function writeEffects(actor, effects) {
  const { world } = actor;
  const obsoleteIds = getModuleEffects(actor)
    .map(({ id }) => id)
    .filter((id) => !effects.some((effect) => effect.id === id));
  const changedEffects = effects
    .map((effect) => ({
      id: effect.id,
      disabled: false,
      flags: { [MODULE_ID]: { text: JSON.stringify(effect) } },
    }))
    .filter(({ id, flags }) => actor.effects.get(id)?.flags[MODULE_ID].text !== flags[MODULE_ID].text);
  world.publicTexts.push(...changedEffects.map(({ flags }) => flags[MODULE_ID].text));
  if (obsoleteIds.length) await deleteModuleEffects(actor, obsoleteIds);
  if (changedEffects.length)
    await world.scheduleWrite(() => changedEffects.map((effect) => actor.setEffect(effect.id, effect)));
  return [];
}

function computeDamageTaken(actor, parts, multiplier = 1) {
  const getFactor = (type) => (actor.initialSheet.stats.resistances?.includes(type) ? 0.5 : 1);
  return parts.reduce((sum, { amount, type }) => sum + Math.floor(amount * multiplier * getFactor(type)), 0);
}

export const simulatedAdapter = {
  hasHitPoints,
  createHpAdapter,
  getHealedAmount,
  inferHpChangeSource,
  getDefaultDataPaths: () => ({}),
  readSheet,
  writeEffects,
  computeDamageTaken,
  promptConcentration: async () => {},
  getOriginalFormUuid: () => null,
  isDiscardedForm: () => false,
  isMessageBusy: () => false,
  getSpeakerActor: (message) => message.actor,
  readD20: (message) => message.rollResult,
  areAttackResultsHidden: () => false,
  messageReader: {
    getUsageId: (message) => message.usageId,
    readWeapon: () => ({ name: "Axe" }),
    readDamageRoll: (message) => message.rollResult,
    readBaseDice: () => "2d8",
  },
};
