/** The page for an open draft: its toolbar, its forms and its odds. */

/** @import { EditorSession } from "./session.mjs" */
import { h } from "../../lib/dom.mjs";
import { downloadFile } from "../../lib/download.mjs";
import { capitalize, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { renderChip } from "../ui/layout.mjs";
import { setUrlParameter } from "../ui/render-loop.mjs";
import { openRule } from "./active-session.mjs";
import { sendRequest } from "./api.mjs";
import { renderDiscardButton } from "./discard-button.mjs";
import { isChanged, renderContent, renderField } from "./forms.mjs";
import { getFieldLabel } from "./labels.mjs";
import { createKey, getValue } from "./model.mjs";
import {
  getActiveSection,
  getControlId,
  getSection,
  listSections,
  OTHER_SECTION,
  revealPath,
} from "./navigation.mjs";
import { renderOddsPanel } from "./odds-panel.mjs";

/** @param {EditorSession} session */
export function renderEditorPage(session) {
  const section = getActiveSection(session);
  return h(
    "div.stack.rule-editor",
    {},
    renderToolbar(session),
    h(
      "div.columns.editor",
      {},
      h(
        "section.panel.stack",
        { tabindex: -1, "aria-label": getFieldLabel("", section) },
        h(
          "nav.row.rule-sections",
          { "aria-label": t("editor.sections") },
          listSections(session).map((id) => renderSectionButton(session, id, id === section)),
        ),
        h("p.quiet", {}, t(`editor.introductions.${section}`)),
        h(
          "div.stack",
          { key: section, id: getControlId([section]), tabindex: -1 },
          renderContent(getSectionField(session, section)),
        ),
      ),
      h(
        "div.stack.results",
        {},
        renderOddsPanel(session),
        h("details.panel", {}, h("summary", {}, t("editor.file")), h("pre.rule-file", {}, session.fileText)),
      ),
    ),
    renderActionBar(session),
  );
}

/** @param {EditorSession} session @param {string} section @returns {import("./forms.mjs").Field} */
function getSectionField(session, section) {
  const { schema } = session;
  if (section !== OTHER_SECTION)
    return { session, node: getValue(schema.fields, [section]), path: [section], label: "" };
  const fields = Object.entries(schema.fields ?? {}).filter(
    ([key]) => key !== "name" && getSection(key) === section,
  );
  return { session, node: { ...schema, fields: Object.fromEntries(fields) }, path: [], label: "" };
}

/** @param {EditorSession} session @param {string} section @param {boolean} isActive */
function renderSectionButton(session, section, isActive) {
  const hasChanges = Object.entries(session.schema.fields ?? {}).some(
    ([key, node]) =>
      key !== "name" && getSection(key) === section && isChanged({ session, node, path: [key], label: "" }),
  );
  return renderButton(getFieldLabel("", section), () => setUrlParameter("section", section), {
    class: hasChanges ? "changed" : "",
    "aria-pressed": isActive,
  });
}

/** @param {EditorSession} session */
function renderToolbar(session) {
  const { schema, draft, originalName } = session;
  const exportFile = async () => {
    const { text } = await sendRequest("check", { draft });
    downloadFile(draft.file ?? `${createKey(draft.data.name, {})}.toml`, new Blob([text]));
  };
  return h(
    "div.row.rule-toolbar",
    {},
    renderButton(`← ${t("editor.all-rules")}`, () => openRule(""), { class: "plain" }),
    renderField({
      session,
      node: getValue(schema.fields, ["name"]),
      path: ["name"],
      label: t("editor.name"),
    }),
    h(
      "span.quiet.grow",
      {},
      [t("editor.based-on", { name: originalName }), draft.file].filter(Boolean).join(" · "),
    ),
    draft.file && table.isHost && renderSaveButton(session, t("editor.save-copy"), true),
    renderButton(t("editor.export"), exportFile, { disabled: Boolean(session.error) }),
  );
}

/** @param {EditorSession} session @param {string} label @param {boolean} isCopy */
function renderSaveButton(session, label, isCopy, props = {}) {
  const saveDraft = async () => {
    await session.saveDraft(isCopy);
    setUrlParameter("rule", session.key);
    table.invalidateQueries();
  };
  return renderButton(label, saveDraft, { disabled: Boolean(session.error) || !table.isHost, ...props });
}

/** @param {EditorSession} session */
function renderActionBar(session) {
  const { error, conflictMessage, hasUnsavedChanges, draft } = session;
  const isSaved = !session.isNew && !hasUnsavedChanges;
  const isCopy = Boolean(conflictMessage) || (!session.isNew && !draft.file);
  const problem = error?.message ?? conflictMessage;
  const statusKey = table.isHost ? "editor.unsaved" : "editor.needs-host";
  return h(
    "div.panel.row.rule-actions",
    {},
    problem
      ? h("span.grow.problem", { key: "problem", role: "alert" }, capitalize(problem))
      : h("span.grow", { role: "status" }, t(isSaved ? "editor.saved" : statusKey)),
    error?.path[0] &&
      renderButton(t("editor.show"), () => revealPath(session, error.path), { class: "show-error" }),
    hasUnsavedChanges && renderDiscardButton(session.key, () => openRule(session.key)),
    isSaved
      ? renderUseButton(session)
      : renderSaveButton(session, t(isCopy ? "editor.save-copy" : "common.save"), isCopy, {
          class: "primary",
        }),
  );
}

/** Render the button that puts the saved rule in use. It also resets options that the table has overridden.
 * @param {EditorSession} session */
function renderUseButton({ key: rules }) {
  const defaults = table.rulebookListing?.rulebooks.find(({ id }) => id === rules)?.options ?? [];
  const options = Object.fromEntries(defaults.map((option) => [option.name, option.default]));
  const isOverridden = Object.entries(table.settings.options).some(
    ([name, value]) => options[name] !== value,
  );
  if (table.settings.rules === rules && !isOverridden) return renderChip(t("editor.in-use"), "good");
  const label = t(table.settings.rules === rules ? "editor.use-options" : "editor.use");
  return renderButton(label, () => table.send({ type: "configure", rules, options }), {
    key: "use",
    class: "primary",
  });
}
