import { OPPOSED_PATH_KEYS } from "../../foundry/data-paths.mjs";
import { CAPABILITY_CHECKS } from "./capability-checks.mjs";
import { isKnownVersion } from "./compatibility.mjs";
import { promptConcentration } from "./concentration.mjs";
import { writeEffects } from "./effects.mjs";
import { getOriginalFormUuid, isDiscardedForm } from "./forms.mjs";
import { computeDamageTaken, createHpAdapter, getHealedAmount, hasHitPoints } from "./hit-points.mjs";
import { registerDamageBindingHooks } from "./hooks/damage-binding.mjs";
import { registerDamageTrayHook } from "./hooks/damage-tray.mjs";
import { registerDisabledItemHooks } from "./hooks/disabled-items.mjs";
import { registerHealingHooks } from "./hooks/healing.mjs";
import { inferHpChangeSource, registerHpChangeHooks } from "./hooks/hp-changes.mjs";
import { registerLegendaryResistanceHooks } from "./hooks/legendary-resistance.mjs";
import { readWorkflowCard, readWorkflowDamage, registerMidiHooks } from "./hooks/midi-qol.mjs";
import { registerOpposedAttackHook } from "./hooks/opposed-attack.mjs";
import { isMessageBusy, registerQuickRollApplyHook, registerQuickRollHooks } from "./hooks/quick-rolls.mjs";
import { registerRollHooks } from "./hooks/rolls.mjs";
import { registerTransformationHooks } from "./hooks/transformation.mjs";
import {
  getSpeakerActor,
  getUsageId,
  hasNonDamageParts,
  isDamageRollFor,
  readBaseDice,
  readD20,
  readDamageRoll,
  readDamageType,
  readSourceName,
  readSpell,
  readWeapon,
} from "./messages.mjs";
import { rollAttackDamage, rollSaveOrCheck } from "./rolls.mjs";
import { systemSelfTest } from "./self-test.mjs";
import { readManeuverDc, readSheet } from "./sheets.mjs";

/** @type {SystemAdapter} */
export const dnd5eAdapter = {
  isKnownVersion,
  capabilityChecks: CAPABILITY_CHECKS,
  registerHooks(bridge) {
    registerDisabledItemHooks();
    registerQuickRollApplyHook();
    registerRollHooks();
    registerDamageBindingHooks();
    registerDamageTrayHook(bridge);
    registerHealingHooks();
    registerHpChangeHooks();
    registerTransformationHooks();
    registerOpposedAttackHook();
    registerMidiHooks(bridge);
    registerQuickRollHooks();
    registerLegendaryResistanceHooks(bridge);
  },
  selfTest: systemSelfTest,

  // dnd5e has no stats for the `opposed-2d6` rulebook, so the GM supplies their paths.
  configurablePaths: { keys: OPPOSED_PATH_KEYS, hintKey: "Paths.OpposedHint" },
  getDefaultDataPaths: () => ({}),

  hasHitPoints,
  createHpAdapter,
  readSheet,
  readManeuverDc,
  writeEffects,
  computeDamageTaken: computeDamageTaken,
  getArmourFormula: () => undefined,
  getHealedAmount,
  inferHpChangeSource,
  promptConcentration,
  getOriginalFormUuid,
  isDiscardedForm,
  isMessageBusy,

  messageReader: {
    getUsageId,
    readWeapon,
    readDamageRoll: readDamageRoll,
    readBaseDice,
    readSourceName,
    isDamageRollFor,
    hasNonDamageParts,
    readSpell,
    readWorkflowCard,
    readWorkflowDamage,
  },
  getSpeakerActor,
  readD20,
  readDamageType,
  rollAttackDamage,
  rollSaveOrCheck,
  areAttackResultsHidden: () => game.settings.get("dnd5e", "attackRollVisibility") === "none",

  getLabel: (kind, id) => dnd5e.config[kind][id]?.label || id.toUpperCase(),
  getOverflowMessageKey: () => null,
};
