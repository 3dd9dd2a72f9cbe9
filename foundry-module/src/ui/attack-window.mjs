// The module's own attack window, used when the game system's attack dialog cannot be extended.
import { reportError } from "../bridge.mjs";
import {
  getActiveEffectFlags,
  getDocumentActor,
  getPublicName,
  getTargetedTokens,
} from "../foundry/documents.mjs";
import {
  createFooter,
  createFormField,
  createSelect,
  createSubmitButton,
  h,
  showNotification,
  t,
} from "../foundry/dom.mjs";
import { getStoredMenu } from "../foundry/settings.mjs";
import { AimSelection, setArmedAim } from "../services/aim-selection.mjs";
import { getAttackRollKind, postAttackMessage } from "../services/attack-message.mjs";
import { renderPickerWithDetails } from "./aim/picker.mjs";
import { ElementWindow } from "./window.mjs";

const DAMAGE_TYPES = ["slashing", "piercing", "bludgeoning"];

/**
 * Open the window, or show a warning if the targets or the rulebook do not allow an attack.
 * @param {GameActor} actor @param {WeaponStats[]} weapons
 */
export function openAttackWindow(actor, weapons) {
  const [target, ...otherTargets] = getTargetedTokens();
  const targetActor = getDocumentActor(target);
  if (!targetActor || (otherTargets.length && !getStoredMenu()?.every_hit))
    return showNotification("warn", t("Strike.NeedsTarget"));
  const rollKind = getAttackRollKind(targetActor);
  if (!rollKind) return showNotification("warn", t("Strike.NeedsRules"));
  new AttackWindow(new AimSelection(actor, target), weapons, rollKind, otherTargets).render({ force: true });
}

class AttackWindow extends ElementWindow {
  /** @override */
  static DEFAULT_OPTIONS = {
    tag: "form",
    classes: ["cs-attack"],
    position: { width: 460 },
    form: { handler: handleSubmit },
  };

  /** @type {() => { weapon: WeaponStats, mode: number }} */
  #readForm = () => ({ weapon: this.weapons[0], mode: 0 });
  #hasRolled = false;

  /** @param {AimSelection} selection @param {WeaponStats[]} weapons @param {string} rollKind @param {TokenDocument[]} otherTargets */
  constructor(selection, weapons, rollKind, otherTargets) {
    const targetActor = getDocumentActor(selection.target);
    const target = targetActor ? getPublicName(targetActor, selection.target) : "";
    const names = { name: getPublicName(selection.actor), target };
    super({ window: { title: t("Strike.Title", names) } });
    this.selection = selection;
    this.weapons = weapons;
    this.rollKind = rollKind;
    this.otherTargets = otherTargets;
  }

  /** @override */
  async renderContent() {
    const { selection, weapons, rollKind } = this;
    const weaponSelect = createSelect(
      { name: "weapon" },
      weapons.map(({ name }, index) => [index, name || t("Strike.Other")]),
    );
    const bonusInput = h("input", {
      type: "number",
      name: "bonus",
      min: -100,
      max: 100,
      step: 1,
      required: true,
    });
    const modeSelect = createSelect({ name: "mode" }, [
      [0, t("Strike.Normal")],
      [1, t("Strike.Advantage")],
      [-1, t("Strike.Disadvantage")],
    ]);
    const rangedCheckbox = h("input", { type: "checkbox", name: "ranged" });
    const thinSelect = createSelect(
      { name: "thin" },
      ["auto", "yes", "no"].map((id) => [id, t(`Strike.ThinOptions.${id}`)]),
    );
    const damageRows = h("div", { class: "cs-damage" });

    const loadWeapon = () => {
      const weapon = weapons[Number(weaponSelect.value)];
      const damageFields = weapon.parts.map(createDamageField);
      bonusInput.value = String(weapon.bonus);
      rangedCheckbox.checked = weapon.ranged;
      damageRows.replaceChildren(...damageFields.map(({ row }) => row));
      this.#readForm = () => ({
        weapon: {
          ...weapon,
          bonus: bonusInput.valueAsNumber,
          ranged: rangedCheckbox.checked,
          thin: thinSelect.value === "auto" ? undefined : thinSelect.value === "yes",
          parts: damageFields.map(({ readPart }) => readPart()),
        },
        mode: Number(modeSelect.value),
      });
    };
    weaponSelect.addEventListener("change", loadWeapon);
    loadWeapon();

    const aimSection =
      selection.aims.length > 0 && h("div", { class: "cs-roll" }, renderPickerWithDetails(selection));
    const wounds = getActiveEffectFlags(selection.actor).filter(({ reminders }) => reminders.length);
    return [
      createFormField(t("Strike.Weapon"), weaponSelect),
      rollKind !== "none" && createFormField(t("Strike.Bonus"), bonusInput),
      rollKind === "d20" && createFormField(t("Strike.Mode"), modeSelect),
      damageRows,
      createFormField(t("Strike.Ranged"), rangedCheckbox),
      rollKind === "opposed" && createFormField(t("Strike.Thin"), thinSelect, t("Strike.ThinHint")),
      aimSection,
      rollKind === "none" && h("p", { class: "hint" }, t("Strike.NoRoll")),
      ...wounds.map(({ name, reminders }) =>
        h("p", { class: "cs-effect" }, h("strong", {}, name), " ", reminders.join("; ")),
      ),
      createFooter(createSubmitButton(t("Strike.Roll"))),
    ];
  }

  async rollAttack() {
    const { weapon, mode } = this.#readForm();
    const invalidPart = weapon.parts.find(({ formula }) => !formula || !Roll.validate(formula));
    if (invalidPart) return showNotification("warn", t("Strike.BadDice", { formula: invalidPart.formula }));
    // A double click must not post two attacks.
    if (this.#hasRolled) return;
    this.#hasRolled = true;
    setArmedAim(this.selection.actor);
    await Promise.all([
      this.close(),
      postAttackMessage(this.selection, weapon, { mode, otherTargets: this.otherTargets }).catch(reportError),
    ]);
  }
}

/** @this {AttackWindow} */
function handleSubmit() {
  return this.rollAttack();
}

/**
 * Create the form row of `part`, with a type selector if `part.type` is empty.
 * @param {WeaponStats["parts"][number]} part @param {number} index
 */
function createDamageField(part, index) {
  const formulaInput = h("input", {
    type: "text",
    name: `damage${index}`,
    value: part.formula,
    required: true,
  });
  const typeSelect = createSelect(
    { name: `type${index}`, "aria-label": t("Strike.Type") },
    ["", ...DAMAGE_TYPES].map((id) => [id, t(`Strike.Types.${id || "any"}`)]),
  );
  const row = createFormField(t("Strike.Dice.damage"), formulaInput);
  formulaInput.after(part.type ? h("span", {}, part.type) : typeSelect);
  const readPart = () => ({
    ...part,
    formula: formulaInput.value.trim(),
    type: part.type || typeSelect.value,
  });
  return { row, readPart };
}
