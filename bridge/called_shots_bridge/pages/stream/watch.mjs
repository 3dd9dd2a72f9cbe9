/** The watch page: the party, and the public log with the newest line first. */

import { fetchApi } from "../lib/api.mjs";
import { h, render } from "../lib/dom.mjs";
import { buildLocalizedQuery, t } from "../lib/i18n.mjs";
import { isHighlight } from "../lib/log-lines.mjs";
import { renderLineCard, renderLineRow, renderPartyMember } from "./log-line.mjs";
import { renderErrorPage, renderHeader } from "./page-layout.mjs";
import { readViewerToken, ViewerStore } from "./viewer-store.mjs";

const PAGE_SIZE = 100;

const token = readViewerToken();
const store = new ViewerStore(token, PAGE_SIZE, renderPage);

async function loadEarlierLines() {
  const query = { before: String(store.lines[0].n), limit: String(PAGE_SIZE) };
  const { lines } = await (await fetchApi(token, "lines", query)).json();
  if (lines.at(-1)?.n !== store.lines[0].n - 1) return; // a duplicate request, or `lines` was trimmed meanwhile
  store.lines.unshift(...lines);
  store.lineLimit = store.lines.length + PAGE_SIZE;
  renderPage();
}

function renderPage() {
  const { status, party, lines } = store;
  if (status === "unauthorised" || status === "version")
    return render(document.body, renderErrorPage(status));
  const visibleLines = store.visibleLines.reverse();
  // Ignore a failure: the status shows the outage, and the button remains for a retry.
  const onclick = () => loadEarlierLines().catch(() => {});
  render(
    document.body,
    renderHeader(
      store.title,
      h("span.quiet", { role: "status", "data-status": status }, t(`story.link.${status}`)),
      h("a", { href: `recap${buildLocalizedQuery()}#${token}` }, t("recap.title")),
    ),
    h(
      "main.stack",
      {},
      party.length > 0 &&
        h("section.party", { "aria-label": t("story.party") }, party.map(renderPartyMember)),
      h(
        "section.stack.story",
        { role: "log", "aria-label": t("story.log") },
        visibleLines.map((line) =>
          isHighlight(line) && (line.incident?.part || line.down)
            ? renderLineCard(line)
            : renderLineRow(line),
        ),
      ),
      status === "up" && !visibleLines.length && h("p.quiet.nothing", {}, t("story.nothing")),
      lines[0]?.n > 1 && h("button", { onclick }, t("story.earlier")),
    ),
  );
}
