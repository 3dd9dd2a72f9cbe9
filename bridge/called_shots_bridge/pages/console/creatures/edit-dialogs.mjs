/** The dialogs that heal a creature and edit its wounds and part HP. */

/** @import * as P from "protocol" */
import { RequestError } from "../../../shared/socket-client.mjs";
import { h } from "../../lib/dom.mjs";
import { capitalize, getTextGroup, t } from "../../lib/i18n.mjs";
import { renderReasonInput } from "../fight/send-override.mjs";
import { table } from "../table-store.mjs";
import {
  DICE_INPUT_PROPS,
  parseDieFaces,
  parseOptionalNumber,
  renderDialogForm,
  renderInput,
  renderNumberInput,
  renderSelect,
} from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";
import { openDialog } from "../ui/popups.mjs";

const SECONDS_PER_UNIT = { rounds: 6, minutes: 60, hours: 3600, days: 86_400 };
/** Within the protocol's limit of 10^9 seconds. */
const MAX_DURATION_DAYS = 10_000;
/** Some cures require a minimum spell level. @type {Record<string, number>} */
const SPELL_LEVELS = {
  "lesser-restoration": 2,
  revivify: 3,
  "greater-restoration": 5,
  heal: 6,
  regenerate: 7,
};

/** @param {P.CreatureDetail} creature @param {string} emptyLabel */
function getPartOptions({ parts }, emptyLabel) {
  const bodyParts = parts.filter(({ kind }) => kind !== "effect");
  return { "": emptyLabel, ...Object.fromEntries(bodyParts.map(({ id, name }) => [id, capitalize(name)])) };
}

/** @param {readonly P.CreatureDetail[]} creatures */
export const getCreatureOptions = (creatures) =>
  Object.fromEntries(creatures.map(({ view }) => [view.id, view.label]));

/** @param {P.CreatureDetail} creature @param {string | null | undefined} part
 * @param {P.WoundView} [replacedWound] */
export function openWoundDialog(creature, part, replacedWound) {
  const { id, label } = creature.view;
  const title = replacedWound
    ? t("wound.change-title", { wound: replacedWound.name })
    : t("wound.add-title", { name: label });
  openDialog(title, () =>
    renderDialogForm(
      t(replacedWound ? "wound.change" : "wound.add"),
      {
        onSubmit: ({ wound, part, duration, damage, dice, reason }) =>
          table.send({
            type: "add-wound",
            creature: id,
            wound,
            part: part || null,
            duration: duration || null,
            damage: parseOptionalNumber(damage),
            dice: dice || undefined,
            replaces: replacedWound?.id,
            reason,
          }),
      },
      renderSelect(t("wound.which"), "wound", table.rulebook?.wounds ?? {}, {
        required: true,
        value: replacedWound?.key,
      }),
      renderFieldGrid(
        renderSelect(t("wound.part"), "part", getPartOptions(creature, t("wound.whole-body")), {
          value: part,
        }),
        renderInput(t("wound.duration"), "duration", { placeholder: t("common.usual") }),
        renderNumberInput(t("wound.damage"), "damage", { min: 0, placeholder: "0" }),
        renderInput(t("wound.dice"), "dice", { placeholder: "1" }),
      ),
      h("p.quiet", {}, t("wound.hint")),
      renderReasonInput(),
    ),
  );
}

