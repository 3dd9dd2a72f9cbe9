/** Creates and displays pairing codes. */

import { SOCKET_URL } from "../../lib/connection.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { describeError, renderButton, renderCopyButton } from "../ui/controls.mjs";
import { closeDialog, openDialog } from "../ui/popups.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";

/** A code is replaced this long before it expires, so that there is time to enter it. */
const RENEWAL_MARGIN_SECONDS = 300;

/** @type {{ key: string, renewAt: number, code?: string, error?: string } | undefined} */
let foundryCode;

/** Render the address and a code for Foundry. A change of `key` replaces the code. @param {string} key */
export function renderFoundryCode(key) {
  if (foundryCode?.key !== key || foundryCode.renewAt < Date.now()) loadFoundryCode(key);
  const { code, error } = foundryCode ?? {};
  return [
    h(
      "div.copy-fields",
      {},
      renderCopyField(t("door.code"), code ?? "…", "pairing-code", [
        renderButton(t("home.pair.new-code"), () => loadFoundryCode(key), { class: "small" }),
      ]),
      renderCopyField(t("home.pair.address"), SOCKET_URL),
    ),
    error && h("p.note.bad", {}, error),
  ];
}

/** @param {string} key */
async function loadFoundryCode(key) {
  /** @type {NonNullable<typeof foundryCode>} */
  const entry = { key, renewAt: Infinity };
  foundryCode = entry;
  try {
    const { code, seconds } = await table.send({ type: "get-pairing-code", for_foundry: true });
    Object.assign(entry, { code, renewAt: Date.now() + (seconds - RENEWAL_MARGIN_SECONDS) * 1000 });
  } catch (error) {
    entry.error = describeError(error);
  }
  scheduleRender();
}

/** Show a new code for this table, and the console link that contains it. */
export async function openDeviceCodeDialog() {
  const { code, seconds } = await table.send({ type: "get-pairing-code" });
  openDialog(t("devices.add"), () => [
    h("p", {}, t("devices.add-hint", { title: table.title, minutes: seconds / 60 })),
    h(
      "div.copy-fields",
      {},
      renderCopyField(t("door.code"), code, "pairing-code"),
      renderCopyField(t("devices.link"), new URL(`console#${code}`, location.href).href),
    ),
    h("div.row.end", {}, renderButton(t("common.close"), closeDialog, { class: "primary" })),
  ]);
}

/** @param {string} label @param {string} value @param {string} className
 * @param {import("../../lib/dom.mjs").Child} tools */
export function renderCopyField(label, value, className = "", tools = null) {
  return h(
    "div.copy-field",
    { role: "group", "aria-label": label },
    h("span.quiet", {}, label),
    h("code", { class: className }, value),
    h("div.row", {}, renderCopyButton(value), tools),
  );
}
