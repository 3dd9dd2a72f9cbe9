/** Runs the checks of `called-shots doctor`, and shows their findings. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderButton, renderForm, renderInput, renderSubmitButton } from "../ui/controls.mjs";
import { renderInlineCode, renderSection } from "../ui/layout.mjs";
import { closeDialog, openDialog } from "../ui/popups.mjs";
import { fetchAsHost } from "./host-api.mjs";

/** @typedef {{ text: string, remedy: string }} Finding */

/** @param {string} page Foundry's address, or empty. @returns {Promise<Finding[]>} */
const fetchFindings = async (page) => (await fetchAsHost("POST", "doctor", { query: { page } })).json();

export function renderDiagnosticsSection() {
  return renderSection(
    t("doctor.title"),
    { class: "panel", tools: renderButton(t("doctor.run"), openDiagnosticsDialog) },
    h("p.quiet", {}, t("doctor.hint")),
  );
}

export async function openDiagnosticsDialog() {
  let findings = await fetchFindings("");
  /** @param {import("../ui/controls.mjs").FormValues} values */
  const onSubmit = async ({ page }) => {
    findings = await fetchFindings(page);
  };
  openDialog(t("doctor.title"), () => [
    h("ul.findings.stack", {}, findings.map(renderFinding)),
    renderForm(
      { onSubmit },
      renderInput(t("doctor.page"), "page", { maxlength: 500, placeholder: "http://localhost:30000" }),
      h(
        "div.row.end",
        {},
        renderButton(t("common.close"), closeDialog),
        renderSubmitButton(t("doctor.again")),
      ),
    ),
  ]);
}

/** @param {Finding} finding */
function renderFinding({ text, remedy }) {
  const state = remedy ? "failed" : "done";
  return h(
    "li",
    { "data-state": state },
    h("span.marker", { role: "img", "aria-label": t(`home.states.${state}`) }, remedy ? "!" : "✓"),
    h("div", {}, h("p", {}, renderInlineCode(text)), remedy && h("p.quiet", {}, renderInlineCode(remedy))),
  );
}
