// The adapter for any system without its own. It reads actors through data paths, and uses Foundry's core rolls.
import { getDataPaths, OPPOSED_PATH_KEYS, readNumber } from "../../foundry/data-paths.mjs";
import {
  buildTestActorData,
  computeDamageTaken,
  createHpAdapter,
  getHealedAmount,
  readSheet,
} from "./actors.mjs";
import { writeEffects } from "./effects.mjs";
import { registerHooks } from "./hooks.mjs";
import { inferHpChangeSource } from "./hp-changes.mjs";
import { getSpeakerActor, readD20, rollSaveOrCheck } from "./messages.mjs";
import { getPreset } from "./presets.mjs";

/** @type {SystemAdapter} */
export const genericAdapter = {
  isKnownVersion: () => true,
  capabilityChecks: {},
  registerHooks,
  selfTest: { buildActorData: buildTestActorData, createRollSteps: () => ({}), assertWoundStats() {} },

  configurablePaths: {
    keys: ["hp", "maxHp", "armour", "ac", "bonus", ...OPPOSED_PATH_KEYS, "damage", "equipped"],
    hintKey: "Paths.SampleHint",
  },
  getDefaultDataPaths: () => getPreset()?.paths ?? {},

  hasHitPoints: (actor) => readNumber(actor, getDataPaths().hp) !== undefined,
  createHpAdapter,
  readSheet,
  writeEffects,
  computeDamageTaken,
  getArmourFormula: (actor) => getPreset()?.getArmourFormula?.(actor),
  getHealedAmount,
  inferHpChangeSource,
  async promptConcentration() {},
  getOriginalFormUuid: () => null,
  isDiscardedForm: () => false,
  isMessageBusy: () => false,

  messageReader: null,
  getSpeakerActor,
  readD20,
  readDamageType: () => ({ type: "", properties: [] }),
  rollAttackDamage: async () => undefined,
  rollSaveOrCheck,
  areAttackResultsHidden: () => false,

  getLabel: (_kind, id) => id.toUpperCase(),
  getOverflowMessageKey: () => `Strike.Overflow.${getPreset()?.overflowKey ?? "Other"}`,
};
