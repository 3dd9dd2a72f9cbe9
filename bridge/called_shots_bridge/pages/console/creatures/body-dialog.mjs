/** The dialog that prepares a creature, which shares its form with Foundry. */

/** @import * as P from "protocol" */
import { CreatureForm } from "../../../shared/creature/form.mjs";
import { embedElement } from "../../lib/dom.mjs";
import { getLabel, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { describeError } from "../ui/controls.mjs";
import { closeDialog, openDialog } from "../ui/popups.mjs";

/** @param {string} emptyLabel */
export function getPlanOptions(emptyLabel) {
  return {
    "": emptyLabel,
    ...Object.fromEntries((table.rulebookListing?.plans ?? []).map((id) => [id, getLabel("plans", id)])),
  };
}

/** @param {P.CreatureDetail} creature */
const getActorId = ({ sheet }) => sheet.actor ?? sheet.id;

/** @param {P.CreatureDetail} creature */
const describeCreature = ({ view }) => ({ name: view.name, getReference: () => view.id });

/** @param {P.CreatureDetail} creature */
export async function openBodyDialog(creature) {
  const creaturesByActor = new Map(table.creatures?.map((other) => [getActorId(other), other]));
  creaturesByActor.delete(getActorId(creature));
  const form = await CreatureForm.load({
    creature: describeCreature(creature),
    copyTargets: [...creaturesByActor.values()]
      .map(describeCreature)
      .sort((a, b) => a.name.localeCompare(b.name)),
    request: (message) => table.send(message),
    translate: (key, values) => t(`prepare.${key}`, values),
    getPlanLabel: (id) => getLabel("plans", id),
    describeError,
    onClose: () => form.element.isConnected && closeDialog(),
  });
  openDialog(t("prepare.title", { name: creature.view.name }), () =>
    embedElement("form", () => form.element),
  );
}
