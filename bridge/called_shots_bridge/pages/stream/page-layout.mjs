/** The header and the error page of the watch and recap pages. */

/** @import { Child } from "../lib/dom.mjs" */
import { h } from "../lib/dom.mjs";
import { t } from "../lib/i18n.mjs";

/** @param {string} title @param {Child[]} tools */
export function renderHeader(title, ...tools) {
  document.title = [title, t("product")].filter(Boolean).join(" · ");
  return h(
    "header.row",
    {},
    h("img", { src: "pages/icon.svg", alt: t("product"), width: 30 }),
    h("h1.grow", {}, title),
    tools,
  );
}

/** @param {"unauthorised" | "version" | "down"} status */
export const renderErrorPage = (status) =>
  h("main.door.panel.stack", {}, h("h1", {}, t("product")), h("p", { role: "alert" }, t(`story.${status}`)));
