/** The Practice tab: turns and shots for server-managed creatures, without Foundry. */

/** @import * as P from "protocol" */
import { generateId } from "../../../shared/ids.mjs";
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { formatTurn, renderLogCards, renderPendingCards } from "../fight/tab.mjs";
import { openPracticeTable, watchSetup } from "../home/setup-state.mjs";
import { renderRulebookSelect } from "../settings/rules.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { renderEmptyState, renderSection } from "../ui/layout.mjs";
import { addSampleCreatures, openCreatureDialog } from "./creature-form.mjs";
import { renderShotForm, setAttacker } from "./shot-form.mjs";

const MAX_RESULTS = 6;

export function renderPracticeTab() {
  const setup = watchSetup();
  if (!table.creatures || !setup) return null;
  if (setup.has_world) return renderCampaignNotice();
  const creatures = table.creatures
    .filter(({ view }) => !view.hosted)
    .sort((a, b) => a.view.label.localeCompare(b.view.label));
  const results = [...renderPendingCards(), ...renderLogCards().slice(0, MAX_RESULTS)];
  const addSamplesButton = renderButton(t("practice.samples"), addSampleCreatures, { class: "primary" });
  return h(
    "div.columns.practice",
    {},
    h(
      "div.stack.roomy",
      {},
      renderSection(
        t("practice.title"),
        { class: "panel", tools: renderButton(t("practice.add"), () => openCreatureDialog()) },
        h("div.beside", {}, renderRulebookSelect()),
        creatures.length
          ? renderTurnOrder(creatures)
          : renderEmptyState(t("practice.none"), addSamplesButton),
      ),
      creatures.length > 0 &&
        renderSection(
          t("shot.title"),
          { class: "panel" },
          creatures.length > 1 ? renderShotForm(creatures) : renderEmptyState(t("practice.one-creature")),
        ),
    ),
    renderSection(
      t("practice.results"),
      { class: "results" },
      results.length ? results : renderEmptyState(t("practice.no-results")),
    ),
  );
}

function renderCampaignNotice() {
  return renderEmptyState(
    t("practice.real"),
    table.isHost
      ? renderButton(t("practice.open"), () => openPracticeTable(false), { class: "primary" })
      : h("p", {}, t("home.needs-host")),
  );
}

/** @param {P.CreatureDetail[]} creatures */
function renderTurnOrder(creatures) {
  const creaturesById = new Map(creatures.map((creature) => [creature.view.id, creature]));
  const combat = [...table.combats.values()].find(({ order }) =>
    order.some(({ creature }) => creaturesById.has(creature)),
  );
  const existingSlots = combat?.order.filter(({ creature }) => creaturesById.has(creature)) ?? [];
  const newCreatureIds = [...creaturesById.keys()].filter(
    (id) => !existingSlots.some(({ creature }) => creature === id),
  );
  const order = [...existingSlots, ...newCreatureIds.map((id) => ({ id, creature: id }))];
  const currentSlotId = combat?.order[combat.position].id;

  const advanceTurn = async () => {
    const completedSlots =
      combat?.order.slice(0, combat.position + 1).filter((slot) => existingSlots.includes(slot)) ?? [];
    const position = completedSlots.length % order.length;
    const round = combat ? combat.round + (completedSlots.length < order.length ? 0 : 1) : 1;
    await table.send({ type: "turn", combat: combat?.id ?? generateId(), round, order, position });
    setAttacker(order[position].creature);
  };

  return [
    h(
      "ol.row.order",
      { "aria-label": t("practice.order") },
      order.map(({ id, creature }) => {
        const detail = /** @type {P.CreatureDetail} */ (creaturesById.get(creature));
        const { label, hp, max_hp } = detail.view;
        const text = [label, h("span.quiet", {}, ` ${hp}/${max_hp}`)];
        const props = {
          "aria-current": id === currentSlotId ? "step" : undefined,
          title: t("practice.edit"),
        };
        return h(
          "li",
          { key: id },
          renderButton(text, () => openCreatureDialog(detail), props),
        );
      }),
    ),
    h(
      "div.row",
      {},
      h("span.quiet.grow", {}, combat ? formatTurn(combat) : t("practice.no-fight")),
      combat && renderButton(t("practice.end"), () => table.send({ type: "end-combat", combat: combat.id })),
      renderButton(t(combat ? "practice.next" : "practice.start"), advanceTurn),
    ),
  ];
}
