// The window that prepares a creature, and its control in the header of an actor's sheet.
/** @import { Bridge } from "../bridge.mjs" */
import { CreatureForm } from "../../shared/creature/form.mjs";
import { RequestError } from "../../shared/socket-client.mjs";
import { reportError, showRequestError } from "../bridge.mjs";
import { getActorByUuid } from "../foundry/documents.mjs";
import { capitalize, t } from "../foundry/dom.mjs";
import { listUsableItems } from "../foundry/items.mjs";
import { isWorldPaired } from "../foundry/settings.mjs";
import { ElementWindow } from "./window.mjs";

class CreatureWindow extends ElementWindow {
  /** @override @type {import("./window.mjs").Options} */
  static DEFAULT_OPTIONS = { position: { width: 760 } };

  /** @param {string} id @param {string} title @param {CreatureForm} creatureForm */
  constructor(id, title, creatureForm) {
    super({ id, window: { title } });
    this.creatureForm = creatureForm;
  }

  /** @override */
  async renderContent() {
    return [this.creatureForm.element];
  }
}

/** Add the control for a GM, to sheets of both application generations. @param {Bridge} bridge */
export function registerCreatureWindow(bridge) {
  /** @param {{ document: { uuid: string | null } }} sheet @param {object[]} controls */
  function addHeaderControl(sheet, controls) {
    const actor = getActorByUuid(sheet.document.uuid);
    if (!actor || !isWorldPaired()) return;
    const onClick = () => openCreatureWindow(bridge, actor).catch(showRequestError);
    const [label, icon, action] = [t("Creature.open"), "fa-solid fa-crosshairs", "cs-prepare"];
    controls.push({ label, icon, action, onClick, class: action, onclick: onClick });
  }
  for (const hook of ["getHeaderControlsActorSheetV2", "getActorSheetHeaderButtons"])
    Hooks.on(/** @type {never} */ (hook), /** @type {never} */ (addHeaderControl));
}

/** @param {Bridge} bridge @param {GameActor} actor */
async function openCreatureWindow(bridge, actor) {
  // An unlinked token shares the preparation of its base actor.
  const baseUuid = actor.token?.baseActor?.uuid ?? actor.uuid;
  const id = `called-shots-creature-${baseUuid.replaceAll(".", "-")}`;
  const getOpenWindow = () => foundry.applications.instances.get(id);
  /** @param {GameActor} source */
  const describeActor = (source) => ({ name: source.name, getReference: () => bridge.buildSheet(source) });
  const creatureForm = await CreatureForm.load({
    creature: describeActor(actor),
    copyTargets: game.actors.contents
      .flatMap(({ uuid }) => (uuid === baseUuid ? [] : (getActorByUuid(uuid) ?? [])))
      .map(describeActor)
      .sort((a, b) => a.name.localeCompare(b.name)),
    items: listUsableItems(actor),
    request: (message) =>
      bridge.client.session ? bridge.client.request(message) : Promise.reject(new RequestError("down")),
    translate: (key, values) => t(`Creature.${key}`, values),
    getPlanLabel,
    describeError,
    onClose: () => getOpenWindow()?.close(),
  });
  const openWindow = getOpenWindow();
  if (openWindow) openWindow.bringToFront();
  else
    await new CreatureWindow(id, t("Creature.title", { name: actor.name }), creatureForm).render({
      force: true,
    });
}

/** A plan from a house rule has no catalog entry. @param {string} id */
function getPlanLabel(id) {
  const key = `Creature.plans.${id}`;
  return game.i18n.has(`CALLEDSHOTS.${key}`) ? t(key) : capitalize(id.replaceAll("-", " "));
}

/** @param {unknown} error */
function describeError(error) {
  if (error instanceof RequestError) return error.code === "down" ? t("Status.down.Hint") : error.message;
  reportError(error);
  return t("Error.Failed");
}
