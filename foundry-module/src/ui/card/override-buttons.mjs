// The override buttons in the GM section of a card.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Bridge } from "../../bridge.mjs" */
import { getAvailableOverrides, getQuickAmends } from "../../../shared/overrides.mjs";
import { showRequestError } from "../../bridge.mjs";
import { createButton, createSubmitButton, h, t } from "../../foundry/dom.mjs";
import { FormWindow } from "../form-window.mjs";
import { renderQuestion } from "../question.mjs";
import { openAmendWindow } from "./amend-window.mjs";
import { fetchPreview, renderPreview, renderReasonInput, sendOverride } from "./send-override.mjs";

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {() => string} getReason */
export function renderOverrideButtons(bridge, incident, getReason) {
  /** @param {Parameters<typeof sendOverride>[1]} override */
  const createHandler = (override) => () =>
    sendOverride(bridge, Object.assign({ reason: getReason() }, override), incident);
  const available = getAvailableOverrides(incident);
  const quickAmendButtons = getQuickAmends(incident).map(([name, changes]) =>
    createButton(t(`Override.Usual.${name}`), createHandler({ type: "amend", ...changes })),
  );
  const actionButtons = [
    available.relent && createButton(t("Override.Relent"), createHandler({ type: "approve" })),
    available.reveal && createButton(t("Override.Reveal"), createHandler({ type: "reveal" })),
    available.amend &&
      createButton(t("Override.Amend"), () => openAmendWindow(bridge, incident, getReason())),
    available.undo &&
      createButton(t("Override.Undo"), () => undoOrRedo(bridge, "undo", incident, getReason())),
    available.redo &&
      createButton(t("Override.Redo"), () => undoOrRedo(bridge, "redo", incident, getReason())),
  ];
  return h(
    "div",
    { class: "cs-overrides" },
    incident.status === "held" &&
      renderQuestion(t("Card.Held", { results: (incident.held ?? []).join("; ") }), [
        createButton(t("Card.Approve"), createHandler({ type: "approve" }), true),
        createButton(t("Card.Veto"), createHandler({ type: "veto" })),
      ]),
    [quickAmendButtons, actionButtons].map(
      (row) => row.some(Boolean) && h("div", { class: "cs-buttons" }, row),
    ),
  );
}

/**
 * Send an undo or a redo. Ask for confirmation first if bleeding makes it change more HP than the card shows,
 * or if the replay of later events has notes.
 * @param {Bridge} bridge @param {"undo" | "redo"} type @param {P.IncidentView} incident @param {string} reason
 */
async function undoOrRedo(bridge, type, incident, reason) {
  const result = await fetchPreview(bridge, { type }, incident).catch(showRequestError);
  if (!result) return;
  const altersLaterEvents = result.has_later_events && result.after.replay_notes?.length;
  if (!result.bleeding && !altersLaterEvents) return sendOverride(bridge, { type, reason }, incident);

  const label = t(type === "undo" ? "Override.Undo" : "Override.Redo");
  const elements = [renderPreview(result), renderReasonInput(reason)];
  return FormWindow.open("confirm", label, elements, createSubmitButton(label), (values) =>
    sendOverride(bridge, { type, reason: values.reason }, incident),
  );
}
