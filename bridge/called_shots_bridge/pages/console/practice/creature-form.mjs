/** The dialog that adds or edits a creature at the practice table. */

/** @import * as P from "protocol" */
/** @import { FormValues } from "../ui/controls.mjs" */
import { generateId } from "../../../shared/ids.mjs";
import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { getPlanOptions } from "../creatures/body-dialog.mjs";
import { table } from "../table-store.mjs";
import {
  parseOptionalNumber,
  renderButton,
  renderCheckbox,
  renderDialogForm,
  renderInput,
  renderNumberInput,
  renderSelect,
} from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";
import { requireName } from "../ui/name-dialog.mjs";
import { closeDialog, openDialog } from "../ui/popups.mjs";
import { applyOptionalStats, renderOptionalStats } from "./optional-stats.mjs";

const MAX_NAME_LENGTH = 200;

/** @type {Record<string, P.Stats>} */
const SAMPLE_CREATURES = {
  knight: { hp: 44, ac: 16, saves: { str: 3, con: 2 }, holding: [{ name: t("samples.sword") }] },
  ogre: {
    hp: 68,
    ac: 11,
    type: "giant",
    size: "lg",
    speed: 40,
    saves: { str: 4, con: 3 },
    holding: [{ name: t("samples.club") }],
  },
  wyrm: { hp: 120, ac: 15, type: "dragon", size: "lg", fly: 60, body: "dragon", saves: { dex: 3, con: 5 } },
};

export function addSampleCreatures() {
  const sheets = Object.entries(SAMPLE_CREATURES).map(([key, stats]) => ({
    id: generateId(),
    stats: { ...stats, name: t(`samples.${key}`), max_hp: stats.hp },
  }));
  return table.send({ type: "seen", sheets });
}

/** Return `name`, with a number if a creature other than `id` has it. @param {string} name @param {string} id */
function makeUniqueName(name, id) {
  const otherCreatures = table.creatures?.filter(({ view }) => view.id !== id) ?? [];
  const usedNames = new Set(otherCreatures.map(({ view }) => view.label.toLowerCase()));
  let candidate = name;
  for (let number = 2; usedNames.has(candidate.toLowerCase()); number++)
    candidate = `${name.slice(0, MAX_NAME_LENGTH - ` ${number}`.length)} ${number}`;
  return candidate;
}

/** Return `sheet` with the `values` of the fields for which `isEdited` holds.
 * @param {P.Sheet} sheet @param {FormValues} values @param {(name: string) => boolean} isEdited
 * @returns {P.Sheet} */
function applyEdits(sheet, values, isEdited) {
  const formStats = {
    name: makeUniqueName(requireName(values.name), sheet.id),
    type: values.type,
    size: values.size,
    body: values.body || null,
    max_hp: Number(values.max_hp),
    ac: Number(values.ac),
    speed: parseOptionalNumber(values.speed),
    fly: parseOptionalNumber(values.fly),
    armour: parseOptionalNumber(values.armour),
    holding: values.holding ? [{ name: values.holding }] : [],
  };
  /** @type {P.Stats} */
  const stats = {
    ...applyOptionalStats(sheet.stats, values, isEdited),
    ...Object.fromEntries(Object.entries(formStats).filter(([name]) => isEdited(name))),
  };
  stats.max_hp ??= sheet.stats.hp;
  if (isEdited("hp")) stats.hp = parseOptionalNumber(values.hp) ?? stats.max_hp;
  stats.hp = Math.min(stats.hp, stats.max_hp);
  const editedSaves = Object.keys(getTextGroup("abilities"))
    .filter(isEdited)
    .map((id) => [id, parseOptionalNumber(values[id])]);
  stats.saves = { ...stats.saves, ...Object.fromEntries(editedSaves) };
  return {
    ...sheet,
    stats,
    label: stats.name === sheet.stats.name ? sheet.label : stats.name,
    player: isEdited("player") ? "player" in values : sheet.player,
  };
}

/** @param {P.CreatureDetail} [creature] */
export function openCreatureDialog(creature) {
  const sheet = creature?.sheet ?? { id: generateId(), stats: { name: "", hp: 40, ac: 13 } };
  const { stats } = sheet;
  const abilities = getTextGroup("abilities");

  /** @param {FormValues} values @param {Set<string>} editedNames */
  const saveCreature = async (values, editedNames) => {
    const editedSheet = creature
      ? applyEdits((await table.fetchCreature(sheet.id)).sheet, values, (name) => editedNames.has(name))
      : applyEdits(sheet, values, () => true);
    return table.send({ type: "seen", sheets: [editedSheet] });
  };
  const removeCreature = () => table.send({ type: "seen", gone: [sheet.id] }).then(closeDialog);

  openDialog(creature ? t("sheet.edit", { name: creature.view.label }) : t("practice.add"), () =>
    renderDialogForm(
      t(creature ? "common.save" : "sheet.add"),
      { onSubmit: saveCreature },
      renderInput(t("sheet.name"), "name", { value: stats.name, required: true, maxlength: MAX_NAME_LENGTH }),
      renderFieldGrid(
        renderSelect(t("sheet.type"), "type", getTextGroup("types"), { value: stats.type ?? "humanoid" }),
        renderSelect(t("sheet.size"), "size", getTextGroup("sizes"), { value: stats.size ?? "med" }),
        renderSelect(t("body.plan"), "body", getPlanOptions(t("body.guessed")), { value: stats.body }),
        renderNumberInput(t("sheet.max-hp"), "max_hp", {
          value: stats.max_hp ?? stats.hp,
          min: 1,
          required: true,
        }),
        renderNumberInput(t("sheet.hp"), "hp", {
          value: creature && stats.hp,
          min: 0,
          placeholder: t("sheet.full"),
        }),
        renderNumberInput(t("sheet.ac"), "ac", { value: stats.ac, required: true }),
        renderNumberInput(t("sheet.speed"), "speed", { value: stats.speed ?? 30, min: 0 }),
        renderNumberInput(t("sheet.fly"), "fly", { value: stats.fly, min: 0, placeholder: "0" }),
        renderNumberInput(t("sheet.armour"), "armour", { value: stats.armour, min: 0 }),
      ),
      h(
        "fieldset.counts",
        {},
        h("legend", {}, t("sheet.saves")),
        Object.entries(abilities).map(([id, label]) =>
          renderNumberInput(label, id, { value: stats.saves?.[id], placeholder: "0" }),
        ),
      ),
      renderInput(t("sheet.holding"), "holding", { value: stats.holding?.[0]?.name, maxlength: 200 }),
      renderCheckbox(t("sheet.player"), "player", { checked: creature?.sheet.player }),
      renderOptionalStats(stats),
      creature && h("div.row", {}, renderButton(t("sheet.remove"), removeCreature, { class: "danger" })),
    ),
  );
}
