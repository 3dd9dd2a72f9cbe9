/** The less common stats of a practice creature, which Foundry would read from its sheet. */

/** @import * as P from "protocol" */
/** @import { FormValues } from "../ui/controls.mjs" */
import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { parseOptionalNumber, renderCheckbox, renderNumberInput, renderSelect } from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";

const NUMBER_FIELDS = /** @type {const} */ ([
  "temp_hp",
  "exhaustion",
  "regeneration",
  "damage_threshold",
  "swim",
  "climb",
  "burrow",
]);
const BOOLEAN_FIELDS = /** @type {const} */ (["hover", "legendary"]);
/** Each id in the text group `items` has a select that puts it in at most one of the lists `fields`. */
const LIST_GROUPS = /** @type {const} */ ([
  { name: "defences", items: "damage-types", fields: ["resistances", "immunities", "vulnerabilities"] },
  { name: "conditions", items: "sheet.statuses", fields: ["conditions", "condition_immunities"] },
]);
const FEAT_ID = "called-shot-mastery";
const FEAT_MIN_DEXTERITY = 15;

/** @param {P.Stats} stats */
export function renderOptionalStats(stats) {
  /** @param {(typeof LIST_GROUPS)[number]} group */
  function renderListGroup({ name, items, fields }) {
    const options = Object.fromEntries(["", ...fields].map((id) => [id, t(`sheet.lists.${id || "none"}`)]));
    const selects = Object.entries(getTextGroup(items)).map(([id, label]) =>
      renderSelect(label, `${name}.${id}`, options, {
        value: fields.find((field) => stats[field]?.includes(id)) ?? "",
      }),
    );
    return h("fieldset", {}, h("legend", {}, t(`sheet.${name}`)), renderFieldGrid(selects));
  }
  return h(
    "details",
    {},
    h("summary", {}, t("sheet.more")),
    h(
      "div.stack",
      {},
      renderFieldGrid(
        NUMBER_FIELDS.map((name) =>
          renderNumberInput(t(`sheet.${name}`), name, { value: stats[name], min: 0 }),
        ),
      ),
      BOOLEAN_FIELDS.map((name) => renderCheckbox(t(`sheet.${name}`), name, { checked: stats[name] })),
      renderCheckbox(t("sheet.feat"), "feat", { checked: stats.feats?.includes(FEAT_ID) }),
      LIST_GROUPS.map(renderListGroup),
    ),
  );
}

/** Return `original` with the `values` of the optional fields for which `isEdited` holds.
 * @param {P.Stats} original @param {FormValues} values @param {(name: string) => boolean} isEdited */
export function applyOptionalStats(original, values, isEdited) {
  const stats = { ...original };
  for (const name of NUMBER_FIELDS.filter(isEdited)) stats[name] = parseOptionalNumber(values[name]);
  for (const name of BOOLEAN_FIELDS.filter(isEdited)) stats[name] = name in values;
  for (const { name, items, fields } of LIST_GROUPS) {
    for (const id of Object.keys(getTextGroup(items)).filter((item) => isEdited(`${name}.${item}`))) {
      for (const field of fields)
        stats[field] = toggleItem(stats[field], id, values[`${name}.${id}`] === field);
    }
  }
  if (isEdited("feat")) stats.feats = toggleItem(stats.feats, FEAT_ID, "feat" in values);
  if (isEdited("feat") && "feat" in values) {
    stats.proficiencies = toggleItem(stats.proficiencies, "prc", true);
    stats.scores = { ...stats.scores, dex: Math.max(FEAT_MIN_DEXTERITY, stats.scores?.dex ?? 0) };
  }
  return stats;
}

/** @param {readonly string[] | undefined} list @param {string} item @param {boolean} isIncluded */
const toggleItem = (list, item, isIncluded) => [
  ...(list ?? []).filter((other) => other !== item),
  ...(isIncluded ? [item] : []),
];
