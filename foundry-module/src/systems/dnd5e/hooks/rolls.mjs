// Applies aims and wounds to dnd5e's rolls, in the tab that rolls. These hooks cannot wait for the server.
import { MODULE_ID } from "../../../core/ids.mjs";
import { sumBonuses } from "../../../core/modifiers.mjs";
import { applyRollMode } from "../../../foundry/compatibility.mjs";
import { buildSpeaker, getActiveEffectFlags } from "../../../foundry/documents.mjs";
import { h, showNotification, t } from "../../../foundry/dom.mjs";
import { isWorldPaired } from "../../../foundry/settings.mjs";
import { getArmedAim, getRequiredAcBonus, setArmedAim } from "../../../services/aim-selection.mjs";
import { keepWindowOnScreen } from "../../../ui/window.mjs";
import { getCurrentTurnId } from "../attack-history.mjs";
import { PendingRoll } from "../pending-roll.mjs";
import { getMessageTargets, setMessageTargets } from "../roll-message.mjs";
import { renderRollDialog } from "../ui/roll-dialog.mjs";

/** Each roll has its own process object, so an aim cannot leak into a later roll. @type {WeakMap<RollProcess, PendingRoll>} */
const pendingRolls = new WeakMap();

export function registerRollHooks() {
  Hooks.on("dnd5e.preRoll", (process, _dialog, message) => {
    const roll = isWorldPaired() ? PendingRoll.fromProcess(process) : null;
    if (roll) pendingRolls.set(process, roll);
    return !(roll?.kind === "save" && postAutomaticFailure(roll, message));
  });

  Hooks.on("renderRollConfigurationDialog", (app, element) => {
    const roll = pendingRolls.get(app.config);
    if (roll) renderRollDialog(roll, element);
    if (isWorldPaired()) keepWindowOnScreen(app, element);
  });

  Hooks.on("dnd5e.postBuildRollConfig", (process, config, index) => {
    const roll = pendingRolls.get(process);
    if (roll) adjustRollConfig(roll, config, index);
  });

  // In an earlier hook, the dialog's button would overwrite the advantage mode.
  Hooks.on("dnd5e.postRollConfiguration", (rolls, process, _dialog, message) => {
    const roll = pendingRolls.get(process);
    if (!roll || !rolls.length) return;
    if (roll.kind === "damage") return;
    const modes = applyAdvantageMode(roll, /** @type {D20Roll} */ (rolls[0]));
    if (roll.kind === "attack") consumeArmedAim(roll);
    if (!roll.target) return;
    setMessageFlags(message, {
      kind: "attack",
      target: roll.target.uuid,
      part: roll.part || null,
      words: roll.words,
      maneuverDc: roll.maneuverDc,
      others: roll.bystanders.map(({ uuid }) => uuid),
      turn: getCurrentTurnId(),
      ...modes,
    });
    // `midi-qol.mjs` adds the bonus to a workflow's own hit check.
    if (!process.workflow)
      raiseTargetAc(
        /** @type {D20Roll} */ (rolls[0]),
        message,
        getRequiredAcBonus(roll.aim, modes.disadvantage),
      );
    if (modes.disadvantage && roll.aim?.mode === "disadvantage")
      showNotification("warn", t("Picker.WasVoid"));
  });
}

/** Add `bonus` to the AC by which dnd5e shows a hit or a miss. @param {D20Roll} d20 @param {MessageConfig} message @param {number} bonus */
function raiseTargetAc(d20, message, bonus) {
  if (!bonus) return;
  if (typeof d20.options.target === "number") d20.options.target += bonus;
  const targets = getMessageTargets(message);
  setMessageTargets(
    message,
    targets.map((target) => ({ ...target, ac: target.ac === null ? null : target.ac + bonus })),
  );
}

/** Clear the armed aim, which applies to one attack only. @param {PendingRoll} roll */
function consumeArmedAim({ actor, aim }) {
  if (getArmedAim(actor) && !aim) showNotification("warn", t("Picker.Unused"));
  setArmedAim(actor);
}

/** @param {MessageConfig} message @param {MessageFlags} flags */
export function setMessageFlags(message, flags) {
  message.data ??= {};
  foundry.utils.setProperty(message.data, `flags.${MODULE_ID}`, flags);
}

/** @param {PendingRoll} roll @param {RollConfig} config @param {number} index The index of `config` among the rolls. */
function adjustRollConfig(roll, config, index) {
  roll.attackMode = config.options?.attackMode ?? roll.attackMode;
  roll.ability = config.data?.abilityId ?? roll.ability;
  if (roll.kind === "damage" && roll.hasWoundMode("no-ability-bonus")) {
    config.data = { ...config.data, mod: Math.min(0, config.data?.mod ?? 0) };
  }
  const bonus = index ? 0 : sumBonuses(roll.appliedPenalties);
  if (bonus) config.parts = [...(config.parts ?? []), String(bonus)];
}

/**
 * Combine the mode that the user selected with the wounds and the aim, and set the result on `d20`.
 * @param {PendingRoll} roll
 * @param {D20Roll} d20
 * @returns Whether each mode has a source other than the aim.
 */
function applyAdvantageMode(roll, d20) {
  const selectedMode = d20.options.advantageMode ?? 0;
  // Selecting Normal despite a preset disadvantage means that an advantage cancels it.
  const isCancelled = selectedMode === 0 && roll.hasPresetMode("disadvantage");
  const advantage = selectedMode > 0 || isCancelled || roll.hasWoundMode("advantage");
  const disadvantage = selectedMode < 0 || isCancelled || roll.hasWoundMode("disadvantage");
  const mode = Number(advantage) - Number(disadvantage || roll.aim?.mode === "disadvantage");
  if (mode !== selectedMode) {
    d20.options.advantageMode = mode;
    d20.configureModifiers();
  }
  return { advantage, disadvantage };
}

/**
 * If a wound makes the save fail automatically, post the failure and return true.
 * @param {PendingRoll} roll @param {MessageConfig} message
 */
function postAutomaticFailure({ actor, ability = "" }, message) {
  const wound = getActiveEffectFlags(actor).find(({ failsSaves }) => failsSaves.includes(ability));
  if (!wound) return false;
  const text = t("Roll.FailsSave", { ability: dnd5e.config.abilities[ability].label, wound: wound.name });
  const data = { speaker: buildSpeaker(actor), content: h("p", {}, text).outerHTML };
  ChatMessage.create(applyRollMode(data, message.rollMode));
  return true;
}