/** @param {P.CreatureDetail} creature @param {P.WoundView} wound */
export function openDurationDialog({ view }, wound) {
  const secondsLeft = wound.seconds_left ?? 0;
  const [unit, unitSeconds] = Object.entries(SECONDS_PER_UNIT).findLast(
    ([, unitSeconds]) => secondsLeft && secondsLeft % unitSeconds === 0,
  ) ?? ["rounds", 6];
  openDialog(t("retime.title", { wound: wound.name }), () =>
    renderDialogForm(
      t("common.save"),
      {
        onSubmit: ({ count, unit, reason }, editedNames) => {
          if (!editedNames.has("count") && !editedNames.has("unit")) return;
          const seconds = count
            ? Number(count) * SECONDS_PER_UNIT[/** @type {keyof typeof SECONDS_PER_UNIT} */ (unit)]
            : null;
          if (seconds && seconds > MAX_DURATION_DAYS * SECONDS_PER_UNIT.days)
            throw new RequestError("invalid", t("retime.too-long", { days: MAX_DURATION_DAYS }));
          return table.send({ type: "retime-wound", creature: view.id, wound: wound.id, seconds, reason });
        },
      },
      renderFieldGrid(
        renderNumberInput(t("retime.count"), "count", {
          value: wound.left ? Math.ceil(secondsLeft / unitSeconds) || 1 : "",
          min: 1,
        }),
        renderSelect(t("retime.unit"), "unit", getTextGroup("retime.units"), { value: unit }),
      ),
      h("p.quiet", {}, t("retime.hint")),
      renderReasonInput(),
    ),
  );
}

/** @param {P.CreatureDetail} creature @param {P.WoundView} wound */
export function openTreatDialog({ view }, wound) {
  openDialog(t("treat.title", { wound: wound.name }), () =>
    renderDialogForm(
      t("treat.verb"),
      {
        onSubmit: ({ helper, bonus, dice }) =>
          table.send({
            type: "treat",
            target: view.id,
            wound: wound.id,
            helper,
            bonus: parseOptionalNumber(bonus),
            faces: { check: parseDieFaces(dice) },
          }),
      },
      h("p", {}, t("wound.cures", { cures: wound.cures ?? "" })),
      renderFieldGrid(
        renderSelect(t("treat.helper"), "helper", getCreatureOptions(table.creatures ?? [])),
        renderNumberInput(t("treat.bonus"), "bonus", { placeholder: "0" }),
        renderInput(t("treat.dice"), "dice", { ...DICE_INPUT_PROPS, placeholder: t("common.rolled") }),
      ),
    ),
  );
}

/** @param {P.CreatureDetail} creature */
export function openHealDialog(creature) {
  openDialog(t("heal.title", { name: creature.view.label }), () =>
    renderDialogForm(
      t("heal.open"),
      {
        onSubmit: ({ amount, source, spell, part }) =>
          table.send({
            type: "care",
            target: creature.view.id,
            remedy: {
              amount: parseOptionalNumber(amount),
              source: /** @type {P.Remedy["source"]} */ (source),
              spell: spell || null,
              level: SPELL_LEVELS[spell],
              part: part || null,
            },
          }),
      },
      renderFieldGrid(
        renderNumberInput(t("heal.amount"), "amount", { min: 0, placeholder: "0" }),
        renderSelect(t("heal.source"), "source", getTextGroup("heal.sources")),
        renderSelect(t("heal.spell"), "spell", getTextGroup("heal.spells")),
        renderSelect(t("heal.part"), "part", getPartOptions(creature, t("heal.anywhere"))),
      ),
      creature.view.hosted ? h("p.note", {}, t("heal.hosted")) : h("p.quiet", {}, t("heal.rest-hint")),
    ),
  );
}

/** @param {P.CreatureDetail} creature @param {P.PartView} part */
export function openPartHpDialog({ view }, { id, name, hp, max_hp }) {
  openDialog(t("part-hp.of", { name: view.label, part: name }), () =>
    renderDialogForm(
      t("common.save"),
      {
        onSubmit: ({ hp, reason }, editedNames) =>
          editedNames.has("hp") &&
          table.send({ type: "set-part-hp", creature: view.id, part: id, hp: Number(hp), reason }),
      },
      renderNumberInput(t("part-hp.field", { max_hp: max_hp ?? 0 }), "hp", {
        value: hp ?? 0,
        min: 0,
        max: max_hp,
        required: true,
      }),
      renderReasonInput(),
    ),
  );
}
