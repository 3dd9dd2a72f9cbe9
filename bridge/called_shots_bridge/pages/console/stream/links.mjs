/** The table's read-only links. The server stores only a hash of their token, so it is kept in localStorage. */

import { RequestError } from "../../../shared/socket-client.mjs";
import { fetchApi } from "../../lib/api.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { copyText, renderButton, renderCopyButton } from "../ui/controls.mjs";
import { renderSection } from "../ui/layout.mjs";
import { getUrlParameter, scheduleRender } from "../ui/render-loop.mjs";

const getStorageKey = () => `called-shots ${location.pathname} ${getUrlParameter("table")} viewer`;

/** The joined device ids at the time when the stored token was last validated. */
let checkedDeviceIds = "";

/** @param {string} page Such as `overlay`. */
export function getViewerUrl(page) {
  const token = localStorage.getItem(getStorageKey());
  return token && new URL(`${page}#${token}`, location.href).href;
}

async function createViewerToken() {
  localStorage.setItem(getStorageKey(), (await table.send({ type: "get-viewer-link" })).token);
  table.invalidateQueries();
}

export async function copyOverlayLink() {
  if (!getViewerUrl("overlay")) await createViewerToken();
  await copyText(getViewerUrl("overlay") ?? "");
}

export function removeTokenIfRevoked() {
  const token = localStorage.getItem(getStorageKey());
  const deviceIds = table.watchQuery({ type: "get-devices" }).reply?.devices.map(({ id }) => id);
  if (!token || !deviceIds || checkedDeviceIds === deviceIds.join()) return;
  checkedDeviceIds = deviceIds.join();
  fetchApi(token, "lines", { limit: "1" }).catch((error) => {
    if (!(error instanceof RequestError) || error.code !== "unauthorised") return;
    localStorage.removeItem(getStorageKey());
    scheduleRender();
  });
}

export function renderLinksSection() {
  removeTokenIfRevoked();
  return renderSection(
    t("stream.links"),
    { class: "panel" },
    getViewerUrl("overlay")
      ? ["overlay", "watch", "recap"].map(renderLinkRow)
      : h("div", {}, renderButton(t("stream.make-links"), createViewerToken, { class: "primary" })),
    h("p.quiet", {}, t("stream.links-hint")),
  );
}

/** Render a link without displaying its token, as the screen may be streamed. @param {string} page */
function renderLinkRow(page) {
  const href = getViewerUrl(page) ?? "";
  return h(
    "div.row",
    { role: "group", "aria-label": t(`stream.pages.${page}`) },
    h("div.grow", {}, h("strong", {}, t(`stream.pages.${page}`)), h("p.quiet", {}, t(`stream.uses.${page}`))),
    h("a", { href, target: "_blank" }, t("stream.open")),
    renderCopyButton(href),
  );
}
