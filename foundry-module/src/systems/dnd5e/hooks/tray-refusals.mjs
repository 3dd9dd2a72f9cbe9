// Decides whether dnd5e's damage tray may apply a roll that the server also knows.
/** @import { Bridge } from "../../../bridge.mjs" */
import {
  getActorByUuid,
  getAllActors,
  getMessageFlags,
  getPublicName,
  readLedger,
} from "../../../foundry/documents.mjs";
import { t } from "../../../foundry/dom.mjs";
import { getStoredMenu } from "../../../foundry/settings.mjs";

/** Return the shot that has `message` as a damage roll, if this tab is connected. @param {Bridge} bridge @param {ChatMessage} message */
export function findShot({ client, table }, message) {
  const incident = client.session && message.id ? table.findIncidentByDamageMessage(message.id) : undefined;
  return incident?.card ? incident : undefined;
}

/** Return the reason why the tray must not apply `message` to `actor`, or null. @param {Bridge} bridge @param {ChatMessage} message @param {GameActor} actor */
export function getTrayRefusal(bridge, message, actor) {
  const shot = findShot(bridge, message);
  const isMiss = shot?.status === "done" && shot.outcome.hit === false && !getStoredMenu()?.every_hit;
  if (isMiss && shot.target === actor.uuid) return t("Tray.Missed", { name: getPublicName(actor) });
  const recipient = findRecipient(bridge, message, actor);
  if (recipient === undefined) return null;
  return t("Tray.AlreadyApplied", { name: recipient ? getPublicName(recipient) : t("Someone") });
}

/**
 * Return the actor that the server applies `message` to, or null if that is unknown. Return undefined if the
 * tray may apply it to `actor`.
 * @param {Bridge} bridge @param {ChatMessage} message @param {GameActor} actor
 */
export function findRecipient(bridge, message, actor) {
  const flags = getMessageFlags(message);
  // midi-qol applies its own damage.
  if (flags?.kind === "midi" || flags?.kind === "midi-extra") return undefined;
  const shot = findShot(bridge, message);
  /** @param {{ message?: string | null } | null | undefined} operation */
  const hasRoll = (operation) => operation?.message === message.id;
  if (shot) {
    // Until its operation exists, the target may take the weapon's roll from the tray, and the server adopts it.
    const operations = [...readLedger(actor), bridge.table.creatures.get(actor.uuid)?.operation];
    const isAdoptable = shot.target === actor.uuid && shot.damage_message === message.id;
    const isTaken = !isAdoptable || operations.some(hasRoll) || shot.status === "done";
    return shot.applies_hp && isTaken ? getActorByUuid(shot.target) : undefined;
  }
  const isJoining = flags?.kind === "damage" && flags.extra === "joined" && !flags.sent;
  if (isJoining && bridge.client.session) return null;
  const recipient = getAllActors().find((candidate) => readLedger(candidate).some(hasRoll));
  return recipient ?? (isListedOnCard(message) ? null : undefined);
}

/** @param {ChatMessage} message */
const isListedOnCard = ({ id }) =>
  game.messages.contents.some((card) => {
    const flags = getMessageFlags(card);
    return flags?.kind === "card" && card.author?.isGM && flags.rolls?.includes(id ?? "");
  });
