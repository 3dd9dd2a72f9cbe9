/** Lists, creates, renames and switches the server's tables. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { renderChip, renderSection } from "../ui/layout.mjs";
import { openNameDialog } from "../ui/name-dialog.mjs";
import { switchTable, watchTables } from "./setup-state.mjs";

const VISIBLE_TABLE_COUNT = 6;

let isListExpanded = false;

export function renderTablesSection() {
  const tables = watchTables()?.tables ?? [];
  const hiddenCount = isListExpanded ? 0 : tables.length - VISIBLE_TABLE_COUNT;
  const expandList = () => {
    isListExpanded = true;
  };
  return renderSection(
    t("tables.title"),
    { class: "panel", tools: renderButton(t("tables.create"), openCreateDialog) },
    h("p.quiet", {}, t("tables.hint")),
    tables.slice(Math.max(0, hiddenCount)).reverse().map(renderTableRow),
    hiddenCount > 0 &&
      h(
        "div",
        {},
        renderButton(t("tables.more", { count: hiddenCount }), expandList, { class: "plain small" }),
      ),
  );
}

function openCreateDialog() {
  openNameDialog(t("tables.create"), "", async (title) =>
    switchTable((await table.send({ type: "create-table", title })).table, "home"),
  );
}

/** @param {P.TableView} view */
function renderTableRow({ id, title, is_practice, has_world }) {
  const label = is_practice ? t("tabs.practice") : title;
  const openRenameDialog = () =>
    openNameDialog(t("common.rename-title", { name: title }), title, (newTitle) =>
      table.send({ type: "rename-table", table: id, title: newTitle }),
    );
  return h(
    "div.row.option",
    { key: id, role: "group", "aria-label": label },
    h(
      "div.grow.label",
      {},
      h("strong", {}, label),
      h("p.quiet", {}, t(`tables.kinds.${is_practice ? "practice" : has_world ? "world" : "unpaired"}`)),
    ),
    !is_practice && renderButton(t("common.rename"), openRenameDialog, { class: "small" }),
    id === table.id
      ? renderChip(t("tables.current"), "good")
      : renderButton(t("tables.open"), () => switchTable(id, is_practice ? "practice" : "home"), {
          class: "small",
        }),
  );
}
