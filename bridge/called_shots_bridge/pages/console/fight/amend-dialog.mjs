/** The dialog that amends the facts of an incident, with a preview of the result. */

import { describeAmendForm, parseAmendForm } from "../../../shared/override-forms.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton, renderDialogForm } from "../ui/controls.mjs";
import { openDialog } from "../ui/popups.mjs";
import { getFormText, renderAnswerField, renderFields } from "./override-fields.mjs";
import { renderPreview, renderReasonInput, sendOverride, watchPreview } from "./send-override.mjs";

/** @param {string} id */
export async function openAmendDialog(id) {
  const [{ facts }, { incidents }] = await Promise.all([
    table.send({ type: "get-facts", incident: id }),
    table.send({ type: "get-incidents", ids: [id] }),
  ]);
  const [incident] = incidents;
  const { shotFields, answerFields } = describeAmendForm(incident.kind, facts, getFormText());
  const incidentRef = { id, revision: facts.revision };
  /** @type {import("../../../shared/overrides.mjs").AmendChanges} */
  let changes = {};
  openDialog(t("amend.title"), () => {
    const hasChanges = Object.keys(changes).length > 0;
    const previewResult = hasChanges ? watchPreview({ type: "amend", ...changes }, incidentRef) : undefined;
    const isStale = (table.incidents.get(id)?.revision ?? 0) > incidentRef.revision;
    return renderDialogForm(
      t("amend.apply"),
      {
        disabled: !hasChanges,
        onEdit: (values) => {
          changes = parseAmendForm(values, facts);
        },
        onSubmit: ({ reason }) => sendOverride({ type: "amend", ...changes, reason }, incidentRef),
      },
      h("p.told", {}, incident.text),
      renderFields(shotFields),
      answerFields.map(renderAnswerField),
      isStale
        ? h(
            "div.note.warn.row",
            { role: "alert" },
            h("span.grow", {}, t("amend.overtaken")),
            renderButton(t("amend.restart"), () => openAmendDialog(id)),
          )
        : previewResult
          ? renderPreview(previewResult)
          : h("p.note", {}, t("amend.hint")),
      renderReasonInput(),
    );
  });
}
