/** The layout around every tab: the header, and the banners for a lost connection and a pause. */

import { h } from "../lib/dom.mjs";
import { t } from "../lib/i18n.mjs";
import { getOppositeTheme, toggleTheme } from "../lib/theme.mjs";
import { renderSetupBanners } from "./home/banners.mjs";
import { followNewWorld, selectInitialTab } from "./home/setup-state.mjs";
import { table } from "./table-store.mjs";
import { TABS } from "./tabs.mjs";
import { renderButton } from "./ui/controls.mjs";
import { renderHelpLink } from "./ui/help-link.mjs";
import { renderDialog, renderToasts } from "./ui/popups.mjs";
import { getUrlParameter, openScreen } from "./ui/render-loop.mjs";

export function renderShell() {
  const tabId = getUrlParameter("tab") ?? selectInitialTab();
  const activeTab = TABS.find(({ id }) => id === tabId) ?? TABS[0];
  followNewWorld();
  const { length: pendingCount } = table.pendingIncidents;
  document.title = `${pendingCount ? `(${pendingCount}) ` : ""}${[table.title, t("product")].filter(Boolean).join(" · ")}`;
  const { paused } = table.settings;
  return [
    h(
      "div.top",
      {},
      renderHeader(tabId && activeTab.id),
      table.status === "down" &&
        h(
          "div.banner.bad",
          { role: "alert" },
          t("link.lost"),
          renderButton(t("link.retry"), () => table.reconnectNow()),
        ),
      paused && h("div.banner.warn", { role: "status" }, t("shell.paused")),
      tabId && renderSetupBanners(activeTab.id),
    ),
    h(
      "main",
      { key: activeTab.id, tabindex: -1, "aria-label": t(`tabs.${activeTab.id}`) },
      table.isReady && tabId && activeTab.view(),
    ),
    h("p.unseen", { "aria-live": "polite" }, table.lines.at(-1)?.text),
    renderDialog(),
    renderToasts(),
  ];
}

/** @param {string | undefined} activeTabId */
function renderHeader(activeTabId) {
  const { paused } = table.settings;
  const connectionKey = table.status === "up" && table.isFoundryOnline ? "foundry" : table.status;
  return h(
    "header",
    {},
    h(
      "h1",
      {},
      h("img", { src: "pages/icon.svg", alt: t("product"), width: 26 }),
      h("span", {}, table.title),
    ),
    h(
      "nav",
      { "aria-label": t("shell.tabs") },
      TABS.map(({ id, badge }) => {
        const badgeCount = table.isReady && badge?.();
        const selectTab = () => {
          openScreen({ tab: id });
          table.invalidateQueries();
        };
        const label = [t(`tabs.${id}`), badgeCount ? h("span.badge", {}, badgeCount) : null];
        return renderButton(label, selectTab, {
          class: "tab",
          "aria-current": id === activeTabId ? "page" : undefined,
        });
      }),
    ),
    h(
      "div.row.tools",
      {},
      h("span.link", { role: "status", "data-status": table.status }, t(`link.${connectionKey}`)),
      renderButton(t(paused ? "shell.resume" : "shell.pause"), () =>
        table.send({ type: "configure", paused: !paused }),
      ),
      renderHelpLink(activeTabId ?? "home"),
      renderButton("◐", toggleTheme, {
        "aria-label": t(`shell.${getOppositeTheme()}`),
        title: t(`shell.${getOppositeTheme()}`),
      }),
    ),
  );
}
