/** The controls for single values and for lists of them. */

/** @import { Field } from "./forms.mjs" */
import { h } from "../../lib/dom.mjs";
import { getLabel, t } from "../../lib/i18n.mjs";
import { renderButton } from "../ui/controls.mjs";
import { getChoices } from "./labels.mjs";
import { getValue } from "./model.mjs";
import { getControlId, revealPath } from "./navigation.mjs";

/** @typedef {{ currentTarget: HTMLInputElement }} InputEvent */

const LONG_TEXT_KEYS = ["summary", "credit", "text"];

/** @param {Field} field */
export const isLongText = ({ path }) => LONG_TEXT_KEYS.includes(String(path.at(-1)));

/** @param {Record<string, string>} labels Labels by value. */
const renderOptions = (labels) =>
  Object.entries(labels).map(([value, label]) => h("option", { key: value, value }, label));

/** Render a select that calls `onSelect` and then shows `prompt` again.
 * @param {string} prompt @param {Record<string, string>} labels @param {(value: string) => void} onSelect */
export function renderAddSelect(prompt, labels, onSelect, props = {}) {
  /** @param {InputEvent} event */
  const onchange = ({ currentTarget: select }) => {
    onSelect(select.value);
    select.value = "";
  };
  const options = [renderOptions({ "": `+ ${prompt}`.trim() }), renderOptions(labels)];
  return (
    Object.keys(labels).length > 0 && h("select.add", { "aria-label": prompt, ...props, onchange }, options)
  );
}

/** @param {Field} field @param {import("../../lib/dom.mjs").Props} props */
export function renderInput(field, props) {
  const { session, node, path } = field;
  const value = session.getValue(path) ?? node.default;
  if (node.type === "boolean") {
    /** @param {InputEvent} event */
    const onchange = ({ currentTarget }) => session.setValue(path, currentTarget.checked);
    return h("input", { ...props, type: "checkbox", checked: Boolean(value), onchange });
  }
  if (node.item) return renderScalarList(field, node.item, value ?? [], props);
  const choices = getChoices(session, node);
  /** @param {InputEvent} event */
  const oninput = ({ currentTarget }) => session.setValue(path, parseText(field, currentTarget.value));
  const inputProps = { ...props, value: String(value ?? ""), oninput };
  if (choices) {
    const isOptional = !node.isRequired && node.default === undefined && !field.isTableEntry;
    const unknownChoice = value && !Object.hasOwn(choices, value) ? { [value]: value } : {};
    /** @type {Record<string, string>} */
    const emptyChoice = isOptional || !value ? { "": t("editor.none") } : {};
    return h("select", inputProps, renderOptions({ ...emptyChoice, ...unknownChoice, ...choices }));
  }
  const placeholder = node.isMenuText ? getValue(session.entries, path) : node.default;
  if (isLongText(field)) return h("textarea", { ...inputProps, placeholder, rows: 2 });
  if (!node.suggestions) {
    const typeProps = node.type === "number" ? { type: "number", step: node.isInteger ? 1 : "any" } : {};
    return h("input", { ...inputProps, ...typeProps, placeholder });
  }
  const listId = `${getControlId(path)}-suggestions`;
  const suggestions = Object.entries(node.suggestions).map(([id, label]) => [
    id,
    label || getLabel("editor.values", id),
  ]);
  return [
    h("input", { ...inputProps, placeholder, list: listId, autocapitalize: "off" }),
    h("datalist", { id: listId }, renderOptions(Object.fromEntries(suggestions))),
  ];
}

/** Convert typed text to the field's type. Text that is not a number is kept, for the server to report.
 * @param {Field} field @param {string} text */
function parseText({ node, isTableEntry }, text) {
  if (!text.trim()) return isTableEntry || (node.isRequired && node.type === "text") ? "" : undefined;
  return node.type === "number" && Number.isFinite(Number(text)) ? Number(text) : text.trim();
}

/** Render a list as chips if its values are choices, and otherwise as comma-separated text.
 * @param {Field} field @param {import("./model.mjs").SchemaNode} item @param {string[]} values
 * @param {import("../../lib/dom.mjs").Props} props */
function renderScalarList(field, item, values, props) {
  const { session, path, label } = field;
  const choices = getChoices(session, item);
  if (!choices) {
    /** @param {InputEvent} event */
    const oninput = ({ currentTarget }) => {
      const texts = currentTarget.value.split(/[,;]/).filter((text) => text.trim());
      session.setValue(
        path,
        texts.map((text) => parseText({ ...field, node: item }, text)),
      );
    };
    return h("input", {
      ...props,
      value: values.join(", "),
      placeholder: t("editor.comma-separated"),
      oninput,
    });
  }
  /** @param {string} value @param {number} index */
  const renderChip = (value, index) => {
    const name = getValue(choices, [value]) ?? value;
    const target = [item.references ?? "", value];
    const title = getValue(session.entries, [...target, "text"]);
    return h(
      "span.token",
      {},
      session.getValue(target)
        ? renderButton(name, () => revealPath(session, target), { class: "plain", title })
        : h("span", {}, name),
      renderButton(
        "×",
        () =>
          session.setValue(
            path,
            values.filter((_, i) => i !== index),
          ),
        {
          class: "plain",
          "aria-label": t("editor.remove", { name }),
        },
      ),
    );
  };
  const unusedChoices = Object.fromEntries(Object.entries(choices).filter(([id]) => !values.includes(id)));
  return h(
    "div.row.tokens",
    {},
    values.map(renderChip),
    renderAddSelect("", unusedChoices, (id) => session.setValue(path, [...values, id]), {
      ...props,
      "aria-label": label,
      title: t("editor.add"),
    }),
  );
}
