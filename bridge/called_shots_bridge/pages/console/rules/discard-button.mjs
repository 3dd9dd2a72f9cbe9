/** The button that deletes an unsaved draft after a confirmation. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderButton, renderDialogForm } from "../ui/controls.mjs";
import { openDialog } from "../ui/popups.mjs";
import { deleteDraft } from "./draft-storage.mjs";

/** @param {string} draftKey @param {() => void} [onDiscard] */
export function renderDiscardButton(draftKey, onDiscard) {
  const label = t("editor.discard");
  const onSubmit = () => {
    deleteDraft(draftKey);
    onDiscard?.();
  };
  const renderQuestion = () =>
    renderDialogForm(label, { onSubmit }, h("p", {}, t("editor.discard-question")));
  return renderButton(label, () => openDialog(label, renderQuestion), { class: "plain danger" });
}
