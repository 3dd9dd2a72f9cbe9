/** The page that lists the house rules, the unsaved drafts and the rulebooks to start from. */

/** @import { Child } from "../../lib/dom.mjs" */
import { RequestError } from "../../../shared/socket-client.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderRuleProblems } from "../settings/rules.mjs";
import { table } from "../table-store.mjs";
import { describeError, renderButton } from "../ui/controls.mjs";
import { renderChip, renderEmptyState, renderSection } from "../ui/layout.mjs";
import { showToast } from "../ui/popups.mjs";
import { openRule } from "./active-session.mjs";
import { sendRequest } from "./api.mjs";
import { renderDiscardButton } from "./discard-button.mjs";
import { listDraftKeys, loadDraft } from "./draft-storage.mjs";
import { NEW_PREFIX } from "./session.mjs";

const MAX_FILE_BYTES = 800_000;

export function renderStartPage() {
  const { rulebooks, files = {} } = table.rulebookListing ?? {};
  if (!rulebooks) return null;
  const draftKeys = listDraftKeys();
  const houseRules = rulebooks.filter(({ id }) => files[id]);
  const otherDraftKeys = draftKeys.filter((key) => !houseRules.some(({ id }) => id === key));
  const ownCards = [
    ...otherDraftKeys.map((key) =>
      renderCard(key, loadDraft(key)?.draft.data.name, "", true, [
        renderOpenButton("editor.continue", key),
        renderDiscardButton(key),
      ]),
    ),
    ...houseRules.map(({ id, name }) =>
      renderCard(id, name, files[id], draftKeys.includes(id), [
        renderOpenButton("editor.edit", id),
        renderOpenButton("editor.extend", NEW_PREFIX + id, "plain"),
      ]),
    ),
  ];
  const builtinCards = rulebooks
    .filter(({ id }) => !Object.hasOwn(files, id))
    .map(({ id, name, summary }) =>
      renderCard(id, name, summary, false, renderOpenButton("editor.start", NEW_PREFIX + id)),
    );
  return h(
    "div.stack.roomy",
    {},
    renderRuleProblems(),
    renderSection(
      t("editor.house-rules"),
      { tools: renderImportButton() },
      !table.isHost && h("p.note.warn", {}, t("editor.needs-host")),
      ownCards.length ? h("div.rule-cards", {}, ownCards) : renderEmptyState(t("editor.no-house-rules")),
    ),
    renderSection(t("editor.rulebooks"), {}, h("div.rule-cards", {}, builtinCards)),
  );
}

/** @param {string} labelKey @param {string} key */
const renderOpenButton = (labelKey, key, className = "") =>
  renderButton(t(labelKey), () => openRule(key), { class: className });

/** @param {string} key @param {string} name @param {string} text @param {boolean} isUnsaved @param {Child} buttons */
const renderCard = (key, name, text, isUnsaved, buttons) =>
  h(
    "article.panel",
    { key, "aria-label": name },
    h(
      "div.row",
      {},
      h("h3.grow", {}, name),
      key === table.settings.rules && renderChip(t("editor.in-use"), "good"),
      isUnsaved && renderChip(t("editor.draft"), "warn"),
    ),
    h("p.quiet", {}, text),
    h("div.row", {}, buttons),
  );

function renderImportButton() {
  /** @param {{ currentTarget: HTMLInputElement }} event */
  const onchange = async ({ currentTarget: input }) => {
    try {
      if (input.files?.[0]) openRule(await importFile(input.files[0]));
    } catch (error) {
      showToast(describeError(error));
    }
    input.value = ""; // Otherwise choosing the same file again fires no event.
    table.invalidateQueries();
  };
  return [
    renderButton(t("editor.import"), () => document.getElementById("rule-import")?.click(), {
      disabled: !table.isHost,
    }),
    h("input", { id: "rule-import", type: "file", accept: ".toml,.txt", hidden: true, onchange }),
  ];
}

/** Upload `file` as bytes, so that the server detects its encoding, and return its id. @param {File} file */
async function importFile(file) {
  if (file.size > MAX_FILE_BYTES)
    throw new RequestError("too-large", t("editor.too-large", { name: file.name }));
  const bytes = new Uint8Array(await file.arrayBuffer());
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return (await sendRequest("import", { file_name: file.name, content })).id;
}
