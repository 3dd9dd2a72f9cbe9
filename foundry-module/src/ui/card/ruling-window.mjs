// The controls and the window in which the GM rules on a freeform request.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Bridge } from "../../bridge.mjs" */
import { describeRulingForm, parseRulingForm, VETO_RULING } from "../../../shared/override-forms.mjs";
import { showRequestError } from "../../bridge.mjs";
import { createButton, createSubmitButton, h, t } from "../../foundry/dom.mjs";
import { FormWindow } from "../form-window.mjs";
import { getFormText, renderField } from "./override-fields.mjs";

/** @param {Bridge} bridge @param {string} incidentId @param {P.Prompt} prompt @param {P.Proposal} proposal */
export function renderRulingControls({ client }, incidentId, { key, text }, proposal) {
  /** @param {ReturnType<typeof parseRulingForm>} answerFields */
  const sendRuling = (answerFields) =>
    client.request({ type: "answer", incident: incidentId, key, ...answerFields }).catch(showRequestError);

  function openRulingWindow() {
    const fields = describeRulingForm(proposal, getFormText()).map(renderField);
    const elements = [h("p", {}, text), ...renderAdvice(), ...fields];
    return FormWindow.open(
      "ruling",
      t("Ruling.Title"),
      elements,
      createSubmitButton(t("Ruling.Allow")),
      (values) => sendRuling(parseRulingForm(values, proposal)),
    );
  }

  const renderAdvice = () => (proposal.advice ?? []).map((line) => h("p", { class: "cs-warning" }, line));
  return [
    ...renderAdvice(),
    createButton(t("Ruling.Open"), openRulingWindow, true),
    createButton(t("Card.Veto"), () => sendRuling({ answer: VETO_RULING })),
  ];
}
