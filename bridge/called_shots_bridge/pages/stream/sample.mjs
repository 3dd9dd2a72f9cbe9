/** Sample data for the console's preview of the overlay. */

/** @import * as P from "protocol" */
import { t } from "../lib/i18n.mjs";

const PART_COUNTS = { head: 1, eye: 2, ear: 2, neck: 1, torso: 1, arm: 2, hand: 2, leg: 2, foot: 2 };

/** @param {string} tone @returns {{ line: P.Line, party: P.PublicCreature[] }} */
export function createSampleData(tone) {
  const [name, text, part] = [t("story.sample.name"), t(`story.sample.${tone}`), t("story.sample.part")];
  /** @type {P.PublicWound} */
  const wound = {
    key: "sample",
    name: t(tone === "mild" ? "story.sample.injury" : "story.sample.wound"),
    bearer: name,
    text: tone === "mild" ? "" : t("story.sample.effect"),
    site: { id: "left-leg", kind: "leg", state: "hurt" },
  };
  /** @type {P.PublicCreature} */
  const creature = {
    id: "sample",
    name,
    body: "humanoid",
    counts: PART_COUNTS,
    health: "bloodied",
    wounds: [wound],
  };
  /** @type {P.PublicIncident} */
  const incident = {
    ...{ id: "sample", kind: "shot", status: "done", text, target: name, result: "hit", damage: 9 },
    ...{ part: "left-leg", part_kind: "leg", part_name: part, attack: { total: 21, faces: [15, 18] } },
    wounds: [wound],
  };
  return { line: { n: 0, at: 0, kind: "shot", text, incident, creature }, party: [creature] };
}
