/** The overlay for a browser source. A query such as `?layout=party&position=top` overrides its settings. */

import { h, render } from "../lib/dom.mjs";
import { getTextGroup, t } from "../lib/i18n.mjs";
import { renderLineCard, renderLineRow, renderPartyMember } from "./log-line.mjs";
import { PopupQueue } from "./popup-queue.mjs";
import { createSampleData } from "./sample.mjs";
import { readViewerToken, ViewerStore } from "./viewer-store.mjs";
import { fitToViewport } from "./viewport-fit.mjs";

const MAX_LINES = 40;
const MAX_LOG_ROWS = 7;

const query = new URLSearchParams(location.search);
const popupQueue = new PopupQueue(renderPage);
const store = new ViewerStore(readViewerToken(), MAX_LINES, (newLines) => {
  for (const line of newLines) popupQueue.add(line);
  if (store.settings.blank) popupQueue.clear();
  renderPage();
});
addEventListener("resize", renderPage);

/** @param {"theme" | "position" | "layout"} name */
function getSetting(name) {
  const queryValue = query.get(name) ?? "";
  return Object.hasOwn(getTextGroup(`stream.${name}s`), queryValue) ? queryValue : store.settings[name];
}

function renderPage() {
  Object.assign(document.documentElement.dataset, {
    look: getSetting("theme"),
    position: getSetting("position"),
    status: store.status,
  });
  const layout = getSetting("layout");
  render(document.body, h("main", { key: layout, class: layout }, renderContent(layout)));
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  fitToViewport(main, Number(query.get("scale")) || store.settings.scale, layout === "log");
}

/** @param {string} layout */
function renderContent(layout) {
  if (store.settings.blank) return null;
  // Hide a transient disconnection from the audience, but show a permanent failure to the streamer.
  if (store.status === "unauthorised" || store.status === "version") {
    return h("article.slab.brief", { role: "alert" }, h("p.sentence", {}, t(`story.${store.status}`)));
  }
  const sampleData = query.has("preview") ? createSampleData(store.settings.tone) : undefined;
  if (layout === "party")
    return (store.party.length ? store.party : (sampleData?.party ?? [])).map(renderPartyMember);
  if (layout === "log")
    return [...store.visibleLines, ...(sampleData ? [sampleData.line] : [])]
      .slice(-MAX_LOG_ROWS)
      .map(renderLineRow);
  const line = popupQueue.currentLine ?? sampleData?.line;
  return line && renderLineCard(line);
}
