/** Renders public log lines and party members, for the overlay, watch and recap pages. */

/** @import * as P from "protocol" */
/** @import { DiagramPart } from "../../shared/body-diagram.mjs" */
import { createBodyDiagram } from "../../shared/body-diagram.mjs";
import { embedElement, h } from "../lib/dom.mjs";
import { capitalize, getLabel, t } from "../lib/i18n.mjs";
import { getLineKey } from "../lib/log-lines.mjs";
import { renderPortrait } from "./portrait.mjs";

const HEADING_KINDS = ["fight-start", "round", "fight-end"];
const SEVERITY_ORDER = ["hurt", "disabled", "destroyed"];
const MAX_WOUNDS = 3;
const MAX_DICE = 4;

/** Render `line` with its body diagram and rolls. @param {P.Line} line */
export function renderLineCard(line) {
  const { incident, creature, text } = line;
  const wounds = sortBySeverity(incident?.wounds ?? []).filter((wound) => wound.text);
  return h(
    "article.slab.blow",
    { key: getLineKey(line), "data-result": getResult(line) },
    renderTargetDiagram(line),
    h(
      "div.account",
      {},
      h(
        "p.kicker",
        {},
        h("strong", {}, t(`story.results.${getResult(line)}`)),
        incident?.part_name && h("span", {}, incident.part_name),
        line.correction && h("span.amended", {}, t("story.corrected")),
      ),
      h("p.sentence", {}, text),
      incident && renderRolls(incident),
      wounds.slice(0, 2).map(({ name, text }) => h("p.effect", {}, h("b", {}, name), " ", text)),
    ),
    creature?.health && h("p.verdict", {}, renderHealth(creature.health)),
  );
}

/** Render `line` as a compact row. @param {P.Line} line */
export function renderLineRow(line) {
  const key = getLineKey(line);
  if (HEADING_KINDS.includes(line.kind)) return h("p.slab.divider", { key }, line.text.replace(/\.$/, ""));
  const { attack, part } = line.incident ?? {};
  return h(
    "article.slab.brief",
    { key, "data-result": getResult(line) },
    part && renderTargetDiagram(line),
    h("p.sentence", {}, line.text, line.correction && h("span.amended", {}, t("story.corrected"))),
    attack && h("span.die", { title: t("story.attack") }, attack.total),
  );
}

/** @param {P.PublicCreature} creature */
export function renderPartyMember(creature) {
  const { id, name, wounds = [] } = creature;
  const excessCount = wounds.length - MAX_WOUNDS;
  return h(
    "article.slab.member",
    { key: id, "aria-label": name },
    renderFigure(creature, getWoundedParts(wounds)),
    h(
      "div.account",
      {},
      h("p.name", {}, name),
      creature.health && renderHealth(creature.health),
      sortBySeverity(wounds)
        .slice(0, excessCount > 0 ? MAX_WOUNDS - 1 : MAX_WOUNDS)
        .map((wound) => h("p.wound", { "data-state": wound.site?.state ?? "hurt" }, wound.name)),
      excessCount > 0 && h("p.more", {}, t("story.more", { count: excessCount + 1 })),
    ),
  );
}

/** @param {P.Line} line */
function getResult({ down, incident, kind }) {
  if (down) return "down";
  if (incident?.result) return incident.result;
  if (incident?.wounds?.length) return "wound";
  return kind === "shot" ? "attack" : kind;
}

/** @param {NonNullable<P.PublicCreature["health"]>} level */
const renderHealth = (level) => h("span.health", { "data-health": level }, t(`story.health.${level}`));

/** @param {P.PublicIncident} incident */
function renderRolls({ attack, damage, damage_type, saves = [] }) {
  /** @param {number} value @param {string} label */
  const renderTotal = (value, label) => h("span.total", {}, h("b", {}, value), " ", label);
  return h(
    "p.rolls",
    {},
    attack?.faces?.slice(0, MAX_DICE).map((face) => h("span.die", { "data-face": face }, face)),
    attack && renderTotal(attack.total, t("story.attack")),
    damage !== undefined &&
      damage !== null &&
      renderTotal(damage, damage_type ? getLabel("damage-types", damage_type) : t("story.damage")),
    saves
      .slice(0, 2)
      .map(({ ability, passed, text }) =>
        h(
          "span.total",
          { title: text },
          t(passed ? "story.saved" : "story.failed", { ability: capitalize(ability) }),
        ),
      ),
  );
}

/** @param {P.PublicWound} wound */
const getSeverity = ({ site }) => SEVERITY_ORDER.indexOf(site?.state ?? "hurt");

/** @param {P.PublicWound[]} wounds */
const sortBySeverity = (wounds) => [...wounds].sort((a, b) => getSeverity(b) - getSeverity(a));

/** Return each wounded part in its most severe state.
 * @param {P.PublicWound[]} wounds @returns {DiagramPart[]} */
function getWoundedParts(wounds) {
  const parts = sortBySeverity(wounds)
    .reverse()
    .flatMap(({ site, part }) => (site ? { ...site, name: part ?? "" } : []));
  return [...new Map(parts.map((part) => [part.id, part])).values()];
}

/** @param {P.Line} line */
function renderTargetDiagram({ creature, incident }) {
  if (!creature) return null;
  const { part: id, part_kind: kind, part_name: name, result, wounds = [] } = incident ?? {};
  const parts = getWoundedParts(
    wounds.filter(({ bearer, site }) => bearer === creature.name && site?.id !== id),
  );
  const isHit = result === "hit" || result === "critical";
  if (id && kind) parts.push({ id, kind, name: name ?? "", state: isHit ? "struck" : "whole" });
  return renderFigure(creature, parts, id);
}

/** Render the portrait and the body diagram. The style sheet shows the diagram until a portrait has loaded.
 * @param {P.PublicCreature} creature @param {DiagramPart[]} parts @param {string | null} [aimedPartId] */
function renderFigure({ body, counts, name, portrait }, parts, aimedPartId) {
  const buildDiagram = () => {
    const svg = createBodyDiagram({ parts, plan: body, counts, title: name });
    if (aimedPartId) circlePart(svg, aimedPartId);
    return svg;
  };
  return h(
    "div.figure",
    { "data-has-parts": parts.length > 0 },
    portrait && renderPortrait(portrait),
    embedElement(JSON.stringify([body, counts, parts]), buildDiagram),
  );
}

/** Draw a ring around the part `id`, which may be only a few pixels wide on a stream.
 * @param {SVGElement} svg @param {string} id */
function circlePart(svg, id) {
  const part = svg.querySelector(`[data-part="${CSS.escape(id)}"]`);
  const pathData = part?.querySelector("path")?.getAttribute("d");
  const coordinates = pathData?.match(/-?[\d.]+/g)?.map(Number);
  if (!coordinates) return;
  const circle = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  for (const [axis, name] of ["cx", "cy"].entries()) {
    const values = coordinates.filter((_, i) => i % 2 === axis);
    circle.setAttribute(name, String(values.reduce((sum, value) => sum + value) / values.length));
  }
  circle.setAttribute("r", "11%");
  circle.classList.add("ring");
  circle.classList.toggle("struck", part?.getAttribute("data-state") === "struck");
  svg.append(circle);
}
