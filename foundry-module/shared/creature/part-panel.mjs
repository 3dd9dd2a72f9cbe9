/** The creature form's fields for the selected part. */

/** @import * as P from "../../types/protocol.js" */
/** @import { CreatureForm } from "./form.mjs" */
import { h } from "../dom.mjs";
import { matchesItem } from "./draft.mjs";
import {
  capitalize,
  createButton,
  createCheckbox,
  createFieldset,
  createGrid,
  createHint,
  createNumberField,
  createSelectField,
  createTextField,
} from "./fields.mjs";

const MAX_WOUNDS = 10;
const MAX_ITEMS = 20;

/** @param {CreatureForm} form @param {P.PreparedPart} part */
export function renderPartPanel(form, part) {
  const { t, draft } = form;
  if (part.removed) {
    return draft.parts?.[part.id]?.removed
      ? [
          createHint(t("removed")),
          createButton(t("restore"), () => form.applyEdit(["parts", part.id, "removed"], undefined)),
        ]
      : [createHint(t("removed-with-limb"))];
  }
  return [
    ...renderIdentityFields(form, part),
    ...renderDefenceFields(form, part),
    renderBreakFields(form, part),
    createButton(t("remove"), () => form.removePart(part.id), { class: "cs-remove" }),
  ];
}

/** @param {CreatureForm} form @param {P.PreparedPart} part */
function renderIdentityFields(form, { id, name, secret }) {
  const { t, draft } = form;
  const custom = draft.custom?.find((candidate) => candidate.id === id);
  const settings = draft.parts?.[id];
  /** @param {string | undefined} value */
  const onRename = (value) => {
    if (custom) custom.name = value ?? name;
    else form.setField(["parts", id, "name"], value);
    form.renderDiagram();
  };
  /** @param {boolean} isSecret */
  const onHide = (isSecret) => {
    if (custom) custom.secret = isSecret;
    form.applyEdit(["parts", id, "secret"], (isSecret && !custom) || undefined);
  };
  /** @param {string | undefined} kind */
  const onKindChange = (kind) => {
    if (custom) custom.kind = kind ?? custom.kind;
    form.refreshView();
  };
  const kindChoices = Object.entries(form.view.kinds).map(([kind, label]) => [kind, capitalize(label)]);
  return [
    createGrid(
      createTextField(t("name"), custom ? custom.name || name : settings?.name, onRename, {
        placeholder: capitalize(name),
        required: Boolean(custom),
      }),
      custom &&
        createSelectField(t("kind"), [["other", t("no-kind")], ...kindChoices], custom.kind, onKindChange),
    ),
    createCheckbox(t("secret"), secret, onHide, secret && !custom && !settings?.secret),
  ];
}

/** @param {CreatureForm} form @param {P.PreparedPart} part */
function renderDefenceFields(form, { id, kind, covered }) {
  const { t, draft, view } = form;
  /** @param {"ac" | "hp" | "damage_threshold"} name @param {Record<string, number>} limits */
  const createSettingField = (name, limits) =>
    createNumberField(
      t(name),
      draft.parts?.[id]?.[name],
      (value) => form.setField(["parts", id, name], value),
      limits,
    );
  /** @param {boolean} isCovered */
  const onCover = (isCovered) =>
    form.applyEdit(
      ["stats", "covered"],
      view.parts.filter((part) => (part.id === id ? isCovered : part.covered)).map((part) => part.id),
    );
  const armourAt = draft.stats?.armour_at;
  return [
    createGrid(
      !view.opposed && createSettingField("ac", { max: 100 }),
      createSettingField("hp", { min: 1 }),
      createSettingField("damage_threshold", {}),
      view.stat_choices.armour_at &&
        createNumberField(
          t("armour_at"),
          armourAt?.[id],
          (value) => form.setField(["stats", "armour_at", id], value),
          { placeholder: armourAt?.[kind] },
        ),
    ),
    view.stat_choices.covered && createCheckbox(t("covered"), covered, onCover),
  ];
}

/** @param {CreatureForm} form @param {P.PreparedPart} part */
function renderBreakFields(form, { id, has_rules }) {
  const { t, view } = form;
  const { wounds = [], disables = [], note } = form.draft.parts?.[id] ?? {};
  const items = form.options.items;
  /** @param {"wounds" | "disables"} name @param {unknown[]} values */
  const setList = (name, values) => form.applyEdit(["parts", id, name], values.length ? values : undefined);
  /** @param {P.ItemReference} reference */
  const describeItem = (reference) =>
    items?.some((item) => matchesItem(reference, item)) === false
      ? t("missing-item", { name: reference.name })
      : reference.name;
  const woundChoices = Object.entries(view.wounds)
    .filter(([key]) => !wounds.includes(key))
    .sort(([, a], [, b]) => a.localeCompare(b));
  return createFieldset(
    t("break"),
    createHint(t(has_rules ? "break-hint" : "break-hint-no-rules")),
    wounds.length < MAX_WOUNDS &&
      createSelectField(t("add-wound"), [["", t("choose")], ...woundChoices], "", (key) =>
        setList("wounds", [...wounds, key]),
      ),
    renderList(
      form,
      wounds.map((key) => view.wounds[key] ?? t("missing-wound", { name: key })),
      (index) => setList("wounds", wounds.toSpliced(index, 1)),
    ),
    disables.length < MAX_ITEMS &&
      renderItemField(form, disables, (item) => setList("disables", [...disables, item])),
    renderList(form, disables.map(describeItem), (index) =>
      setList("disables", disables.toSpliced(index, 1)),
    ),
    createTextField(t("note"), note, (value) => form.setField(["parts", id, "note"], value), {
      maxlength: 500,
    }),
  );
}

/** Render a select of the actor's items, or a text field where the host cannot list them.
 * @param {CreatureForm} form @param {P.ItemReference[]} disables @param {(item: P.ItemReference) => void} onAdd */
function renderItemField({ t, options: { items } }, disables, onAdd) {
  if (!items) {
    const field = createTextField(t("add-item"), "", () => {}, { placeholder: t("item-placeholder") });
    const input = /** @type {HTMLInputElement} */ (field.lastElementChild);
    input.onchange = () => {
      const name = input.value.trim();
      input.value = ""; // removing the focused input fires `change` again
      if (name) onAdd({ name });
    };
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // it would submit the form
      input.dispatchEvent(new Event("change"));
    };
    return field;
  }
  const choices = items.flatMap((item, index) =>
    disables.some((reference) => matchesItem(reference, item)) ? [] : [[String(index), item.name]],
  );
  return createSelectField(t("add-item"), [["", t("choose")], ...choices], "", (index) =>
    onAdd(items[Number(index)]),
  );
}

/** @param {CreatureForm} form @param {string[]} labels @param {(index: number) => void} onRemove */
function renderList({ t }, labels, onRemove) {
  const rows = labels.map((name, index) =>
    h(
      "li",
      {},
      h("span", {}, name),
      createButton("×", () => onRemove(index), { "aria-label": t("unlist", { name }) }),
    ),
  );
  return rows.length > 0 && h("ul", {}, rows);
}
