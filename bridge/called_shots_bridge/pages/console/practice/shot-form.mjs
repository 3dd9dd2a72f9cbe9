/** The form that takes a shot at the practice table. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { capitalize, getTextGroup, t } from "../../lib/i18n.mjs";
import { getCreatureOptions } from "../creatures/edit-dialogs.mjs";
import { renderCreatureDiagram, renderHitPoints } from "../creatures/summary.mjs";
import { table } from "../table-store.mjs";
import {
  DICE_INPUT_PROPS,
  parseDieFaces,
  parseOptionalNumber,
  renderCheckbox,
  renderForm,
  renderInput,
  renderNumberInput,
  renderSelect,
  renderSubmitButton,
} from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";
import { runAfterRender, scheduleRender } from "../ui/render-loop.mjs";

const BYSTANDER_PREFIX = "bystander.";

/** The form's values, which persist across tab changes. @type {import("../ui/controls.mjs").FormValues} */
let draft = { bonus: "7", formula: "1d8+4", type: "slashing" };

/** @param {string} id */
export function setAttacker(id) {
  if (draft.target === id) draft.target = draft.attacker;
  draft.attacker = id;
}

/** @param {P.CreatureDetail[]} creatures At least two. */
export function renderShotForm(creatures) {
  const attacker = creatures.find(({ view }) => view.id === draft.attacker) ?? creatures[0];
  const targets = creatures.filter((creature) => creature !== attacker);
  const target = targets.find(({ view }) => view.id === draft.target) ?? targets[0];
  // Store the defaults, so that a creature added later does not change the selection.
  Object.assign(draft, { attacker: attacker.view.id, target: target.view.id });
  const rollLabels = Object.entries(getTextGroup("shot.rolls"));
  return renderForm(
    {
      onSubmit: submitShot,
      onEdit: (values) => {
        draft = values;
      },
    },
    renderFieldGrid(
      renderSelect(t("shot.attacker"), "attacker", getCreatureOptions(creatures), { value: draft.attacker }),
      renderSelect(t("shot.target"), "target", getCreatureOptions(targets), { value: draft.target }),
    ),
    renderPartPicker(target),
    // Only a rulebook with effect aims accepts a freeform request.
    target.aims.some(({ kind }) => kind === "effect") &&
      renderInput(t("shot.words"), "words", { value: draft.words, maxlength: 500 }),
    renderFieldGrid(
      renderNumberInput(t("shot.bonus"), "bonus", { value: draft.bonus, required: true }),
      renderInput(t("shot.formula"), "formula", { value: draft.formula, required: true }),
      renderSelect(t("shot.type"), "type", getTextGroup("damage-types"), { value: draft.type }),
      renderSelect(t("shot.mode"), "mode", getTextGroup("shot.modes"), { value: draft.mode }),
    ),
    renderRulebookFields(
      target,
      creatures.filter((creature) => creature !== attacker && creature !== target),
    ),
    h(
      "details",
      {},
      h("summary", {}, t("shot.typed")),
      h(
        "div.stack",
        {},
        h("p.quiet", {}, t("shot.typed-hint")),
        renderFieldGrid(
          rollLabels.map(([name, label]) =>
            renderInput(label, name, {
              ...DICE_INPUT_PROPS,
              value: draft[name],
              placeholder: t("common.rolled"),
            }),
          ),
        ),
      ),
    ),
    h(
      "div.row",
      {},
      h("div.grow", {}, renderCheckbox(t("shot.ranged"), "ranged", { checked: "ranged" in draft })),
      renderSubmitButton(t("shot.shoot")),
    ),
  );
}

/** Render the fields that only some rulebooks read.
 * @param {P.CreatureDetail} target @param {P.CreatureDetail[]} others */
