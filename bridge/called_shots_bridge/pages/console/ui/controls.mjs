/** Buttons, inputs and forms. Each runs one action at a time and displays its error. */

/** @import { Child, Props } from "../../lib/dom.mjs" */
import { RequestError } from "../../../shared/socket-client.mjs";
import { embedElement, h } from "../../lib/dom.mjs";
import { capitalize, getTextGroup, t } from "../../lib/i18n.mjs";
import { closeDialog, openDialog, showToast } from "./popups.mjs";
import { scheduleRender } from "./render-loop.mjs";

/** Trimmed values by field name. An unchecked checkbox is absent.
 * @typedef {Record<string, string>} FormValues */

/** @param {unknown} error @param {HTMLElement | null} [source] Contains the controls of the failed action.
 * @returns {string} */
export function describeError(error, source) {
  if (error instanceof RequestError) {
    const message = getTextGroup("errors")[error.code] ?? error.message;
    if (!["malformed", "invalid"].includes(error.code)) return message;
    return message.replace(/`([\w.[\]]+)`(?=: )/, (_, path) => getFieldLabel(path, source));
  }
  console.error(error);
  return t("errors.unexpected");
}

/** Return the label of the control for a protocol field, or else the field's name as words.
 * @param {string} path Such as `target.stats.max_hp`. @param {HTMLElement | null} [source] */
function getFieldLabel(path, source) {
  const name = path.match(/[a-z]\w*/gi)?.at(-1) ?? "";
  const label = source?.querySelector(`label:has([name="${name}"]) > span`);
  return label?.textContent ?? capitalize(name.replaceAll("_", " "));
}

/** @param {HTMLElement} element @param {() => unknown} action @param {(message: string) => void} onError */
async function runAction(element, action, onError) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onError(describeError(error, element));
  }
  element.ariaBusy = null;
  scheduleRender();
}

/** @param {Child} label @param {() => unknown} action @param {Props} props */
export function renderButton(label, action, props = {}) {
  /** @param {{ currentTarget: HTMLElement }} event */
  const onclick = ({ currentTarget }) => runAction(currentTarget, action, showToast);
  return h("button", { type: "button", ...props, onclick }, label);
}

/** Copy `text`, or show it if there is no clipboard API, as in an insecure context. @param {string} text */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    showToast(t("common.copied"), "good");
  } catch {
    openDialog(t("stream.copy"), () => [
      text.includes("\n")
        ? h(
            "label.field",
            {},
            h("span", {}, t("common.copy-by-hand")),
            h("textarea", { value: text, readonly: true, rows: 8 }),
          )
        : renderInput(t("common.copy-by-hand"), "text", { value: text, readonly: true }),
      h("div.row.end", {}, renderButton(t("common.close"), closeDialog)),
    ]);
  }
}

/** @param {string} text */
export const renderCopyButton = (text) =>
  renderButton(t("stream.copy"), () => copyText(text), { class: "small" });

/** @param {string} label @param {Props} props */
export const renderSubmitButton = (label, props = {}) => h("button", { class: "primary", ...props }, label);

/** @param {HTMLFormElement} element @returns {FormValues} */
const readFormValues = (element) =>
  Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value).trim()]));

/** The names of the fields that the user has edited, by form. @type {WeakMap<HTMLFormElement, Set<string>>} */
const editedNamesByForm = new WeakMap();

/**
 * Render a form. Its other fields may be outdated by the time of a submit, so `onSubmit` must not write a
 * prefilled value back unless its name is in `editedNames`.
 * @param {Props & { onSubmit: (values: FormValues, editedNames: Set<string>) => unknown, onEdit?: (values: FormValues) => void }} props
 * @param {Child[]} children
 */
