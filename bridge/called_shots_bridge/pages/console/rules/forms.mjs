/** Generates the forms for a rulebook from its schema. */

/** @import { Child } from "../../lib/dom.mjs" */
/** @import { Path, SchemaNode } from "./model.mjs" */
/** @import { EditorSession } from "./session.mjs" */
import { h } from "../../lib/dom.mjs";
import { capitalize, getLabel, t } from "../../lib/i18n.mjs";
import { renderButton, renderForm } from "../ui/controls.mjs";
import { renderChip } from "../ui/layout.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";
import { isLongText, renderAddSelect, renderInput } from "./inputs.mjs";
import {
  findFieldText,
  formatDuration,
  getChoices,
  getEntryName,
  getFieldLabel,
  replaceKeysWithLabels,
} from "./labels.mjs";
import {
  createKey,
  createValue,
  createVariant,
  getValue,
  isEquivalent,
  isScalarList,
  resolveVariant,
  startsWith,
} from "./model.mjs";
import { getControlId, revealPath } from "./navigation.mjs";

/**
 * @typedef {object} Field
 * @property {EditorSession} session
 * @property {SchemaNode} node
 * @property {Path} path
 * @property {string} label
 * @property {string} [hint]
 * @property {boolean} [isTableEntry] Whether it is a value in a table, which stays listed when it is empty.
 */

const MIN_ENTRIES_FOR_SEARCH = 15;
/** A struct with more fields than this hides its `SECONDARY_KEYS` until the GM asks for them. */
const MAX_FIELDS_WITHOUT_TOGGLE = 6;
const SECONDARY_KEYS =
  `text stacking replaces whole_body fliers_only lamed_only needs limb bodily leaves worsens
  mild_name stump tiers last_one all_disabled drop_save failed_drop_save critical_dice critical_multiplier usual
  against tag uses injuries site tip count die results also`.split(/\s+/);

/** @param {Field} field @returns {Child} */
export function renderField(field) {
  const { node, path, label, hint } = field;
  if (!node.fields && (!node.item || isScalarList(node))) return renderValueField(field);
  return h(
    "fieldset.stack.wide",
    { key: path.at(-1), id: getControlId(path), tabindex: -1 },
    h("legend", {}, label, " ", renderResetButton(field)),
    hint && h("p.quiet", {}, hint),
    renderContent(field),
  );
}

/** Render the problems and the children of a struct, union, table or list. @param {Field} field @returns {Child} */
export function renderContent(field) {
  const renderChildren = { table: renderTable, list: renderList }[/** @type {string} */ (field.node.type)];
  return [renderProblems(field), (renderChildren ?? renderStruct)(field)];
}

/** Return whether the value differs from the one in the original rulebook. @param {Field} field */
export const isChanged = ({ session, node, path }) =>
  !isEquivalent(node, session.getValue(path), getValue(session.draft.base, path));

/** @param {Field} field */
function renderValueField(field) {
  const { session, node, path, label, hint } = field;
  const id = getControlId(path);
  const isInvalid = session.error?.path.join(".") === path.join(".");
  const input = renderInput(field, { id, "aria-invalid": isInvalid, "aria-describedby": `${id}-notes` });
  const labelElement = h("label", { for: id }, label);
  const resetButton = renderResetButton(field);
  const isWide = isLongText(field) || node.type === "boolean" || path[0] === "options";
  return h(
    "div.rule-field",
    { key: path.at(-1), class: `${node.type} ${isWide ? "wide" : ""} ${resetButton ? "changed" : ""}` },
    h("div.rule-label", {}, node.type === "boolean" && input, labelElement, resetButton),
    node.type !== "boolean" && input,
    h("div", { id: `${id}-notes` }, renderProblems(field), hint && h("p.quiet", {}, hint)),
  );
}

/** Render a button that restores the original value. List items have no identity, so they have none.
 * @param {Field} field */
function renderResetButton(field) {
  const { session, path, label } = field;
  const { base } = session.draft;
  const hasOriginal = getValue(base, path.slice(0, -1)) && path.every((key) => typeof key === "string");
  if (!hasOriginal || path[0] === "name" || !isChanged(field)) return null;
  const original = getValue(base, path) ?? field.node.default;
  const text = typeof original === "number" ? t("editor.was", { value: original }) : t("editor.reset");
  return renderButton(`↺ ${text}`, () => session.setValue(path, getValue(base, path)), {
    class: "plain reset",
    "aria-label": t("editor.reset-field", { name: label }),
  });
}

