// Adds a selector for the recipient's body part to a healing roll's dialog, if the rulebook has aimed healing.
import { getDocumentActor } from "../../../foundry/documents.mjs";
import { capitalize, createFormField, h, t } from "../../../foundry/dom.mjs";
import { getStoredMenu } from "../../../foundry/settings.mjs";
import { getAimsForTarget } from "../../../services/aim-selection.mjs";

/** @type {WeakMap<RollProcess, { actor: string, part: string }>} */
const healingAims = new WeakMap();

/** @param {RollProcess} process */
export const getHealingAim = (process) => healingAims.get(process);

/** @param {RollProcess} process @param {Actor5e | null} healer @param {HTMLElement} dialog */
export function renderHealingAimField(process, healer, dialog) {
  const container = dialog.querySelector('[data-application-part="configuration"]');
  const [menu, targets] = [getStoredMenu(), [...game.user.targets]];
  const recipient = targets.length ? targets.length === 1 && getDocumentActor(targets[0]) : healer;
  if (!container || !recipient || !menu?.aimed_healing || container.querySelector(".cs-roll")) return;
  const storeAim = () => {
    healingAims.set(process, { actor: recipient.uuid, part: partSelect.value });
  };
  const partSelect = h(
    "select",
    { name: "calledHealing", onchange: storeAim },
    h("option", { value: "" }, t("Wounds.Spread")),
    getAimsForTarget(menu, recipient.uuid).map(({ part, name }) =>
      h("option", { value: part, selected: part === getHealingAim(process)?.part }, capitalize(name)),
    ),
  );
  container.append(
    h("div", { class: "called-shots cs-roll" }, createFormField(t("Wounds.AimHealing"), partSelect)),
  );
}
