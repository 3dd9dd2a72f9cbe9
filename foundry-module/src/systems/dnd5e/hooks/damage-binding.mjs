// Binds each damage roll to its attack, in the tab that rolls.
import { isWorldPaired } from "../../../foundry/settings.mjs";
import { readRollMetadata } from "../compatibility.mjs";
import { PendingDamage } from "../pending-damage.mjs";
import { getOriginId, setMessageTargets } from "../roll-message.mjs";
import { renderDamageDialog } from "../ui/damage-dialog.mjs";
import { setJoinedAttack } from "./midi-qol.mjs";
import { setMessageFlags } from "./rolls.mjs";

/** @type {WeakMap<RollProcess, PendingDamage>} */
const pendingRolls = new WeakMap();

export function registerDamageBindingHooks() {
  Hooks.on("dnd5e.preRoll", (process, dialog, message) => {
    const { subject: activity, hookNames, workflow, calledShotsAttack } = process;
    if (!hookNames?.includes("damage") || !isWorldPaired()) return true;
    if (!activity || !("item" in activity) || !activity.actor) return true;
    // In a midi-qol workflow, only a damage activity that was used by itself can belong to another attack.
    if (workflow && (activity.type !== "damage" || workflow.activity?.uuid !== activity.uuid)) return true;
    if (calledShotsAttack) setMessageFlags(message, { kind: "damage", attack: calledShotsAttack });
    if (calledShotsAttack || !["attack", "damage"].includes(activity.type)) return true;
    if (message.create === false && activity.type === "attack") {
      // The attack may not be stored yet, so `quick-rolls.mjs` binds this roll when it reaches a card.
      setMessageFlags(message, { kind: "damage", attack: null });
      return true;
    }

    const roll = new PendingDamage(process, activity, activity.actor, getOriginId(process, message));
    pendingRolls.set(process, roll);
    if (!roll.boundAttack && !roll.calledShot) return true;
    roll.configureProcess();
    // Ready Set Roll has already copied its own critical flag to the rolls.
    for (const { options } of process.rolls ?? [])
      if (options?.isCritical === false) options.isCritical = roll.isCritical;
    dialog.options = { ...dialog.options, defaultButton: roll.isCritical ? "critical" : "normal" };
    return true;
  });

  Hooks.on("renderRollConfigurationDialog", ({ config: process }, element) => {
    const roll = pendingRolls.get(process);
    if (!roll) return;
    renderDamageDialog(roll, element, () => {
      roll.configureProcess();
      // dnd5e copies this flag to the rolls only before it opens the dialog.
      for (const config of process.rolls ?? [])
        config.options = { ...config.options, isCritical: roll.isCritical };
    });
  });

  Hooks.on("dnd5e.postRollConfiguration", (_rolls, process, _dialog, message) => {
    const roll = pendingRolls.get(process);
    if (!roll) return;
    if (process.workflow) return setJoinedAttack(process.workflow, roll.boundAttack ?? roll.countedHit);
    setMessageFlags(message, roll.flags);
    const targets = roll.boundAttack && readRollMetadata(roll.boundAttack.message).targets;
    if (targets?.length) setMessageTargets(message, targets);
  });
}
