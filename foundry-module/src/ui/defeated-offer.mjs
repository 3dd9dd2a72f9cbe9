// Offers to update Dead and Defeated when an override moves a creature's HP to or from 0.
import { reportError } from "../bridge.mjs";
import { deriveId } from "../core/ids.mjs";
import { getActorByUuid, getEffectFlags, getPublicName } from "../foundry/documents.mjs";
import { createButton, createFooter, h, t } from "../foundry/dom.mjs";
import { ElementWindow } from "./window.mjs";

class DefeatedOfferWindow extends ElementWindow {
  /** @override @type {foundry.applications.api.ApplicationV2.DefaultOptions} */
  static DEFAULT_OPTIONS = {
    classes: ["cs-defeated-offer"],
    window: { title: "CALLEDSHOTS.Title" },
    position: { width: 360, top: 80 },
  };

  /** @param {string} id @param {GameActor} actor @param {boolean} isDefeated The state that it offers. */
  constructor(id, actor, isDefeated) {
    super({ id });
    this.actor = actor;
    this.isDefeated = isDefeated;
  }

  /** @override */
  async renderContent() {
    const key = this.isDefeated ? "Defeated.Mark" : "Defeated.Clear";
    const accept = async () => {
      const actor = getActorByUuid(this.actor.uuid);
      if (actor) await setDefeated(actor, this.isDefeated).catch(reportError);
      await this.close();
    };
    return [
      h("p", {}, t(`${key}.Text`, { name: getPublicName(this.actor) })),
      createFooter(
        createButton(t(`${key}.Accept`), accept, true),
        createButton(t("Defeated.Decline"), () => this.close()),
      ),
    ];
  }
}

/** @param {GameActor} actor */
const getCombatants = ({ uuid }) =>
  game.combats.contents.flatMap(({ combatants }) => combatants.filter(({ actor }) => actor?.uuid === uuid));

/** Return whether `actor` needs an update to be `isDefeated` everywhere. @param {GameActor} actor @param {boolean} isDefeated */
function isOutdated(actor, isDefeated) {
  // A fatal wound's own status follows the override by itself.
  const isDead = actor.effects.some(
    (effect) => !getEffectFlags(effect) && effect.statuses.has(CONFIG.specialStatusEffects.DEFEATED),
  );
  return isDefeated ? !isDead : isDead || getCombatants(actor).some(({ defeated }) => defeated);
}

/** @param {GameActor} actor @param {boolean} isDefeated */
async function setDefeated(actor, isDefeated) {
  await actor.toggleStatusEffect(CONFIG.specialStatusEffects.DEFEATED, { active: isDefeated, overlay: true });
  for (const combatant of getCombatants(actor)) await combatant.update({ defeated: isDefeated });
}

/** Open the offer for `actor`, replacing an earlier one. @param {GameActor} actor @param {boolean} isAtZeroHp */
export async function offerDefeatedUpdate(actor, isAtZeroHp) {
  const id = `called-shots-defeated-${deriveId(actor.uuid)}`;
  await foundry.applications.instances.get(id)?.close({ animate: false });
  if (isOutdated(actor, isAtZeroHp))
    await new DefeatedOfferWindow(id, actor, isAtZeroHp).render({ force: true });
}
