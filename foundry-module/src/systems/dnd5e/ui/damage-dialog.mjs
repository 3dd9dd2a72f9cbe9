// Adds to dnd5e's damage dialog the choice of the attack that the roll belongs to.
/** @import { Attack5e } from "../attack-history.mjs" */
/** @import { PendingDamage } from "../pending-damage.mjs" */
import { getActorByUuid, getPublicName, getTokenByUuid } from "../../../foundry/documents.mjs";
import { h, t } from "../../../foundry/dom.mjs";
import { getStoredMenu } from "../../../foundry/settings.mjs";
import { getAimsForTarget } from "../../../services/aim-selection.mjs";

/**
 * Add the module's control to `dialog`, unless it is there or `roll` has no choice.
 * @param {PendingDamage} roll @param {HTMLElement} dialog
 * @param {() => void} onChange Called before dnd5e's own listener, which rebuilds the formulas.
 */
export function renderDamageDialog(roll, dialog, onChange) {
  const container = dialog.querySelector('[data-application-part="configuration"]');
  if (!container || container.querySelector(".cs-binding")) return;
  if (!roll.calledShot && roll.choices.length < 2) return;
  const handleChange = () => {
    onChange();
    updateButtons(roll, dialog)?.focus();
  };
  const control = roll.calledShot
    ? createJoinCheckbox(roll, roll.calledShot, handleChange)
    : createAttackSelect(roll, handleChange);
  container.append(h("div", { class: "called-shots cs-binding" }, control));
  updateButtons(roll, dialog);
}

/** @param {PendingDamage} roll @param {() => void} onChange */
function createAttackSelect(roll, onChange) {
  const options = roll.choices.map((attack) =>
    h("option", { value: attack.id, selected: attack === roll.attack }, describeChoice(attack)),
  );
  const onchange = () => {
    roll.attack = roll.choices[select.selectedIndex];
    onChange();
  };
  const select = h("select", { id: foundry.utils.randomID(), name: "calledShotAttack", onchange }, options);
  return h(
    "div",
    { class: "form-group" },
    h("label", { for: select.id }, t("Binding.For")),
    h("div", { class: "form-fields" }, select),
  );
}

/** @param {PendingDamage} roll @param {Attack5e} calledShot @param {() => void} onChange */
function createJoinCheckbox(roll, calledShot, onChange) {
  const onchange = () => {
    roll.isJoined = checkbox.checked;
    onChange();
  };
  const checkbox = h("input", { type: "checkbox", name: "calledShotJoin", checked: roll.isJoined, onchange });
  const key =
    calledShot.declaration?.part || calledShot.declaration?.words ? "Binding.Join" : "Binding.JoinHit";
  const text = t(key, { target: describeTarget(calledShot) });
  return h("label", { class: "cs-penalty" }, checkbox, h("span", {}, text));
}

/** Make the button that matches `roll` the default, and return it. @param {PendingDamage} roll @param {HTMLElement} dialog */
function updateButtons(roll, dialog) {
  const [critical, normal] = ["critical", "normal"].map(
    (action) => /** @type {HTMLElement | null} */ (dialog.querySelector(`button[data-action="${action}"]`)),
  );
  if (critical) critical.style.display = roll.allowsCritical ? "" : "none";
  critical?.toggleAttribute("autofocus", roll.isCritical);
  normal?.toggleAttribute("autofocus", !roll.isCritical);
  return roll.isCritical ? critical : normal;
}

/** Return the target and the part of `attack`, such as "Ogre, left leg". @param {Attack5e} attack */
function describeTarget({ declaration, targetIds }) {
  const token = getTokenByUuid(declaration?.target) ?? undefined;
  const names = targetIds
    .flatMap((id) => getActorByUuid(id) ?? [])
    .map((actor) => getPublicName(actor, token));
  const aim = getAimsForTarget(getStoredMenu(), targetIds[0]).find(({ part }) => part === declaration?.part);
  const part = aim?.name || declaration?.part || declaration?.words;
  return [...(names.length ? names : [t("Binding.NoTarget")]), part].filter(Boolean).join(", ");
}

/** Describe `attack` with its total, which tells apart attacks at one part. @param {Attack5e} attack */
function describeChoice(attack) {
  const { message, isResultHidden, isCritical, isHit } = attack;
  const target = describeTarget(attack);
  if (!message.isContentVisible) return target;
  const result = isCritical ? "Critical" : isResultHidden ? "Hidden" : isHit ? "Hit" : "Miss";
  return t(`Binding.Choice.${result}`, { target, total: message.rolls[0].total ?? 0 });
}
