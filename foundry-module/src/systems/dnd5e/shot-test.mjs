// The actors and rolls of the self-test's called shot. Each roll goes through dnd5e's dialog, as a player's does.
import { TEST_DOCUMENT_ID } from "../../core/ids.mjs";
import { assertEqual } from "../../services/self-test-support.mjs";

const WEAPON_ID = "calledShotsSword";
const FEATURE_ID = "calledShotsExtra";

/** @param {string} name @param {object} abilities */
const buildNpcData = (name, abilities) => ({
  name,
  type: "npc",
  system: {
    abilities,
    attributes: { ac: { calc: "natural", flat: 5 }, hp: { value: 200, max: 200 } },
    details: { type: { value: "humanoid" } },
  },
});

/** @param {string} _id @param {string} name @param {string} type @param {object} activity @param {object} [system] */
const buildItemData = (_id, name, type, activity, system) => ({
  _id,
  name,
  type,
  system: { ...system, activities: { [TEST_DOCUMENT_ID]: { _id: TEST_DOCUMENT_ID, ...activity } } },
});

/** @type {SystemShotTest} */
export const systemShotTest = {
  // Only a natural 1 misses, and no save reaches a DC of the damage.
  buildAttackerData(name) {
    const base = { number: 1, denomination: 6, bonus: "10", types: ["slashing"] };
    const attack = { type: "attack", attack: { type: { value: "melee", classification: "weapon" } } };
    const parts = [{ number: 2, denomination: 6, types: ["radiant"] }];
    const extraDamage = { type: "damage", activation: { type: "special" }, damage: { parts } };
    const items = [
      buildItemData(WEAPON_ID, name, "weapon", attack, { damage: { base } }),
      buildItemData(FEATURE_ID, name, "feat", extraDamage),
    ];
    return { ...buildNpcData(name, { str: { value: 30 } }), items };
  },
  buildTargetData: (name) => buildNpcData(name, { con: { value: 1 } }),

  rollAttack: (attacker, part) =>
    rollWithDialog(attacker, WEAPON_ID, "rollAttack", (dialog) =>
      assertEqual({ picker: findInput(dialog, "calledShot")?.value ?? null }, { picker: part }),
    ),
  rollDamage: (attacker) => rollWithDialog(attacker, WEAPON_ID, "rollDamage"),
  rollExtraDamage: (attacker) =>
    rollWithDialog(attacker, FEATURE_ID, "rollDamage", (dialog) =>
      assertEqual({ joined: findInput(dialog, "calledShotJoin")?.checked ?? null }, { joined: true }),
    ),
};

/** @param {HTMLElement} dialog @param {string} name */
const findInput = (dialog, name) =>
  /** @type {HTMLInputElement | null} */ (dialog.querySelector(`[name="${name}"]`));

/**
 * Start a roll, and submit its dialog unless another module skips it.
 * @param {GameActor} attacker @param {string} itemId @param {"rollAttack" | "rollDamage"} method
 * @param {(dialog: HTMLElement) => void} [assertDialog] Throws if the module's control is not in the dialog.
 */
async function rollWithDialog(attacker, itemId, method, assertDialog) {
  const item = /** @type {Actor5e} */ (attacker).items.get(itemId);
  const activity = item?.system.activities?.get(TEST_DOCUMENT_ID);
  /** @type {unknown} */
  let dialogError;
  const hookId = Hooks.on("renderRollConfigurationDialog", (app, element) => {
    const { subject } = app.config;
    if (!subject || !("item" in subject) || subject.actor?.uuid !== attacker.uuid) return;
    Hooks.off("renderRollConfigurationDialog", hookId);
    // Foundry finishes opening the dialog after this hook.
    setTimeout(() => {
      try {
        assertDialog?.(element);
        const button = /** @type {HTMLElement | null} */ (element.querySelector('[data-action="normal"]'));
        assertEqual({ hasButton: Boolean(button) }, { hasButton: true });
        button?.click();
      } catch (error) {
        dialogError = error;
        app.close();
      }
    });
  });
  await activity?.[method]({}, { configure: true }, {}).finally(() =>
    Hooks.off("renderRollConfigurationDialog", hookId),
  );
  if (dialogError) throw dialogError;
}
