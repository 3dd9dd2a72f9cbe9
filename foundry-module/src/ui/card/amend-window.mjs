// The window that amends the facts of an incident, with a preview of the result.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Bridge } from "../../bridge.mjs" */
import { describeAmendForm, parseAmendForm } from "../../../shared/override-forms.mjs";
import { showRequestError } from "../../bridge.mjs";
import { createSubmitButton, h, t } from "../../foundry/dom.mjs";
import { FormWindow, readFormValues } from "../form-window.mjs";
import { getFormText, renderField } from "./override-fields.mjs";
import { fetchPreview, renderPreview, renderReasonInput, sendOverride } from "./send-override.mjs";

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {string} reason */
export async function openAmendWindow(bridge, incident, reason) {
  const reply = await bridge.client
    .request({ type: "get-facts", incident: incident.id })
    .catch(showRequestError);
  if (!reply) return;
  const { facts } = reply;
  const incidentRef = { ...incident, revision: facts.revision };
  const hint = h("p", { class: "hint" }, t("Override.Hint"));
  const previewContainer = h("div", { role: "status" }, hint);
  const applyButton = createSubmitButton(t("Override.Apply"));
  applyButton.disabled = true;

  // Discard stale previews. Replies are ordered, but an edit that reverts every change sends no request.
  let editCount = 0;
  async function oninput() {
    const [editNumber, changes] = [++editCount, parseAmendForm(readFormValues(fields), facts)];
    applyButton.disabled = !Object.keys(changes).length;
    const content = applyButton.disabled
      ? hint
      : await fetchPreview(bridge, { type: "amend", ...changes }, incidentRef).then(
          renderPreview,
          ({ message }) => h("p", { class: "cs-warning" }, message),
        );
    if (editNumber === editCount) previewContainer.replaceChildren(content);
  }

  const { shotFields, answerFields } = describeAmendForm(incident.kind, facts, getFormText());
  const fields = h("div", { class: "cs-fields", oninput }, [...shotFields, ...answerFields].map(renderField));
  return FormWindow.open(
    "amend",
    t("Override.Title"),
    [fields, previewContainer, renderReasonInput(reason)],
    applyButton,
    (values) =>
      sendOverride(
        bridge,
        { type: "amend", ...parseAmendForm(values, facts), reason: values.reason },
        incidentRef,
      ),
  );
}
