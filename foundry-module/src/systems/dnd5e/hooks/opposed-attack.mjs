import { getTargetedTokens } from "../../../foundry/documents.mjs";
import { getStoredMenu } from "../../../foundry/settings.mjs";
import { openAttackWindow } from "../../../ui/attack-window.mjs";
import { readWeaponStats } from "../weapon-stats.mjs";

/** Replace dnd5e's attack dialog with the module's window under `opposed-2d6`, which uses no d20. */
export function registerOpposedAttackHook() {
  Hooks.on("dnd5e.preRollAttack", ({ subject, attackMode }) => {
    if (!getStoredMenu()?.opposed || !subject || !("item" in subject) || !subject.actor) return true;
    const weapon = readWeaponStats(subject, attackMode);
    // The GM resolves an attack that has no damage, or does not have exactly one target.
    if (!weapon.parts.length || getTargetedTokens().length !== 1) return true;
    openAttackWindow(subject.actor, [weapon]);
    return false;
  });
}
