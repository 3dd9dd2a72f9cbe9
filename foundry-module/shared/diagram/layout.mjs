/** Selects the silhouette of a body and lays out its pieces, without the DOM. */

import { DiagramBuilder } from "./builder.mjs";
import { SILHOUETTES } from "./silhouettes.mjs";

/** @typedef {Record<string, number>} Counts */

/** Plans that part counts alone do not identify. @type {Record<string, keyof typeof SILHOUETTES>} */
const SILHOUETTE_BY_PLAN = { theropod: "beast", fish: "fish", ooze: "ooze", object: "box", swarm: "swarm" };
const FURRED_PLANS = ["quadruped", "winged-quadruped"];
const TAILED_PLANS = [
  ...FURRED_PLANS,
  "centaur",
  "reptile",
  "theropod",
  "many-headed",
  "bird",
  "dragon",
  "wyvern",
  "fish",
];

/** Return the count of its kind that a part's id implies: 2 for `left-arm`.
 * @param {{ id: string, kind: string }} part */
function getImpliedCount({ id, kind }) {
  if (id === kind) return 1;
  if (id === `left-${kind}` || id === `right-${kind}`) return 2;
  if (/^(front|rear)-(left|right)-(leg|foot)$/.test(id)) return 4;
  const number = id.startsWith(`${kind}-`) ? Number(id.slice(kind.length + 1)) : 0;
  return Number.isInteger(number) && number > 0 ? Math.max(3, number) : 0;
}

/** Infer the counts from `parts`. A rulebook lists only some, so add those that the silhouette needs.
 * @param {{ id: string, kind: string }[]} parts @param {string} plan */
function inferCounts(parts, plan) {
  /** @type {Counts} */
  const counts = {};
  for (const part of parts) counts[part.kind] = Math.max(counts[part.kind] ?? 0, getImpliedCount(part));
  counts.arm ||= counts.hand ?? 0;
  counts.leg ||= counts.foot ?? 0;
  if (counts.head) {
    counts.eye ||= 2 * counts.head;
    if (FURRED_PLANS.includes(plan) || (!plan && counts.leg === 4 && !counts.wing && counts.head === 1))
      counts.ear ||= 2;
    if (TAILED_PLANS.includes(plan) || !counts.leg || (!counts.arm && counts.leg <= 4)) counts.tail ||= 1;
  }
  return counts;
}

/** @param {Counts} counts @returns {keyof typeof SILHOUETTES} */
function selectSilhouette({ head, torso, arm, leg = 0, tail, eye, eyestalk, tentacle }) {
  if (leg > 4) return "crawler";
  if (arm) return leg > 2 ? "centaur" : "upright";
  if (leg) return "beast";
  if (head) return tail ? "serpent" : "upright";
  if (eye || eyestalk) return "orb";
  if (tentacle) return "ooze";
  return torso ? "box" : "wisp";
}

/** @param {{ id: string, kind: string }[]} parts @param {string} plan @param {Counts} [counts] */
export function layOutPieces(parts, plan, counts = inferCounts(parts, plan)) {
  const builder = new DiagramBuilder(counts, plan);
  SILHOUETTES[Object.hasOwn(SILHOUETTE_BY_PLAN, plan) ? SILHOUETTE_BY_PLAN[plan] : selectSilhouette(counts)](
    builder,
  );
  return builder.pieces;
}
