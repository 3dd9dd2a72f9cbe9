/** The body diagram of the console, the part picker and the overlay. Load `body-diagram.css` with it. */

import { layOutPieces } from "./diagram/layout.mjs";
import { createOutline, createTransform } from "./diagram/shapes.mjs";

/**
 * @typedef {object} DiagramPart
 * @property {string} id Such as `left-arm` or `eye-3`. If the silhouette lacks it, it is drawn as a marker.
 * @property {string} kind
 * @property {string} name The tooltip and accessible name.
 * @property {"whole" | "hurt" | "disabled" | "destroyed" | "struck" | "selected"} [state]
 * @property {number} [heat] From 0 to 1. Determines the fill colour.
 * @property {string} [label] Short text drawn on the part.
 *
 * @typedef {object} DiagramOptions
 * @property {readonly DiagramPart[]} parts
 * @property {string} [plan] A body plan's id. If omitted, the silhouette is inferred from `parts`.
 * @property {Record<string, number>} [counts] The number of parts of each kind in the whole body.
 * @property {string} [title] The diagram's accessible name.
 * @property {string | null} [selected] A part's id. The part retains its `state`.
 * @property {(id: string) => void} [onSelect] Makes the parts a radio group, for pointer and keyboard.
 */

/** @typedef {import("./diagram/builder.mjs").Piece} Piece */

const MARKER_SHAPE = createOutline("0,-9! 9,0! 0,9! -9,0!");
const MARKERS_PER_ROW = 8;
const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, " ": 0, Enter: 0 };

/** Create the diagram as an SVG element. To update it, create a new one. @param {DiagramOptions} options */
export function createBodyDiagram({ parts, plan = "", counts, title = "", selected, onSelect }) {
  const pieces = addFallbackMarkers(layOutPieces([...parts], plan, counts), parts);
  const viewBox = getViewBox(pieces);
  const svg = createSvgElement("svg", { class: "cs-body", viewBox: viewBox.join(" "), "aria-label": title });
  svg.setAttribute("role", onSelect ? "radiogroup" : "img");
  const labels = createSvgElement("g", {
    class: "cs-labels",
    "aria-hidden": "true",
    "font-size": viewBox[2] / 22,
  });

  /** @type {Map<string, SVGElement>} */
  const groups = new Map();
  for (const { owners, shape, look } of pieces) {
    const part = owners.map((id) => parts.find((candidate) => candidate.id === id)).find(Boolean);
    if (!part && look === "organ") continue;
    const d = `M${shape.points.map((point) => point.map((n) => n.toFixed(1))).join("L")}Z`;
    const path = createSvgElement("path", { d, class: `cs-${look}` });
    if (!part) {
      svg.append(path);
      continue;
    }
    const group = groups.get(part.id) ?? createPartGroup(part);
    groups.set(part.id, group);
    group.append(path);
    // A part's z-order comes from its own first piece, not from a piece that it owns as a fallback.
    if (shape !== pieces.find((piece) => piece.owners[0] === part.id)?.shape) continue;
    svg.append(group);
    if (part.label) {
      const y = shape.at[1] - (look === "eye" ? viewBox[2] / 24 : 0);
      labels.append(createSvgElement("text", { x: shape.at[0], y }, part.label));
    }
  }
  svg.append(labels);

  const orderedGroups = parts.flatMap(({ id }) => groups.get(id) ?? []);
  markSelection(
    orderedGroups,
    selected ?? parts.find(({ state }) => state === "selected")?.id,
    Boolean(onSelect),
  );
  if (onSelect) addSelectionListeners(orderedGroups, onSelect);
  return svg;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function createSvgElement(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

/** @param {DiagramPart} part */
function createPartGroup({ id, name, state = "whole", heat, label }) {
  const group = createSvgElement("g", { class: "cs-part", "data-part": id, "data-state": state });
  group.append(createSvgElement("title", {}, label ? `${name}: ${label}` : name));
  if (heat !== undefined) {
    group.classList.add("cs-heated");
    group.style.setProperty("--cs-heat", `${Math.round(100 * Math.max(0, Math.min(1, heat)))}%`);
  }
  return group;
}

/** @param {Piece[]} pieces @param {readonly DiagramPart[]} parts @returns {Piece[]} */
function addFallbackMarkers(pieces, parts) {
  const unplacedParts = parts.filter(({ id }) => !pieces.some(({ owners }) => owners[0] === id));
  const [left, , right, bottom] = getBounds(pieces);
  const markers = unplacedParts.map(({ id }, i) => {
    const [row, column] = [Math.floor(i / MARKERS_PER_ROW), i % MARKERS_PER_ROW];
    const columnCount = Math.min(MARKERS_PER_ROW, unplacedParts.length - row * MARKERS_PER_ROW);
    const transform = createTransform({
      x: (left + right) / 2 + (column - (columnCount - 1) / 2) * 24,
      y: bottom + 16 + row * 22,
    });
    return { owners: [id], shape: transform(MARKER_SHAPE), look: /** @type {const} */ ("flesh") };
  });
  return [...pieces, ...markers];
}

/** @param {Piece[]} pieces */
function getBounds(pieces) {
  const [xs, ys] = [0, 1].map((axis) => pieces.flatMap(({ shape }) => shape.points.map((p) => p[axis])));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** Return a square that encloses `pieces`. @param {Piece[]} pieces */
function getViewBox(pieces) {
  const [left, top, right, bottom] = getBounds(pieces);
  const size = Math.max(right - left, bottom - top, 160) + 10;
  return [(left + right - size) / 2, (top + bottom - size) / 2, size, size].map(Math.round);
}

/** @param {SVGElement[]} groups @param {string | undefined} id @param {boolean} isInteractive */
function markSelection(groups, id, isInteractive) {
  const selectedGroup = groups.find((group) => group.dataset.part === id);
  for (const group of groups) {
    group.classList.toggle("cs-selected", group === selectedGroup);
    if (!isInteractive) continue;
    group.setAttribute("role", "radio");
    group.setAttribute("aria-checked", String(group === selectedGroup));
    group.tabIndex = group === (selectedGroup ?? groups[0]) ? 0 : -1;
  }
}

/** @param {SVGElement[]} groups @param {(id: string) => void} onSelect */
function addSelectionListeners(groups, onSelect) {
  /** @param {SVGElement} group */
  const selectGroup = (group) => {
    markSelection(groups, group.dataset.part, true);
    group.focus({ preventScroll: true });
    onSelect(group.dataset.part ?? "");
  };
  for (const [index, group] of groups.entries()) {
    group.addEventListener("click", () => selectGroup(group));
    group.addEventListener("keydown", (event) => {
      const step = KEY_STEPS[/** @type {keyof typeof KEY_STEPS} */ (event.key)];
      if (step === undefined) return;
      event.preventDefault();
      event.stopPropagation(); // Foundry pans the map on the same keys
      selectGroup(groups[(index + step + groups.length) % groups.length]);
    });
  }
}
