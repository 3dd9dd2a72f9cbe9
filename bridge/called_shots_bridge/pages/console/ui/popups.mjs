/** The modal dialog, of which one is open at a time, and toasts. */

/** @import { Child } from "../../lib/dom.mjs" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { runAfterRender, scheduleRender } from "./render-loop.mjs";

const TOAST_DURATION_MS = 10_000;

/** @type {{ key: number, title: string, renderContent: () => Child } | undefined} */
let activeDialog;
let dialogCount = 0;
/** The tone of each visible toast, by its text. @type {Map<string, string>} */
const toastTones = new Map();

/** @param {string} title @param {() => Child} renderContent Called on every render. */
export function openDialog(title, renderContent) {
  activeDialog = { key: ++dialogCount, title, renderContent };
  scheduleRender();
  runAfterRender(() => document.querySelector("dialog")?.showModal());
}

/** Close the dialog with its native method, so that the browser restores the previous focus. */
export function closeDialog() {
  document.querySelector("dialog")?.close();
  activeDialog = undefined;
  scheduleRender();
}

export function renderDialog() {
  if (!activeDialog) return null;
  const { key, title, renderContent } = activeDialog;
  const onclose = () => activeDialog?.key === key && closeDialog();
  return h(
    "dialog.panel",
    { key, "aria-label": title, onclose },
    h("div.stack", {}, h("h2", {}, title), renderContent()),
  );
}

/** @param {string} text @param {"good" | "warn" | "bad"} tone */
export function showToast(text, tone = "bad") {
  toastTones.set(text, tone);
  setTimeout(() => dismissToast(text), TOAST_DURATION_MS);
  scheduleRender();
}

/** @param {string} text */
function dismissToast(text) {
  toastTones.delete(text);
  scheduleRender();
}

export function renderToasts() {
  return h(
    "div.toasts.stack",
    { role: "alert" },
    [...toastTones].map(([text, tone]) =>
      h(
        "div.panel.row",
        { key: text, class: tone },
        h("span.grow", {}, text),
        h("button.plain", { onclick: () => dismissToast(text) }, t("common.dismiss")),
      ),
    ),
  );
}
