// Reads and edits the data of a roll's chat message before dnd5e creates it.
import { hasTypedRollMessages } from "./compatibility.mjs";

const getTargetsPath = () => (hasTypedRollMessages() ? "system.targets" : "flags.dnd5e.targets");

/** @param {MessageConfig} message @returns {TargetDescriptor[]} */
export const getMessageTargets = (message) =>
  /** @type {TargetDescriptor[] | undefined} */ (
    foundry.utils.getProperty(message.data ?? {}, getTargetsPath())
  ) ?? [];

/** Set the targets that an attack is evaluated against, or that a tray lists. @param {MessageConfig} message @param {TargetDescriptor[]} targets */
export function setMessageTargets(message, targets) {
  message.data ??= {};
  foundry.utils.setProperty(message.data, getTargetsPath(), targets);
}

/** Return the id of the usage card that the roll is made from. @param {RollProcess} process @param {MessageConfig} message */
export function getOriginId({ event }, { data = {} }) {
  const card = event?.target instanceof Element ? event.target.closest("[data-message-id]") : null;
  const path = hasTypedRollMessages() ? "system.origin" : "flags.dnd5e.originatingMessage";
  const storedId = /** @type {string | undefined} */ (foundry.utils.getProperty(data, path));
  return card?.getAttribute("data-message-id") ?? storedId;
}
