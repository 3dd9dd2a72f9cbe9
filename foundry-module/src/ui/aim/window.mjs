// The window that arms a called shot in advance, for an attack that skips its roll dialog.
import { getPublicName, getTargetedTokens } from "../../foundry/documents.mjs";
import { createSubmitButton, h, showNotification, t } from "../../foundry/dom.mjs";
import { AimSelection, setArmedAim } from "../../services/aim-selection.mjs";
import { FormWindow } from "../form-window.mjs";
import { renderPickerWithDetails } from "./picker.mjs";

/** Create a selection for the current target. Without exactly one, it offers the default body's parts.
 * @param {GameActor} actor */
export function createAimSelection(actor) {
  const targets = getTargetedTokens();
  return new AimSelection(actor, targets.length === 1 ? targets[0] : null, true);
}

/** @param {GameActor} actor */
export function openAimWindow(actor) {
  const selection = createAimSelection(actor);
  if (!selection.aims.length) return showNotification("info", t("Picker.NoParts"));
  const hint = h("p", { class: "hint" }, t("Aim.Hint", { name: getPublicName(actor) }));
  return FormWindow.open(
    "aim",
    t("Aim.Title"),
    [renderPickerWithDetails(selection), hint],
    createSubmitButton(t("Aim.Arm")),
    () => {
      setArmedAim(actor, selection.part, selection.words, selection.maneuverDc);
      return true;
    },
  );
}
