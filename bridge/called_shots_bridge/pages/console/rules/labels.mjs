/** Display names for the keys and values of a rulebook. A key that no catalog lists is its own label. */

/** @import { Path, SchemaNode } from "./model.mjs" */
/** @import { EditorSession } from "./session.mjs" */
import { capitalize, getLabel, getTextGroup, t } from "../../lib/i18n.mjs";
import { getValue } from "./model.mjs";

/** Return the text for the field `key` of the struct `owner`, preferring one that is specific to `owner`.
 * @param {"fields" | "hints" | "values"} group @param {string} owner @param {string} key @returns {string | undefined} */
export function findFieldText(group, owner, key) {
  const texts = getTextGroup(`editor.${group}`);
  return getValue(texts, [`${owner}:${key}`]) ?? getValue(texts, [key]);
}

/** @param {string} owner @param {string} key */
export const getFieldLabel = (owner, key) =>
  findFieldText("fields", owner, key) ?? getLabel("editor.fields", key);

/** Replace each key that `message` quotes in backticks with the label that the forms show for it.
 * @param {EditorSession} session @param {string} message */
export function replaceKeysWithLabels(session, message) {
  return message.replace(/`([^`]+)`/g, (_, key) => {
    const label =
      getValue(session.schema, ["fields", "options", "fields", key, "label"]) ??
      getValue(getTextGroup("editor.variants.by"), [key]) ??
      findFieldText("fields", "", key);
    return t("editor.quoted", { text: label ?? key });
  });
}

/** Return the display name of the entry `key` of the table at `path`.
 * @param {EditorSession} session @param {Path} path @param {string} key @returns {string} */
export function getEntryName(session, path, key) {
  const name = getValue(session.entries, [...path, key, "name"]) ?? session.getValue([...path, key, "name"]);
  return name ? capitalize(name) : getLabel("editor.values", key);
}

/** Return the labels of the valid values of `node`, or undefined if any text is valid.
 * @param {EditorSession} session @param {SchemaNode} node @returns {Record<string, string> | undefined} */
export function getChoices(session, { choices, references }) {
  if (!choices && !references) return undefined;
  const group = references === "bodies" ? "plans" : "editor.values";
  const fixedChoices = Object.entries(choices ?? {}).map(([id, label]) => [
    id,
    capitalize(label) || getLabel(group, id),
  ]);
  return Object.fromEntries([...fixedChoices, ...(references ? listReferences(session, references) : [])]);
}

/** Return `[key, label]` for each entry of a top-level table. A label that is not unique includes the key.
 * @param {EditorSession} session @param {string} tableKey */
function listReferences(session, tableKey) {
  const entries = Object.entries(session.getValue([tableKey]) ?? {}).map(([key, { duration }]) => [
    key,
    [getEntryName(session, [tableKey], key), formatDuration(duration)].filter(Boolean).join(", "),
  ]);
  const entriesByLabel = Map.groupBy(entries, ([, label]) => label);
  return entries
    .map(([key, label]) => [key, entriesByLabel.get(label)?.length === 1 ? label : `${label} (${key})`])
    .sort(([, a], [, b]) => a.localeCompare(b));
}

/** @param {string | undefined} duration */
export function formatDuration(duration = "") {
  const label = findFieldText("values", "", duration) ?? duration;
  return label.charAt(0).toLowerCase() + label.slice(1);
}
