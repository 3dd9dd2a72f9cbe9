/** Lists, creates, downloads and restores backups. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { downloadFile } from "../../lib/download.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton, renderDialogForm, renderInput } from "../ui/controls.mjs";
import { formatTimestamp, renderSection } from "../ui/layout.mjs";
import { openDialog, showToast } from "../ui/popups.mjs";
import { fetchAsHost } from "./host-api.mjs";

const RECENT_BACKUP_COUNT = 3;
const SIZE_FORMAT = new Intl.NumberFormat(undefined, {
  style: "unit",
  unit: "megabyte",
  maximumFractionDigits: 1,
});

export function renderBackupsSection() {
  const listing = table.watchQuery({ type: "get-backups" }).reply;
  if (!listing) return null;
  const { backups, directory, automatic_limit, problem } = listing;
  const olderBackups = backups.slice(RECENT_BACKUP_COUNT);
  return renderSection(
    t("backups.title"),
    { class: "panel", tools: renderButton(t("backups.create"), createBackup) },
    problem && h("p.note.bad", {}, t("backups.failed", { cause: problem })),
    h("p.quiet", {}, t("backups.hint", { count: automatic_limit })),
    backups.slice(0, RECENT_BACKUP_COUNT).map(renderBackupRow),
    olderBackups.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, t("backups.older", { count: olderBackups.length })),
        h("div.stack", {}, olderBackups.map(renderBackupRow)),
      ),
    backups.length > 0 && h("p.quiet", {}, t("backups.directory"), " ", h("code", {}, directory)),
    h("div", {}, renderButton(t("backups.upload"), openUploadDialog, { class: "plain small" })),
  );
}

async function createBackup() {
  await fetchAsHost("POST", "backups");
  table.invalidateQueries();
  showToast(t("backups.created"), "good");
}

/** @param {P.BackupView} backup */
function renderBackupRow({ name, kind, at, size }) {
  const route = `backups/${encodeURIComponent(name)}`;
  const when = formatTimestamp(at);
  const downloadBackup = async () => downloadFile(name, await (await fetchAsHost("GET", route)).blob());
  const confirmRestore = () =>
    openRestoreDialog(t("backups.restore-title", { when }), () => fetchAsHost("POST", `${route}/restore`));
  return h(
    "div.row.option",
    { key: name, role: "group", "aria-label": name },
    h(
      "div.grow.label",
      { title: name },
      h("strong", {}, when),
      h("p.quiet", {}, `${t(`backups.kinds.${kind}`)} · ${SIZE_FORMAT.format(size / 1e6)}`),
    ),
    h(
      "div.row",
      {},
      renderButton(t("stream.save"), downloadBackup, { class: "small" }),
      renderButton(t("backups.restore"), confirmRestore, { class: "small" }),
    ),
  );
}

function openUploadDialog() {
  const uploadBackup = () => {
    const input = /** @type {HTMLInputElement} */ (document.querySelector("dialog input"));
    return fetchAsHost("POST", "restore", { body: input.files?.[0] });
  };
  const fileInput = renderInput(t("backups.file"), "file", { type: "file", required: true });
  openRestoreDialog(t("backups.upload"), uploadBackup, fileInput);
}

/** @param {string} title @param {() => Promise<unknown>} sendRestore
 * @param {import("../../lib/dom.mjs").Child} fields */
function openRestoreDialog(title, sendRestore, fields = null) {
  const onSubmit = async () => {
    await sendRestore();
    table.reconnectNow();
    showToast(t("backups.restored"), "good");
  };
  openDialog(title, () =>
    renderDialogForm(
      t("backups.restore"),
      { onSubmit },
      fields,
      h("p", {}, t("backups.restore-hint")),
      h("p.quiet", {}, t("backups.restore-undo")),
    ),
  );
}
