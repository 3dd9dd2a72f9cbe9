// Sends and previews the GM's overrides of an incident, from any GM tab.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Override } from "../../../shared/overrides.mjs" */
/** @import { Bridge } from "../../bridge.mjs" */
import { showRequestError } from "../../bridge.mjs";
import { truncateName } from "../../core/bounds.mjs";
import { deriveId } from "../../core/ids.mjs";
import { getActorByUuid } from "../../foundry/documents.mjs";
import { h, t } from "../../foundry/dom.mjs";

/**
 * @typedef {Pick<P.IncidentView, "id" | "revision" | "target">} IncidentRef The revision that the GM saw.
 */

/**
 * Build the command for `override`. Its id is derived from its content, so that a repeat is deduplicated and
 * a different override of the same revision is a conflict.
 * @template {Override | { type: "reveal" }} W @param {Bridge} bridge @param {W} override @param {IncidentRef} seen
 */
function buildCommand(bridge, override, { id, revision, target }) {
  const actor = override.type === "amend" && getActorByUuid(target);
  return {
    ...override,
    ...(actor && { sheet: bridge.buildSheet(actor) }),
    id: deriveId(override, id, revision, game.user.id),
    incident: id,
    revision,
    by: truncateName(game.user.name),
  };
}

/** Send `override`. If it is rejected, show the error and resolve to null.
 * @param {Bridge} bridge @param {Override | { type: "reveal" }} override @param {IncidentRef} incidentRef */
export const sendOverride = (bridge, override, incidentRef) =>
  bridge.client.request(buildCommand(bridge, override, incidentRef)).catch(showRequestError);

/** @param {Bridge} bridge @param {Override} override @param {IncidentRef} incidentRef */
export const fetchPreview = (bridge, override, incidentRef) =>
  bridge.client.request({ type: "get-preview", command: buildCommand(bridge, override, incidentRef) });

/** @param {P.Preview} preview */
export function renderPreview({ before, after, changes }) {
  /** @param {string} label @param {P.IncidentView} incident */
  const renderSide = (label, { status, text }) =>
    h("div", {}, h("strong", {}, label), h("p", {}, status === "undone" ? t("Card.State.undone") : text));
  const lines = changes
    .filter((line) => !after.replay_notes?.includes(line))
    .map((line) => h("li", {}, line));
  return h(
    "div",
    { class: "cs-preview" },
    h(
      "div",
      { class: "cs-compare" },
      renderSide(t("Override.Before"), before),
      renderSide(t("Override.After"), after),
    ),
    lines.length > 0 && h("ul", {}, lines),
    renderReplayNotes(after),
  );
}

/** @param {P.IncidentView} incident */
export function renderReplayNotes({ replay_notes = [] }) {
  const paragraphs = replay_notes.map((note) => h("p", {}, note));
  return paragraphs.length > 0 && h("div", { class: "cs-prominent", role: "note" }, paragraphs);
}

export function renderReasonInput(value = "") {
  const label = t("Override.Reason");
  const labelAttributes = { name: "reason", placeholder: label, "aria-label": label };
  return h("input", { type: "text", class: "cs-reason", maxlength: 500, value, ...labelAttributes });
}
