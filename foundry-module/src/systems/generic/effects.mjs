// The system's effect keys are unknown, so a wound has only an icon, Foundry's core statuses and reminders.
/** @import * as P from "../../../types/protocol.js" */
import { t } from "../../foundry/dom.mjs";
import { buildEffectData, replaceModuleEffects } from "../../foundry/effects.mjs";

/** Foundry's core status ids, by the server's id, where they differ. @type {Record<string, string>} */
const CORE_STATUS_IDS = {
  blinded: "blind",
  cursed: "curse",
  deafened: "deaf",
  diseased: "disease",
  frightened: "fear",
  paralyzed: "paralysis",
  poisoned: "poison",
  restrained: "restrain",
  silenced: "silence",
  sleeping: "sleep",
  stunned: "stun",
};

/** On Foundry 13, a token shows an effect without a duration only if the effect has a status. */
const WOUND_STATUS_ID = "calledShotsWound";

/** @param {GameActor} actor @param {P.PublicEffect[]} effects */
export async function writeEffects(actor, effects) {
  const desiredEffects = convertToReminders(effects).map((effect) =>
    buildEffectData(effect, { modifiers: effect.modifiers }),
  );
  return replaceModuleEffects(actor, desiredEffects);
}

/** @param {P.PublicEffect[]} effects @returns {P.PublicEffect[]} */
function convertToReminders(effects) {
  const configuredIds = Object.values(CONFIG.statusEffects).map(({ id }) => id);
  return effects.flatMap(
    ({ id, key, name, description, part_kind, modifiers = [], statuses = [], reminders = [] }) => {
      const statusIds = statuses.flatMap(
        (status) =>
          [status, CORE_STATUS_IDS[status]].find((candidate) => configuredIds.includes(candidate)) ?? [],
      );
      const baseEffect = { id, key, name, description, part_kind };
      if (key !== "summary") {
        // A wound's description lists all of its effects.
        return {
          ...baseEffect,
          modifiers: modifiers.filter(({ rule }) => rule.bonus),
          statuses: [WOUND_STATUS_ID, ...statusIds],
          reminders: description ? [description] : reminders,
        };
      }
      // The summary's speed and AC do not apply to this system, but the statuses from combined wounds do.
      const statusReminders = statuses.length
        ? [t("Strike.Together", { statuses: statuses.join(", ") })]
        : [];
      const allReminders = [...statusReminders, ...reminders];
      return allReminders.length ? { ...baseEffect, statuses: statusIds, reminders: allReminders } : [];
    },
  );
}
