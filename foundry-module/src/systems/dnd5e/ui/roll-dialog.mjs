// Adds the part picker and the list of wound penalties to dnd5e's roll dialogs.
/** @import { Penalty } from "../../../core/modifiers.mjs" */
/** @import { PendingRoll } from "../pending-roll.mjs" */
import { formatBonus } from "../../../core/modifiers.mjs";
import { h, t } from "../../../foundry/dom.mjs";
import { getStoredMenu } from "../../../foundry/settings.mjs";
import { renderAimDetails, renderPartPicker } from "../../../ui/aim/picker.mjs";
import { renderOdds } from "./odds.mjs";

/**
 * Update the module's section of `dialog`. dnd5e re-renders on every change, so existing inputs are reused to
 * preserve the focus.
 * @param {PendingRoll} roll
 * @param {HTMLElement} dialog
 */
export function renderRollDialog(roll, dialog) {
  const container = dialog.querySelector('[data-application-part="configuration"]');
  if (!container) return;
  const renderAimNotes = () => container.querySelector(".cs-aim")?.replaceChildren(...createAimNotes(roll));
  if (!container.querySelector(".cs-roll")) {
    const menu = getStoredMenu();
    const pickerElement =
      roll.kind === "attack" && !menu?.every_hit && !menu?.opposed && renderPartPicker(roll);
    if (pickerElement) pickerElement.querySelector("input")?.addEventListener("input", renderAimNotes);
    container.append(
      h("div", { class: "called-shots cs-roll" }, pickerElement, h("div", { class: "cs-penalties" })),
    );
  }
  renderAimNotes();
  renderOdds(roll, container);

  const penaltyList = /** @type {HTMLElement} */ (container.querySelector(".cs-penalties"));
  const { penalties } = roll;
  if (penaltyList.dataset.rendered === JSON.stringify(penalties)) return;
  penaltyList.dataset.rendered = JSON.stringify(penalties);
  penaltyList.replaceChildren(...penalties.map((penalty) => createPenaltyRow(roll, penalty)));
}

/** @param {PendingRoll} roll */
function createAimNotes(roll) {
  if (roll.aim?.mode !== "disadvantage") return renderAimDetails(roll);
  if (roll.hasPresetMode("disadvantage") || roll.hasWoundMode("disadvantage"))
    return [h("p", { class: "cs-warning" }, t("Picker.Void"))];
  return [...renderAimDetails(roll), h("p", { class: "hint" }, t("Picker.PressNormal"))];
}

/** @param {PendingRoll} roll @param {Penalty} penalty */
function createPenaltyRow(roll, penalty) {
  const storeOverride = () => {
    roll.penaltyOverrides.set(penalty.key, checkbox.checked);
  };
  const checkbox = h("input", {
    type: "checkbox",
    checked: roll.isPenaltyApplied(penalty),
    disabled: !penalty.isOptional,
    onchange: storeOverride,
  });
  const { label, mode, bonus } = penalty;
  const changes = [mode && t(`Roll.Mode.${mode}`), bonus && formatBonus(bonus)].filter(Boolean);
  const text = t("Roll.Penalty", { cause: label, mode: changes.join(", ") });
  return h("label", { class: "cs-penalty" }, checkbox, h("span", {}, text));
}
