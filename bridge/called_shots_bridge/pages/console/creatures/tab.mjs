/** The Creatures tab: the list of creatures, and the details of the selected one. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { capitalize, getLabel, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { bindAutoSave, renderButton, renderCheckbox } from "../ui/controls.mjs";
import { renderChip, renderSection } from "../ui/layout.mjs";
import { getUrlParameter, scheduleRender, setUrlParameter } from "../ui/render-loop.mjs";
import { openBodyDialog } from "./body-dialog.mjs";
import { openHealDialog, openPartHpDialog, openWoundDialog } from "./edit-dialogs.mjs";
import { renderHistory } from "./history.mjs";
import {
  renderCreatureDiagram,
  renderCreatureTile,
  renderHitPoints,
  renderHpBar,
  renderNoCreatures,
} from "./summary.mjs";
import { renderWoundList } from "./wounds.mjs";

/** By creature id. @type {Map<string, string>} */
const selectedPartIds = new Map();

export function renderCreaturesTab() {
  const creatures = table.creatures?.toSorted((a, b) => a.view.label.localeCompare(b.view.label));
  if (!creatures) return null;
  if (!creatures.length) return renderNoCreatures();
  const selectedCreature =
    creatures.find(({ view }) => view.id === getUrlParameter("creature")) ?? creatures[0];
  if (getUrlParameter("creature") !== selectedCreature.view.id)
    setUrlParameter("creature", selectedCreature.view.id); // a new creature must not change the selection
  return h(
    "div.columns.roster",
    {},
    h(
      "nav.tiles",
      { "aria-label": t("tabs.creatures") },
      creatures.map((creature) => renderCreatureTile(creature, creature === selectedCreature)),
    ),
    h(
      "div.stack.roomy",
      { key: selectedCreature.view.id },
      renderCreatureSheet(selectedCreature),
      renderHistory(selectedCreature.view.id),
    ),
  );
}

/** @param {P.CreatureDetail} creature */
function renderCreatureSheet(creature) {
  const { view } = creature;
  const part = creature.parts.find(({ id }) => id === selectedPartIds.get(view.id));
  /** @param {string} id */
  const onSelect = (id) => {
    selectedPartIds.set(view.id, id);
    scheduleRender();
  };
  const tools = [
    renderButton(t("heal.open"), () => openHealDialog(creature)),
    renderButton(t("wound.add"), () => openWoundDialog(creature, part?.id)),
    renderButton(t("prepare.open"), () => openBodyDialog(creature)),
  ];
  return renderSection(
    view.label,
    { class: "panel", tools },
    h(
      "div.sheet",
      {},
      h(
        "div.stack",
        {},
        renderCreatureDiagram(creature, { selected: part?.id, onSelect }),
        h(
          "p.quiet.caption",
          {},
          part ? `${capitalize(part.name)}: ${t(`states.${part.state ?? "whole"}`)}` : t("creature.pick"),
        ),
        h(
          "div.row.legend.quiet",
          {},
          ["hurt", "disabled", "destroyed"].map((state) => h("span", { class: state }, t(`states.${state}`))),
        ),
      ),
      h("div.stack.roomy", {}, renderStats(creature), renderWoundList(creature), renderExceptions(creature)),
    ),
    renderPartHp(creature),
  );
}

/** @param {P.CreatureDetail} creature */
function renderStats({ view, sheet, unapplied, body_unsure }) {
  return h(
    "div.stack",
    {},
    view.name !== view.label && h("p.quiet", {}, t("creature.really", { name: view.name })),
    h("div.facts", {}, renderHitPoints(view)),
    h(
      "div.row",
      {},
      renderChip(getLabel("plans", view.body), body_unsure ? "warn" : ""),
      renderChip(t("creature.speed", { speed: view.speed, units: sheet.stats.units ?? "ft" })),
      view.exhaustion > 0 && renderChip(t("creature.exhaustion", { level: view.exhaustion }), "warn"),
      view.conditions.map((condition) => renderChip(getLabel("conditions", condition), "warn")),
      unapplied ? renderChip(t("creature.unapplied", { count: unapplied }), "bad") : null,
    ),
    body_unsure && h("p.quiet", {}, t("prepare.unsure")),
  );
}

/** @param {P.CreatureDetail} creature */
function renderPartHp(creature) {
  const rows = creature.parts.flatMap((part) => {
    const { id, name, max_hp } = part;
    if (!max_hp) return [];
    const hp = part.hp ?? 0;
    const label = [
      h("span", {}, capitalize(name)),
      h("span.quiet", {}, `${hp} / ${max_hp}`),
      renderHpBar(hp, max_hp),
    ];
    return renderButton(label, () => openPartHpDialog(creature, part), {
      key: id,
      class: "pool",
      title: t("part-hp.hint"),
    });
  });
  return rows.length > 0 && h("div.stack", {}, h("h3", {}, t("part-hp.title")), h("div.pools", {}, rows));
}

/** @param {P.CreatureDetail} creature */
function renderExceptions({ view, no_called_shots = false, save_negates = false }) {
  const currentValues = { no_called_shots, save_negates };
  /** @param {keyof typeof currentValues} name */
  const renderException = (name) =>
    renderCheckbox(
      t(`exceptions.${name}`),
      name,
      bindAutoSave(currentValues[name], (isChecked) =>
        table.send({ type: "set-exceptions", creature: view.id, ...currentValues, [name]: isChecked }),
      ),
    );
  return h(
    "div.stack",
    {},
    h("h3", {}, t("exceptions.title")),
    renderException("no_called_shots"),
    renderException("save_negates"),
  );
}
