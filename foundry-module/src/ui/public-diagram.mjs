// The body diagram for players, built only from the public aim menu.
/** @import * as P from "../../types/protocol.js" */
/** @import { DiagramOptions, DiagramPart } from "../../shared/body-diagram.mjs" */
import { createBodyDiagram } from "../../shared/body-diagram.mjs";
import { applyHeatmap } from "../../shared/heatmap.mjs";
import { capitalize, t } from "../foundry/dom.mjs";

const SEVERITY_ORDER = ["whole", "hurt", "disabled", "destroyed"];

/**
 * Create the diagram. Returns null if there is no part to draw, as when every aim is an effect.
 * @param {P.PublicAim[]} aims
 * @param {P.PublicBody | undefined} body
 * @param {Pick<DiagramOptions, "selected" | "onSelect">} [selection]
 * @param {P.Odds} [odds] Colours each part by its chance of a wound.
 */
export function createPublicDiagram(aims, body, selection, odds) {
  /** @type {Map<string, DiagramPart>} */
  const parts = new Map();
  for (const { part: id, kind, name } of aims)
    if (kind !== "effect") parts.set(id, { id, kind, name: capitalize(name), state: "whole" });
  for (const { name, part, site } of body?.wounds ?? []) {
    if (!site) continue;
    const existing = parts.get(site.id) ?? { name: capitalize(part ?? ""), state: "whole" };
    const isMoreSevere =
      SEVERITY_ORDER.indexOf(site.state) > SEVERITY_ORDER.indexOf(existing.state ?? "whole");
    parts.set(site.id, {
      ...site,
      name: `${existing.name} · ${name}`,
      state: isMoreSevere ? site.state : existing.state,
    });
  }
  if (!parts.size) return null;
  const { plan, counts } = body ?? {};
  const diagramParts = odds ? applyHeatmap([...parts.values()], odds, "wound") : [...parts.values()];
  return createBodyDiagram({ parts: diagramParts, plan, counts, title: t("Picker.Body"), ...selection });
}
