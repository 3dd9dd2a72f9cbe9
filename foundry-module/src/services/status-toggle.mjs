// Core's `toggleStatusEffect` finds a status only in the system's own effect. It would add a second effect to
// a creature that has the status from a wound.
import { getEffectFlags, getModuleEffects } from "../foundry/documents.mjs";
import { showNotification, t } from "../foundry/dom.mjs";

/** Automation switches these off whenever a creature has HP, which must not end a wound. */
const HP_STATUSES = ["unconscious", "dead"];

/** @typedef {(this: GameActor, statusId: string, options?: { active?: boolean }) => Promise<unknown>} ToggleStatus */

/** Make toggling a status off end each wound that consists only of that status. */
export function registerStatusToggle() {
  const prototype = /** @type {{ toggleStatusEffect: ToggleStatus }} */ (
    /** @type {unknown} */ (CONFIG.Actor.documentClass.prototype)
  );
  const toggleSystemEffect = prototype.toggleStatusEffect;

  prototype.toggleStatusEffect = async function (statusId, options = {}) {
    const { active } = options;
    const wounds = getModuleEffects(this).filter((effect) => effect.active && effect.statuses.has(statusId));
    if (!wounds.length || active || (active === false && HP_STATUSES.includes(statusId)))
      return toggleSystemEffect.call(this, statusId, options);

    const endedWounds = wounds.filter((effect) => getEffectFlags(effect)?.condition === statusId);
    const endedIds = endedWounds.flatMap(({ id }) => id ?? []);
    if (endedIds.length) await this.deleteEmbeddedDocuments("ActiveEffect", endedIds);
    const remainingWound = wounds.find((effect) => !endedWounds.includes(effect));
    if (remainingWound && active === undefined)
      showNotification("info", t("Wounds.KeepsStatus", { wound: remainingWound.name }));
    await toggleSystemEffect.call(this, statusId, { ...options, active: false });
    return Boolean(remainingWound);
  };
}
