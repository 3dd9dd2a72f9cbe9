/** The Fight tab: pending incidents, wounded creatures and the log. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { applyCorrections } from "../../lib/log-lines.mjs";
import { renderCreatureTile } from "../creatures/summary.mjs";
import { isPending, table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { formatTimestamp, renderEmptyState, renderList, renderSection } from "../ui/layout.mjs";
import { openScreen } from "../ui/render-loop.mjs";
import { renderIncidentCard } from "./incident-card.mjs";

export function renderFightTab() {
  const woundedCreatures = table.creatures?.filter(({ view }) => view.wounds.length) ?? [];
  const practiceButton = renderButton(t("fight.practise"), () => openScreen({ tab: "practice" }), {
    class: "primary",
  });
  const loadEarlierButton =
    table.lines[0]?.n > 1 && renderButton(t("fight.earlier"), () => table.loadEarlierLines());
  return h(
    "div.columns.fight",
    {},
    h(
      "div.stack.side",
      {},
      renderSection(
        t("fight.waiting"),
        {},
        table.pendingIncidents.length ? renderPendingCards() : renderEmptyState(t("fight.none-waiting")),
      ),
      woundedCreatures.length > 0 &&
        renderSection(
          t("fight.wounded"),
          {},
          h(
            "div.tiles",
            {},
            woundedCreatures.map((creature) => renderCreatureTile(creature)),
          ),
        ),
    ),
    renderSection(
      t("fight.log"),
      { tools: [...table.combats.values()].map((combat) => h("span.quiet", {}, formatTurn(combat))) },
      table.lines.length ? renderLogCards() : renderEmptyState(t("fight.none"), practiceButton),
      loadEarlierButton,
    ),
  );
}

export const renderPendingCards = () =>
  table.pendingIncidents.map((incident) => renderIncidentCard(incident));

/** Render the log, newest first. A corrected incident keeps the position of its first line. */
export function renderLogCards() {
  const lines = applyCorrections(table.lines);
  const latestShot = lines.findLast(({ kind }) => kind === "shot");
  return lines.reverse().flatMap((line) => {
    const incident = table.incidents.get(line.incident?.id ?? "");
    if (!incident) return renderLineCard(line);
    return isPending(incident) ? [] : renderIncidentCard(incident, line === latestShot);
  });
}

/** @param {P.Line} line */
function renderLineCard({ n, at, kind, text, details = [] }) {
  return h(
    "article.card",
    { key: n, "data-kind": kind },
    h("div.row.top-line", {}, h("p.grow", {}, text), h("time.quiet", {}, formatTimestamp(at))),
    kind === "notice" && renderList(details),
  );
}

/** @param {P.CombatView} combat */
export function formatTurn({ round, order, position }) {
  const name = table.creatures?.find(({ view }) => view.id === order[position].creature)?.view.label;
  return t(name ? "fight.turn" : "fight.round", { round, name: name ?? "" });
}
