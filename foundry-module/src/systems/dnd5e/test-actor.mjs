// The actor that the capability checks and the self-test use.
import { TEST_DOCUMENT_ID } from "../../core/ids.mjs";
import { getSpeeds, hasTypedRollMessages } from "./compatibility.mjs";

/** @param {string} name The name of the actor and of its weapon. */
export const buildTestActorData = (name) => ({
  name,
  type: "npc",
  system: {
    attributes: {
      ac: { calc: "natural", flat: 12 },
      hp: { value: 40, max: 40, temp: 3 },
      movement: hasTypedRollMessages() ? { speeds: { walk: 30 } } : { walk: 30 },
    },
    traits: { dr: { value: ["fire"] } },
  },
  items: [
    {
      _id: TEST_DOCUMENT_ID,
      name,
      type: "weapon",
      system: {
        damage: { base: { number: 1, denomination: 6, types: ["slashing"] } },
        activities: { [TEST_DOCUMENT_ID]: { _id: TEST_DOCUMENT_ID, type: "attack" } },
      },
    },
  ],
});

/** The result of `readWoundStats` on the test actor, without and with the effect of `createTestWound`. */
export const UNWOUNDED_STATS = { speed: 30, ac: 12, saves: 0, deafened: false };
export const WOUNDED_STATS = { speed: 20, ac: 10, saves: -1, deafened: true };

/** @param {Actor5e} actor */
export const readWoundStats = (actor) => ({
  speed: getSpeeds(actor).walk,
  ac: actor.system.attributes.ac?.value,
  saves: foundry.utils.getProperty(actor, "system.abilities.str.save.roll.mode"),
  deafened: actor.statuses.has("deafened"),
});
