/** The landing page, with the module's manifest URL and a link to the console. */

import { h, render } from "./lib/dom.mjs";
import "./lib/theme.mjs";
import { t } from "./lib/i18n.mjs";

const manifestUrl = new URL("foundry/module.json", location.href).href;

render(
  document.body,
  h(
    "main.door.panel.stack",
    {},
    h("h1.row", {}, h("img", { src: "pages/icon.svg", alt: "", width: 36 }), t("product")),
    h("p", {}, t("index.about")),
    h("h2", {}, t("index.install")),
    h("p", {}, t("index.manifest")),
    h("input", { readonly: true, value: manifestUrl, "aria-label": t("index.manifest-url") }),
    h("h2", {}, t("index.run")),
    h("p", {}, h("a", { href: "console" }, t("index.console")), " ", t("index.code")),
    h("p", {}, h("a", { href: "manual/" }, t("index.manual"))),
  ),
);
