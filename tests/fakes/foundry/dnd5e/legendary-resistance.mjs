// An NPC's Legendary Resistance: its remaining uses, and the button on its saving throws.
import { IS_DND5E_6 } from "../core/version.mjs";
import { getMessageField } from "./message-data.mjs";

const RESISTED_PATH = IS_DND5E_6 ? "system.resisted" : "flags.dnd5e.roll.forceSuccess";

const isResisted = (message) => Boolean(foundry.utils.getProperty(message, RESISTED_PATH));

export function prepareLegendaryResistance(actor) {
  const legres = actor.system.resources?.legres;
  if (actor.type !== "npc" || !legres) return;
  legres.value = Math.clamp(legres.max - (legres.spent ?? 0), 0, legres.max);
  Object.defineProperty(actor.system, "resistSave", {
    configurable: true,
    value: (message) => resistSave(actor, message),
  });
}

async function resistSave(actor, message) {
  const { value, spent = 0 } = actor.system.resources.legres;
  if (!value) throw new Error("No use of Legendary Resistance is left.");
  if (getMessageField(message, "type") !== "save") throw new Error("The message is not a saving throw.");
  if (isResisted(message)) throw new Error("The save is resisted already.");
  await actor.update({ "system.resources.legres.spent": spent + 1 });
  await message.update({ [RESISTED_PATH]: true });
}

/** Add the button to `content`. 5.3 shows it unless the save is a known success; 6 only for a known failure. */
export function renderResistButton(message, content) {
  const actor = message.getAssociatedActor();
  const [roll] = message.rolls;
  if (getMessageField(message, "type") !== "save" || !actor?.isOwner || isResisted(message)) return;
  const isFailure = roll.total < (roll.options.target ?? (IS_DND5E_6 ? -Infinity : Infinity));
  if (!isFailure || !actor.system.resources?.legres?.value) return;
  const button = foundry.utils.parseHTML('<button type="button">Use Legendary Resistance</button>');
  button.addEventListener("click", () => actor.system.resistSave(message));
  content.append(button);
}