/** @param {Field} field */
function renderProblems({ session, path }) {
  const { error, warnings } = session;
  return [error, ...warnings].map(
    (problem) =>
      problem?.path.join(".") === path.join(".") &&
      h(
        "p.note",
        { class: problem === error ? "bad" : "warn" },
        capitalize(replaceKeysWithLabels(session, problem.message)),
      ),
  );
}

/** @param {EditorSession} session @param {string} key @param {Child} label @param {import("../../lib/dom.mjs").Props} props */
function renderToggle(session, key, label, props) {
  const { expandedPaths } = session;
  return renderButton(label, () => expandedPaths.delete(key) || expandedPaths.add(key), {
    ...props,
    "aria-expanded": expandedPaths.has(key),
  });
}

/** @param {Field} field */
function renderStruct({ session, node, path }) {
  const { name = "", fields = {} } = resolveVariant(node, session.getValue(path));
  const children = Object.entries(fields).map(([key, child]) => ({
    session,
    node: child,
    path: [...path, key],
    label: child.label ?? getFieldLabel(name, key),
    hint: child.hint ?? findFieldText("hints", name, key),
  }));
  const hasToggle = children.length > MAX_FIELDS_WITHOUT_TOGGLE && path.length > 1;
  const secondaryFields = children.filter(
    (child) => hasToggle && !child.node.isRequired && SECONDARY_KEYS.includes(String(child.path.at(-1))),
  );
  const toggleKey = `${path.join(".")} more`;
  return [
    renderGrid(children.filter((child) => !secondaryFields.includes(child))),
    secondaryFields.length > 0 &&
      renderToggle(session, toggleKey, t("editor.more"), { class: "plain toggle" }),
    session.expandedPaths.has(toggleKey) && renderGrid(secondaryFields),
  ];
}

/** Render `fields` with the compact controls first. @param {Field[]} fields */
function renderGrid(fields) {
  /** @param {Field} field */
  const getRank = ({ node, path }) => {
    if (path[0] === "options") return 0;
    if (node.fields || (node.item && !isScalarList(node))) return 3;
    return node.type === "boolean" ? 2 : Number(node.type === "list");
  };
  const sortedFields = [...fields].sort((a, b) => getRank(a) - getRank(b));
  return fields.length > 0 && h("div.rule-grid", {}, sortedFields.map(renderField));
}

/** Render a list of structs, such as a wound's effects. @param {Field} field */
function renderList({ session, node, path, label }) {
  const item = /** @type {SchemaNode} */ (node.item);
  /** @type {Record<string, unknown>[]} */
  const values = session.getValue(path) ?? [];
  const variantLabels = Object.fromEntries(
    Object.keys(item.variants ?? {}).map((tag) => [tag, getLabel(`editor.variants.${item.tag}`, tag)]),
  );
  const cards = values.map((value, index) => {
    const itemPath = [...path, index];
    const name = item.tag ? variantLabels[String(value[item.tag])] : `${label} ${index + 1}`;
    return h(
      "div.rule-card.stack",
      { role: "group", "aria-label": name, id: getControlId(itemPath), tabindex: -1 },
      h("div.row", {}, h("strong.grow", {}, name), renderRemoveButton(session, itemPath, name)),
      renderContent({ session, node: item, path: itemPath, label: name }),
    );
  });
  /** @param {unknown} value */
  const appendValue = (value) => session.setValue(path, [...values, value]);
  const addControl = item.tag
    ? renderAddSelect(getLabel("editor.add-variant", item.tag), variantLabels, (tag) =>
        appendValue(createVariant(item, tag)),
      )
    : renderButton(`+ ${t("editor.add")}`, () => appendValue(createValue(item)), { class: "small" });
  return [cards, h("div", {}, addControl)];
}

/** @param {EditorSession} session @param {Path} path @param {string} name */
const renderRemoveButton = (session, path, name) =>
  renderButton(t("common.remove"), () => session.setValue(path, undefined), {
    class: "plain small danger",
    "aria-label": t("editor.remove", { name }),
  });

/** Render named entries, such as the parts. A removed entry stays listed, so that it can be restored.
 * @param {Field} field */
