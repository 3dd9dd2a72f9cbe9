/** Sends and previews the GM's overrides of an incident. */

/** @import * as P from "protocol" */
/** @import { Override } from "../../../shared/overrides.mjs" */
import { getQuickAmends } from "../../../shared/overrides.mjs";
import { RequestError } from "../../../shared/socket-client.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { describeError, renderButton, renderDialogForm, renderInput } from "../ui/controls.mjs";
import { renderList } from "../ui/layout.mjs";
import { openDialog } from "../ui/popups.mjs";
import { runAfterRender } from "../ui/render-loop.mjs";

/**
 * @typedef {{ id: string, revision: number }} IncidentRef The revision that the GM saw.
 */

/** Build the command for `override`. Its id is deterministic, so that a second click is deduplicated.
 * @template {Override | { type: "reveal" }} W @param {W} override @param {IncidentRef} seen */
const buildCommand = (override, { id, revision }) => ({
  ...override,
  id: `${override.type}:${id}:${revision}`,
  incident: id,
  revision,
});

/** @param {Override | { type: "reveal" }} override @param {IncidentRef} incidentRef */
export async function sendOverride(override, incidentRef) {
  try {
    await table.send(buildCommand(override, incidentRef));
  } catch (error) {
    if (!(error instanceof RequestError) || error.code !== "id-reused") throw error;
    // Another GM has sent a different amend for the same revision.
    throw new RequestError("conflict", t("amend.overtaken"));
  }
  // After a review the GM goes on to the next pending card, so only the other overrides follow theirs.
  if (!["approve", "veto"].includes(override.type)) runAfterRender(() => revealCard(incidentRef.id));
}

/** Scroll an incident's card into view. An override can move it, as to the pending incidents.
 * @param {string} id */
function revealCard(id) {
  document.querySelector(`[data-incident="${CSS.escape(id)}"]`)?.scrollIntoView({ block: "nearest" });
}

/** @param {Override} override @param {IncidentRef} incidentRef */
export const watchPreview = (override, incidentRef) =>
  table.watchQuery({ type: "get-preview", command: buildCommand(override, incidentRef) });

/** @param {ReturnType<typeof watchPreview>} result */
export function renderPreview({ reply, error }) {
  if (error) return h("p.note.bad", { role: "status" }, describeError(error));
  if (!reply) return h("p.quiet", {}, t("common.loading"));
  const { before, after, changes } = reply;
  /** @param {string} label @param {P.IncidentView} incident */
  const renderSide = (label, { status, text }) =>
    h("div", { "data-status": status }, h("h3", {}, label), h("p.told", {}, text));
  return h(
    "div.stack.preview",
    { role: "status" },
    h("div.compare", {}, renderSide(t("preview.before"), before), renderSide(t("preview.after"), after)),
    renderList(changes.filter((line) => !after.replay_notes?.includes(line))),
    renderReplayNotes(after),
    after.working.join() !== before.working.join() &&
      h("details", {}, h("summary", {}, t("preview.working")), renderList(after.working)),
  );
}

/** @param {P.IncidentView} incident */
export function renderReplayNotes({ replay_notes = [] }) {
  const paragraphs = replay_notes.map((note) => h("p", {}, note));
  return paragraphs.length > 0 && h("div.note.warn.replay-notes", { role: "note" }, paragraphs);
}

export const renderReasonInput = () => renderInput(t("common.reason"), "reason", { maxlength: 500 });

/** @param {"undo" | "redo"} type @param {P.IncidentView} incident */
export function confirmOverride(type, incident) {
  openDialog(t(`preview.${type}`), () =>
    renderDialogForm(
      t(`verbs.${type}`),
      { onSubmit: ({ reason }) => sendOverride({ type, reason }, incident) },
      renderPreview(watchPreview({ type }, incident)),
      renderReasonInput(),
    ),
  );
}

/** @param {P.IncidentView} incident */
export function renderQuickAmends(incident) {
  const buttons = getQuickAmends(incident).map(([name, changes]) =>
    renderButton(t(`quick.${name}`), () => sendOverride({ type: "amend", ...changes }, incident), {
      class: "small",
    }),
  );
  return buttons.length ? h("div.row", { role: "group", "aria-label": t("quick.title") }, buttons) : null;
}
