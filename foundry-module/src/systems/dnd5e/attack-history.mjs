// Reads an actor's attacks from the chat log, which is all that a player's tab knows about them.
/** @import { AttackRecord } from "../../core/damage-binding.mjs" */

import {
  getDocumentActor,
  getMessageFlags,
  getRecentMessages,
  getTokenByUuid,
  isActorOwner,
} from "../../foundry/documents.mjs";
import { listEmbeddedMessages } from "../../foundry/embedded-rolls.mjs";
import { getStoredMenu } from "../../foundry/settings.mjs";
import { readRollMetadata } from "./compatibility.mjs";
import { getSpeakerActor, getUsageId } from "./messages.mjs";

/**
 * @typedef {AttackRecord & {
 *   message: ChatMessage, usageId: string | undefined, isCritical: boolean, declaration?: AttackDeclaration,
 *   damageType?: string,
 * }} Attack5e
 */

/** Return an id for the current combat turn, or undefined outside combat. */
export const getCurrentTurnId = ({ combat } = game) =>
  combat?.started ? `${combat.id}:${combat.round}:${combat.turn}` : undefined;

/** Return the recent attacks of `actor`, oldest first. @param {Actor5e} actor @returns {Attack5e[]} */
export function listAttacks(actor) {
  const messages = getRecentMessages();
  const rolls = messages.filter(
    (message) =>
      (message.rolls.length > 0 || "run" in (getMessageFlags(message) ?? {})) &&
      !listEmbeddedMessages(message).length &&
      getSpeakerActor(message)?.uuid === actor.uuid &&
      isActorOwner(message.author, actor),
  );
  const cards = messages.flatMap((message) => {
    const flags = getMessageFlags(message);
    return flags?.kind === "card" && message.author?.isGM ? flags : [];
  });
  return rolls.flatMap((message, index) => {
    if (readRollMetadata(message).type !== "attack" && getMessageFlags(message)?.kind !== "midi") return [];
    const card = cards.find(({ attack }) => attack === message.id);
    return readAttack(message, rolls.slice(index + 1), card);
  });
}

/**
 * @param {ChatMessage} message @param {ChatMessage[]} laterRolls
 * @param {MessageFlagsOf<"card"> | undefined} card The shot's card, which reflects the GM's overrides.
 * @returns {Attack5e}
 */
function readAttack(message, laterRolls, card) {
  const flags = getMessageFlags(message);
  const declaration = flags?.kind === "attack" || flags?.kind === "midi" ? flags : undefined;
  const workflow = flags?.kind === "midi" ? flags : undefined;
  const roll = workflow ? readWorkflowResult(workflow) : readRollResult(message);
  const usageId = getUsageId(message);
  const damageRolls = laterRolls.flatMap((later) => {
    const damage = getMessageFlags(later);
    if (damage?.kind === "midi-extra" && damage.attack === message.id) return { roll: later, isExtra: true };
    if (damage?.kind !== "damage") return [];
    // A roll from release 0.1 names no attack, so it counts for all earlier ones on its card.
    const isOwn = "attack" in damage ? damage.attack === message.id : getUsageId(later) === usageId;
    return isOwn ? { roll: later, isExtra: Boolean(damage.extra) } : [];
  });
  const ownDamage = damageRolls.find(({ isExtra }) => !isExtra)?.roll;
  const isHiddenBySetting = !game.user.isGM && game.settings.get("dnd5e", "attackRollVisibility") === "none";
  return {
    id: message.id ?? "",
    message,
    usageId,
    declaration,
    targetIds: roll.targetIds,
    isCalled: Boolean(declaration && (declaration.part || declaration.words || getStoredMenu()?.every_hit)),
    // A blind attack counts as a hit, so that no default in the damage dialog depends on its result.
    isHit: card?.result ? card.result !== "miss" : roll.isHit || !message.isContentVisible,
    isCritical: card?.result ? card.result === "critical" : roll.isCritical,
    isResultHidden: !card?.result && (isHiddenBySetting || !message.isContentVisible),
    awaitsDamage: card?.awaitsDamage !== false && !ownDamage && !workflow,
    damageType:
      workflow?.blow?.parts[0]?.type ??
      /** @type {DamageRoll | undefined} */ (ownDamage?.rolls[0])?.options.type,
    extraSources: damageRolls
      .filter(({ isExtra }) => isExtra)
      .map((extra) => readRollMetadata(extra.roll).activity ?? ""),
    timestamp: message.timestamp ?? 0,
    turn: declaration?.turn,
  };
}

/** @param {ChatMessage} message An attack roll. */
function readRollResult(message) {
  const { total = 0, isCritical, isFumble } = /** @type {D20Roll} */ (message.rolls[0]);
  const { targets = [] } = readRollMetadata(message);
  const reachesAc = !targets.length || targets.some(({ ac }) => ac !== null && total >= ac);
  return {
    targetIds: targets.map(({ actor, uuid }) => actor ?? uuid ?? ""),
    isHit: Boolean(isCritical) || (reachesAc && !isFumble),
    isCritical: Boolean(isCritical),
  };
}

/** @param {MessageFlagsOf<"midi">} flags */
const readWorkflowResult = ({ target, missed, attack }) => ({
  targetIds: [getDocumentActor(getTokenByUuid(target))?.uuid ?? ""],
  isHit: !missed,
  isCritical: Boolean(attack.critical),
});
