/** The banners, shown on every tab, for an outdated module and for the practice table. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { openScreen } from "../ui/render-loop.mjs";
import { findReturnTable, switchTable, watchSetup } from "./setup-state.mjs";
import { describeModuleMismatch, installModule, isUpdateOffered } from "./steps.mjs";

/** @param {string} activeTabId */
export function renderSetupBanners(activeTabId) {
  const setup = watchSetup();
  if (!setup || activeTabId === "home") return null;
  const mismatch = describeModuleMismatch(setup);
  const homeButton = renderButton(t("home.back-to-setup"), () => openScreen({ tab: "home" }));
  return [
    mismatch &&
      h(
        "div.banner.notice",
        { role: "status" },
        mismatch,
        isUpdateOffered(setup) ? renderButton(t("home.install.update"), installModule) : homeButton,
      ),
    setup.is_practice &&
      table.isHost &&
      h("div.banner.notice", {}, t("home.practice-banner"), renderReturnButton() ?? homeButton),
  ];
}

/** Render a button that leaves the practice table, if there is another table. */
export function renderReturnButton(className = "") {
  const view = findReturnTable();
  return (
    view &&
    renderButton(t("home.back-to", { title: view.title }), () => switchTable(view.id, "home"), {
      class: className,
    })
  );
}
