/** Downloads the log in the formats of `called-shots log`. */

import { addTimeZone, fetchApi, getSpanOptions } from "../../lib/api.mjs";
import { h } from "../../lib/dom.mjs";
import { downloadFile } from "../../lib/download.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { copyText, renderButton, renderForm, renderSelect, renderSubmitButton } from "../ui/controls.mjs";
import { renderFieldGrid, renderSection } from "../ui/layout.mjs";
import { closeDialog, openDialog } from "../ui/popups.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";

let audience = "public";
let format = "text";
/** The selectable nights and fights, keyed on the audience and the last line number. */
let spanCache = { key: "", options: {} };

function loadSpanOptions() {
  const key = `${audience} ${table.lines.at(-1)?.n}`;
  if (spanCache.key !== key) {
    const entry = { key, options: spanCache.options };
    spanCache = entry;
    fetchApi(table.token, "spans", addTimeZone({ audience, table: table.id }))
      .then(async (response) => {
        entry.options = getSpanOptions((await response.json()).spans);
        scheduleRender();
      })
      .catch(() => {}); // the whole log can still be exported
  }
  return { "": t("stream.whole-log"), ...spanCache.options };
}

/** @param {Record<string, string>} values */
async function exportLog({ audience, format, span }) {
  const query = addTimeZone({ audience, format, table: table.id });
  const response = await fetchApi(table.token, "export", `${query}&${span}`);
  const fileName = response.headers.get("Content-Disposition")?.split('"')[1] ?? "";
  const file = await response.blob();
  if (format === "chapters") showChapters(await file.text(), () => downloadFile(fileName, file));
  else downloadFile(fileName, file);
}

/** @param {string} text The chapters, or why there are none. @param {() => void} download */
function showChapters(text, download) {
  const hasChapters = text.startsWith("0:00 ");
  openDialog(t("stream.formats.chapters"), () => [
    hasChapters && h("p.quiet", {}, t("stream.chapters-hint")),
    h("p.chapters", {}, text),
    h(
      "div.row.end",
      {},
      hasChapters && [
        renderButton(t("stream.copy"), () => copyText(text), { class: "primary" }),
        renderButton(t("stream.save"), download),
      ],
      renderButton(t("common.close"), closeDialog),
    ),
  ]);
}

export function renderExportsSection() {
  /** @param {Record<string, string>} values */
  const onEdit = (values) => {
    ({ audience, format } = values);
  };
  return renderSection(
    t("stream.exports"),
    { class: "panel" },
    renderForm(
      { onSubmit: exportLog, onEdit },
      renderFieldGrid(
        renderSelect(t("stream.audience"), "audience", getTextGroup("stream.audiences"), { value: audience }),
        renderSelect(t("stream.span"), "span", loadSpanOptions()),
        renderSelect(t("stream.format"), "format", getTextGroup("stream.formats"), { value: format }),
      ),
      h("div", {}, renderSubmitButton(t(format === "chapters" ? "stream.show-chapters" : "stream.save"))),
    ),
  );
}