function renderTable(field) {
  const { session, node, path } = field;
  const keys = Object.keys({ ...getValue(session.draft.base, path), ...session.getValue(path) });
  const keyLabels = getChoices(session, node);
  const entries = keys.map((key) => ({
    session,
    node: /** @type {SchemaNode} */ (node.item),
    path: [...path, key],
    label: getValue(keyLabels, [key]) ?? getEntryName(session, path, key),
    isTableEntry: true,
  }));
  const filter = session.filters[path.join(".")] ?? "";
  /** @param {{ currentTarget: HTMLInputElement }} event */
  const oninput = ({ currentTarget }) => {
    session.filters[path.join(".")] = currentTarget.value;
    scheduleRender();
  };
  const matches = entries.filter(({ label, path }) =>
    `${label} ${path.at(-1)}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const searchLabel = t("editor.search");
  const tools = h(
    "div.row.table-tools",
    {},
    keys.length >= MIN_ENTRIES_FOR_SEARCH &&
      h("input", {
        type: "search",
        "aria-label": searchLabel,
        placeholder: searchLabel,
        value: filter,
        oninput,
      }),
    renderAddEntryControl(field, keyLabels),
  );
  const list = h("div.rule-entries", {}, matches.map(renderEntry));
  return path.length === 1 && node.item?.fields ? [tools, list] : [list, tools];
}

/** @param {Field} field @param {Record<string, string> | undefined} keyLabels The valid keys, if restricted. */
function renderAddEntryControl({ session, node, path }, keyLabels) {
  const entries = session.getValue(path) ?? {};
  const item = /** @type {SchemaNode} */ (node.item);
  /** @param {string} key @param {string} [name] */
  const addEntry = (key, name) => {
    const value = createValue(item);
    session.setValue([...path, key], name && item.fields?.name ? { ...value, name } : value);
    revealPath(session, [...path, key]);
  };
  if (keyLabels) {
    const unusedKeys = Object.entries(keyLabels).filter(([key]) => !Object.hasOwn(entries, key));
    return renderAddSelect(t("editor.add-part"), Object.fromEntries(unusedKeys), addEntry);
  }
  const prompt = t(path.join() === "wounds" ? "editor.new-wound" : "editor.new-entry");
  return renderForm(
    {
      key: Object.keys(entries).length, // A new key clears the input.
      class: "add-entry",
      onSubmit: ({ name }) => addEntry(createKey(name, entries), name),
    },
    h("input", { name: "name", required: true, maxlength: 100, "aria-label": prompt, placeholder: prompt }),
    h("button", {}, t("editor.add")),
  );
}

/** @param {Field} entry */
function renderEntry(entry) {
  const { session, node, path, label } = entry;
  const key = path.join(".");
  const original = getValue(session.draft.base, path);
  const props = { key, role: "group", "aria-label": label };
  if (session.getValue(path) === undefined) {
    const restoreButton = renderButton(t("editor.restore"), () => session.setValue(path, original), {
      class: "plain small",
    });
    return h(
      "div.rule-entry.removed.row",
      props,
      h("s.grow", {}, label),
      renderChip(t("editor.removed")),
      restoreButton,
    );
  }
  const removeButton = renderRemoveButton(session, path, label);
  if (!node.fields && (!node.item || isScalarList(node)))
    return h("div.rule-entry.single", props, renderValueField(entry), removeButton);
  const heading = [
    h("strong", {}, label),
    h("span.quiet.grow", {}, summarizeEntry(entry)),
    session.error && startsWith(session.error.path, path) && renderChip(t("editor.error"), "bad"),
    session.warnings.some((warning) => startsWith(warning.path, path)) &&
      renderChip(t("editor.no-effect"), "warn"),
    isChanged(entry) && h("span.chip.changed", {}, t(original ? "editor.changed" : "editor.added")),
  ];
  return h(
    "div.rule-entry",
    props,
    renderToggle(session, key, heading, { class: "entry-heading", id: getControlId(path) }),
    session.expandedPaths.has(key) &&
      h(
        "div.stack.entry-body",
        {},
        renderContent(entry),
        h("div.row.end", {}, original && renderResetButton(entry), removeButton),
      ),
  );
}

/** @param {Field} entry */
function summarizeEntry({ session, path }) {
  const { ac, damage, duration } = session.getValue(path);
  const cost = ac === undefined ? "" : t("editor.ac", { value: ac < 0 ? ac : `+${ac}` });
  const threshold = damage === undefined ? "" : `${t("editor.fields.damage")}: ${damage}`;
  return [
    cost,
    threshold,
    capitalize(getValue(session.entries, [...path, "text"]) ?? ""),
    formatDuration(duration),
  ]
    .filter(Boolean)
    .join(" · ");
}