export function renderForm({ onSubmit, onEdit, ...props }, ...children) {
  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    /** @param {string} message */
    const showError = (message) => {
      if (element.isConnected) element.lastElementChild?.replaceChildren(message);
      else showToast(message);
    };
    element.lastElementChild?.replaceChildren();
    runAction(
      element,
      () => onSubmit(readFormValues(element), editedNamesByForm.get(element) ?? new Set()),
      showError,
    );
  };
  /** @param {{ currentTarget: HTMLFormElement, target: HTMLInputElement }} event */
  const oninput = ({ currentTarget, target }) => {
    editedNamesByForm.set(currentTarget, new Set(editedNamesByForm.get(currentTarget)).add(target.name));
    if (!onEdit) return;
    onEdit(readFormValues(currentTarget));
    scheduleRender();
  };
  const createErrorElement = () =>
    Object.assign(document.createElement("p"), { className: "note bad", role: "alert" });
  return h(
    "form.stack",
    { autocomplete: "off", ...props, onsubmit, oninput },
    children,
    embedElement("error", createErrorElement),
  );
}

/** Render a form that closes its dialog after a successful submit.
 * @param {string} submitLabel @param {Parameters<typeof renderForm>[0]} props @param {Child[]} children */
export function renderDialogForm(submitLabel, { disabled, ...props }, ...children) {
  /** @param {FormValues} values @param {Set<string>} editedNames */
  const submitAndClose = async (values, editedNames) => {
    const dialog = document.querySelector("dialog");
    await props.onSubmit(values, editedNames);
    if (dialog?.isConnected) closeDialog(); // another dialog may have opened during a slow request
  };
  const buttons = h(
    "div.row.end",
    {},
    renderButton(t("common.cancel"), closeDialog),
    renderSubmitButton(submitLabel, { disabled }),
  );
  return renderForm({ ...props, onSubmit: submitAndClose }, children, buttons);
}

/** @param {string} label @param {string} name @param {Props} props */
export const renderInput = (label, name, props = {}) =>
  h("label.field", { key: name }, h("span", {}, label), h("input", { name, ...props }));

/** @param {string} label @param {string} name @param {Props} props */
export const renderNumberInput = (label, name, props = {}) =>
  renderInput(label, name, { type: "number", ...props });

/** @param {string} label @param {string} name
 * @param {Record<string, string>} options Labels by value. @param {Props} props */
export function renderSelect(label, name, options, props = {}) {
  const optionElements = Object.entries(options).map(([value, text]) =>
    h("option", { key: value, value }, text),
  );
  return h(
    "label.field",
    { key: name },
    h("span", {}, label),
    h("select", { name, "aria-label": label, ...props }, optionElements),
  );
}

/** @param {Child} label @param {string} name @param {Props} props */
export const renderCheckbox = (label, name, props = {}) =>
  h("label.check", {}, h("input", { type: "checkbox", name, ...props }), h("span", {}, label));

/** Return the props of a control that calls `save` on change, and reverts to `value` if that fails.
 * @template {string | number | boolean} T @param {T} value @param {(value: T) => unknown} save */
export function bindAutoSave(value, save) {
  const valueProps = typeof value === "boolean" ? { checked: value } : { value: String(value) };
  /** @param {{ currentTarget: HTMLInputElement }} event */
  const onchange = async ({ currentTarget: input }) => {
    if (!input.reportValidity()) return;
    const enteredValue = typeof value === "number" ? Number(input.value) : input.value;
    try {
      await save(/** @type {T} */ (typeof value === "boolean" ? input.checked : enteredValue));
    } catch (error) {
      Object.assign(input, valueProps);
      showToast(describeError(error, input.closest("label")?.parentElement));
    }
  };
  return { ...valueProps, onchange };
}

/** @param {string | undefined} text */
export const parseOptionalNumber = (text) => (text ? Number(text) : undefined);

/** The props of an input for die faces, such as "17 4". */
export const DICE_INPUT_PROPS = { pattern: "[\\s,]*(\\d+[\\s,]*)*", title: t("common.dice-format") };

/** @param {string | undefined} text */
export const parseDieFaces = (text) => (text?.match(/\d+/g) ?? []).map(Number);