function renderRulebookFields(target, others) {
  const { options = [], opposed, every_hit } = table.rulebook ?? {};
  const maneuverOption = options.find(({ name }) => name === "maneuver_dc");
  const hasManeuvers = maneuverOption && (table.settings.options.maneuver_dc ?? maneuverOption.default);
  const isEyestalk = target.aims.some(({ part, kind }) => part === draft.part && kind === "eyestalk");
  return [
    hasManeuvers &&
      renderNumberInput(t("shot.maneuver"), "maneuver_dc", { value: draft.maneuver_dc, min: 1, max: 40 }),
    isEyestalk && renderCheckbox(t("shot.ray-seen"), "ray_seen", { checked: "ray_seen" in draft }),
    opposed && renderSelect(t("shot.thin"), "thin", getTextGroup("shot.thin-options"), { value: draft.thin }),
    every_hit &&
      others.length > 0 &&
      h(
        "fieldset",
        {},
        h("legend", {}, t("shot.bystanders")),
        others.map(({ view: { id, label } }) =>
          renderCheckbox(label, BYSTANDER_PREFIX + id, {
            value: id,
            checked: BYSTANDER_PREFIX + id in draft,
          }),
        ),
      ),
  ];
}

/** @param {P.CreatureDetail} target */
function renderPartPicker(target) {
  const selectedAim = target.aims.find(({ part }) => part === draft.part);
  /** @param {string} id */
  const onSelect = (id) => {
    draft.part = id;
    scheduleRender();
  };
  const aims = [{ part: "", name: t("shot.plain"), cost: "" }, ...target.aims];
  const partIds = target.aims.map(({ part }) => part);
  return h(
    "div.picker",
    {},
    h(
      "div.facts",
      {},
      renderCreatureDiagram(target, { selected: selectedAim?.part, onSelect, partIds }),
      renderHitPoints(target.view),
    ),
    h(
      "div.stack",
      {},
      h(
        "div.aims",
        { role: "radiogroup", "aria-label": t("shot.aim") },
        aims.map(({ part, name }) =>
          h(
            "label",
            { key: part },
            h("input.unseen", {
              type: "radio",
              name: "part",
              value: part,
              checked: part === (selectedAim?.part ?? ""),
            }),
            capitalize(name),
          ),
        ),
      ),
      h(
        "p.note",
        { "aria-live": "polite" },
        selectedAim
          ? [h("strong", {}, `${capitalize(selectedAim.cost)}. `), selectedAim.text]
          : t(partIds.length ? "shot.pick" : "shot.no-parts"),
      ),
    ),
  );
}

/** @param {import("../ui/controls.mjs").FormValues} values */
async function submitShot(values) {
  const { attacker, target, part, words, bonus, formula, type, mode, thin } = values;
  const request = {
    words,
    maneuver_dc: parseOptionalNumber(values.maneuver_dc),
    ray_seen: "ray_seen" in values,
  };
  const enteredRolls = Object.keys(getTextGroup("shot.rolls")).filter((name) => values[name]);
  const { incident } = await table.send({
    type: "shot",
    attacker,
    target,
    part: part || null,
    request: words || (part && (request.maneuver_dc || request.ray_seen)) ? request : null,
    bystanders: Object.entries(values).flatMap(([name, id]) => (name.startsWith(BYSTANDER_PREFIX) ? id : [])),
    weapon: {
      bonus: Number(bonus),
      damage: [{ formula, type }],
      ranged: "ranged" in values,
      thin: thin ? thin === "yes" : null,
    },
    advantage: mode === "advantage",
    disadvantage: mode === "disadvantage",
    faces: Object.fromEntries(enteredRolls.map((name) => [name, parseDieFaces(values[name])])),
  });
  // Clear the inputs that apply to one shot. Move the focus first: rendering skips a focused input's value.
  if (document.activeElement instanceof HTMLInputElement)
    document.querySelector("main")?.focus({ preventScroll: true });
  for (const name of [...enteredRolls, "words", "maneuver_dc"]) draft[name] = "";
  runAfterRender(() =>
    document.querySelector(`[data-incident="${incident}"]`)?.scrollIntoView({ block: "nearest" }),
  );
}
