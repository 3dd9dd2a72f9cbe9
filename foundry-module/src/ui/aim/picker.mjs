// The part picker: a body diagram, and a select with the same parts.
/** @import { AimSelection } from "../../services/aim-selection.mjs" */
import { clampManeuverDc, MAX_MANEUVER_DC, MAX_WORDS } from "../../core/bounds.mjs";
import { capitalize, createFormField, h, t } from "../../foundry/dom.mjs";
import { getSystemAdapter } from "../../foundry/system-adapter.mjs";
import { createPublicDiagram } from "../public-diagram.mjs";

/** Render the picker. Each pick updates `selection` and then fires `change`. The caller fills `.cs-aim`
 * with `renderAimDetails`. @param {AimSelection} selection */
export function renderPartPicker(selection) {
  const diagram = h("div", { class: "cs-diagram" });
  const select = h(
    "select",
    { name: "calledShot", disabled: !selection.aims.length, onchange },
    h("option", { value: "" }, t("Picker.None")),
    selection.aims.map(({ part, name, cost }) =>
      h(
        "option",
        { value: part, selected: part === selection.part },
        t("Picker.Option", { part: capitalize(name), cost }),
      ),
    ),
  );

  function onchange() {
    selection.part = select.value;
    // Skip a pick that was made on the diagram: rendering it again would lose the focus.
    if (diagram.querySelector(".cs-selected")?.getAttribute("data-part") !== selection.part) renderDiagram();
  }

  /** A part that is drawn only because it is wounded clears the selection. @param {string} id */
  function onSelect(id) {
    select.value = selection.aims.some(({ part }) => part === id) ? id : "";
    select.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function renderDiagram() {
    const svg =
      selection.aims.length > 0 &&
      createPublicDiagram(
        selection.aims,
        selection.body,
        { selected: selection.part, onSelect },
        selection.odds,
      );
    diagram.replaceChildren(...(svg ? [svg] : []));
  }

  renderDiagram();
  diagram.addEventListener("redraw", renderDiagram);
  const list = h(
    "div",
    { class: "cs-list" },
    createFormField(t("Picker.Label"), select),
    selection.acceptsWords && renderRequestField(selection),
    selection.acceptsManeuver && renderManeuverField(selection),
    h("div", { class: "cs-aim", "aria-live": "polite" }),
  );
  return h("div", { class: "cs-picker" }, diagram, list);
}

/** Render the picker and keep the details of the selected aim up to date. @param {AimSelection} selection */
export function renderPickerWithDetails(selection) {
  const element = renderPartPicker(selection);
  const updateDetails = () =>
    element.querySelector(".cs-aim")?.replaceChildren(...renderAimDetails(selection));
  element.addEventListener("change", updateDetails);
  element.addEventListener("input", updateDetails);
  updateDetails();
  return element;
}

/** @param {AimSelection} selection */
function renderRequestField(selection) {
  const oninput = () => {
    selection.words = input.value.trim();
  };
  // `change` fires on blur as the roll button is pressed. A render then would move the button mid-click.
  const onchange = (/** @type {Event} */ event) => event.stopPropagation();
  const input = h("input", { type: "text", value: selection.words, maxlength: MAX_WORDS, oninput, onchange });
  return createFormField(t("Picker.Words"), input, t("Picker.WordsHint"));
}

/** Render a checkbox, and a DC that starts at the value on the attacker's sheet. @param {AimSelection} selection */
function renderManeuverField(selection) {
  const oninput = () => {
    dcInput.disabled = !checkbox.checked;
    selection.maneuverDc = checkbox.checked ? clampManeuverDc(dcInput.value) : undefined;
  };
  const checkbox = h("input", { type: "checkbox", checked: Boolean(selection.maneuverDc), oninput });
  const dcInput = h("input", {
    type: "number",
    "aria-label": t("Picker.ManeuverDc"),
    value: selection.maneuverDc ?? getSystemAdapter().readManeuverDc?.(selection.actor),
    min: 1,
    max: MAX_MANEUVER_DC,
    required: true,
    disabled: !selection.maneuverDc,
    oninput,
  });
  return h(
    "div",
    { class: "cs-maneuver" },
    h("label", {}, checkbox, t("Picker.Maneuver")),
    h("label", {}, t("Picker.Dc"), dcInput),
  );
}

/** Render the cost and the effect of the selected aim. @param {AimSelection} call */
export function renderAimDetails({ aim, aims, target }) {
  if (!aims.length) return [h("p", { class: "hint" }, t(target ? "Picker.NoParts" : "Picker.NeedsTarget"))];
  if (!aim) return [];
  /** @param {string} key @param {string} text */
  const renderLine = (key, text) => h("div", {}, h("strong", {}, t(key)), " ", text);
  return [
    h(
      "div",
      { class: "cs-effect" },
      renderLine("Picker.Cost", aim.cost),
      renderLine("Picker.OnHit", aim.text),
    ),
  ];
}
