/** The summary of a creature: its body diagram, its HP and its tile. */

/** @import * as P from "protocol" */
import { createBodyDiagram } from "../../../shared/body-diagram.mjs";
import { embedElement, h } from "../../lib/dom.mjs";
import { capitalize, t } from "../../lib/i18n.mjs";
import { renderButton } from "../ui/controls.mjs";
import { renderEmptyState } from "../ui/layout.mjs";
import { openScreen } from "../ui/render-loop.mjs";

/**
 * @param {P.CreatureDetail} creature
 * @param {{ selected?: string, onSelect?: (id: string) => void, partIds?: string[] }} options
 *   `partIds` restricts the diagram to those parts.
 */
export function renderCreatureDiagram({ view, counts, parts }, { selected, onSelect, partIds } = {}) {
  const diagramParts = parts
    .filter(({ id, kind }) => kind !== "effect" && (partIds?.includes(id) ?? true))
    .map(({ id, kind, name, state = "whole", hp, max_hp }) => ({
      id,
      kind,
      state,
      name: state === "whole" ? capitalize(name) : `${capitalize(name)}, ${t(`states.${state}`)}`,
      label: onSelect && hp !== max_hp ? String(hp ?? 0) : undefined,
    }));
  const options = {
    parts: diagramParts,
    plan: view.body,
    counts,
    selected,
    title: t("creature.body-of", { name: view.label }),
  };
  return embedElement(JSON.stringify([view.id, options]), () => {
    const svg = createBodyDiagram({ ...options, onSelect });
    if (onSelect && document.activeElement?.closest(".cs-body")) {
      queueMicrotask(() => /** @type {SVGElement | null} */ (svg.querySelector("[tabindex='0']"))?.focus());
    }
    return svg;
  });
}

/** @param {number} hp @param {number} maxHp */
export function renderHpBar(hp, maxHp) {
  const fraction = Math.min(1, hp / (maxHp || 1));
  const tone = fraction > 0.5 ? "good" : fraction > 0.25 ? "warn" : "bad";
  return h("span.bar", { class: tone, style: { "--share": `${fraction * 100}%` } });
}

/** @param {P.CreatureView} view */
export function renderHitPoints({ hp, max_hp, temp_hp }) {
  const text = t(temp_hp ? "creature.hp-and-temp" : "creature.hp", { hp, max_hp, temp_hp });
  return [renderHpBar(hp, max_hp), h("span.quiet.hp", {}, text)];
}

/** Render a button that opens the creature's page. @param {P.CreatureDetail} creature */
export function renderCreatureTile(creature, isCurrent = false) {
  const { view } = creature;
  const openCreaturePage = () => openScreen({ tab: "creatures", creature: view.id });
  const woundNames = view.wounds.map(({ name }) => name).join(", ");
  return renderButton(
    [
      h("span", { "aria-hidden": true }, renderCreatureDiagram(creature)),
      h(
        "span.facts",
        {},
        h("strong", {}, view.label),
        renderHitPoints(view),
        woundNames && h("span.hurts", {}, woundNames),
      ),
    ],
    openCreaturePage,
    { key: view.id, class: "tile", "aria-current": isCurrent ? "true" : undefined },
  );
}

/** Render the empty state of a tab that needs at least one creature. */
export function renderNoCreatures() {
  const addButton = renderButton(t("creature.go-add"), () => openScreen({ tab: "practice" }), {
    class: "primary",
  });
  return renderEmptyState(t("creature.none"), addButton);
}
