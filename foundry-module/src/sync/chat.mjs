// Forwards attacks, damage and spells. The chat log is their durable queue: a flagged message stays pending
// across reloads, outages and lease changes until its `sent` flag is set.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
/** @import { Request } from "../../shared/socket-client.mjs" */
/** @import { Outbox } from "../core/outbox.mjs" */
import { reportError } from "../bridge.mjs";
import { clampManeuverDc, MAX_WORDS } from "../core/bounds.mjs";
import { deriveId, MODULE_ID } from "../core/ids.mjs";
import {
  getActorByUuid,
  getAllMessages,
  getDocumentActor,
  getMessageById,
  getMessageFlags,
  getSpeakerToken,
  getTokenByUuid,
  isActorOwner,
  isPrivateMessage,
} from "../foundry/documents.mjs";
import { getContainingCard, onNewMessage } from "../foundry/embedded-rolls.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { getDiceAnimation } from "../integrations/dice-so-nice.mjs";
import { buildCombinedAttackRequests } from "./combined-attack.mjs";
import { DAMAGE_KINDS, trackWaitingRolls } from "./waiting-events.mjs";

/**
 * @typedef {object} MessageContext
 * @property {string} id The command id. It is derived from the message, so resending is idempotent.
 * @property {ChatMessage} message
 * @property {GameActor} actor The speaker.
 * @property {boolean} isLate This tab has not been continuously connected since the message was created.
 */

const MAX_TARGETS = 20;
/** How long a quick-roll module may take to finish with a message. */
const PROCESSING_TIMEOUT_MS = 3000;
const FORWARDED_KINDS = ["attack", "spell", ...DAMAGE_KINDS];

/** @param {ChatMessage} message @param {MessageFlags} flags */
const getCommandId = ({ id }, flags) => `message:${id}${"run" in flags ? `:${deriveId(flags.run)}` : ""}`;

/** @param {Bridge} bridge @param {Outbox} outbox */
export function forwardChatMessages(bridge, outbox) {
  const { table } = bridge;
  /** The socket session at the time that each message arrived. @type {WeakMap<ChatMessage, symbol | null>} */
  const arrivalSessions = new WeakMap();
  const annotateRequests = trackWaitingRolls(bridge);

  /** @param {ChatMessage} message */
  function enqueueMessage(message) {
    const flags = getMessageFlags(message);
    if (!table.writer || !flags || flags.sent || !FORWARDED_KINDS.includes(flags.kind)) return;
    const id = getCommandId(message, flags);
    outbox.enqueue({
      key: id,
      ready: getDiceAnimation(message),
      buildRequests() {
        // A player can write any flag, but Foundry authenticates the author.
        const actor = getSystemAdapter().getSpeakerActor(message);
        if (!actor || !isActorOwner(message.author, actor)) return [];
        const isLate = arrivalSessions.get(message) !== bridge.client.session;
        return annotateRequests(buildMessageRequests(bridge, { id, message, actor, isLate }, flags));
      },
      onSent: () => markAsSent(message),
    });
  }

  /** @param {ChatMessage} message */
  function handleNewMessage(message) {
    arrivalSessions.set(message, bridge.client.session);
    enqueueMessage(message);
  }

  table.subscribe(({ reset }) => reset && getAllMessages().forEach(enqueueMessage));
  onNewMessage(handleNewMessage);
  // A workflow card gets its flags after it is created.
  Hooks.on("updateChatMessage", (message, changes) => {
    if (foundry.utils.hasProperty(changes, `flags.${MODULE_ID}.run`)) handleNewMessage(message);
  });
}

/** @param {ChatMessage} message */
async function markAsSent(message) {
  const card = getContainingCard(message);
  const update = { flags: { [MODULE_ID]: { sent: true } } };
  if (card) return game.messages.has(card.id ?? "") && message.update(update);
  if (!getSystemAdapter().isMessageBusy(message)) return game.messages.get(message.id ?? "")?.update(update);
  setTimeout(() => getMessageById(message.id)?.update(update).catch(reportError), PROCESSING_TIMEOUT_MS);
}

/** @param {Bridge} bridge @param {MessageContext} context @param {MessageFlags} flags @returns {Iterable<Request>} */
export function buildMessageRequests(bridge, context, flags) {
  if (flags.kind === "strike" || flags.kind === "midi") {
    const shot = buildShot(bridge, context, flags);
    return shot ? buildCombinedAttackRequests(bridge, context.message, flags, shot, context.isLate) : [];
  }
  const reader = getSystemAdapter().messageReader;
  if (!reader) return [];
  if (flags.kind === "attack") return buildAttackRequests(bridge, reader, context, flags);
  if (flags.kind === "spell") return buildSpellRequests(bridge, reader, context, flags);
  const isDamage = flags.kind === "damage" || flags.kind === "midi-extra";
  return isDamage ? buildDamageRequests(bridge, reader, context, flags) : [];
}

/**
 * Return the id that links attacks to their damage roll. It includes the attacker, so that a user cannot
 * roll damage for another creature's attack.
 * @param {SystemMessageReader} reader @param {MessageContext} context
 */
const getAttackGroupId = (reader, { message, actor }) => deriveId(reader.getUsageId(message), actor.uuid);

/**
 * Like `getAttackGroupId`, for an attack that may be a workflow card, whose group is its own command.
 * @param {SystemMessageReader} reader @param {MessageContext} context
 */
function getDamageGroupId(reader, context) {
  const { message, actor } = context;
  const flags = getMessageFlags(message);
  const isOwnWorkflow =
    flags?.kind === "midi" && getSystemAdapter().getSpeakerActor(message)?.uuid === actor.uuid;
  return isOwnWorkflow ? getCommandId(message, flags) : getAttackGroupId(reader, context);
}

/**
 * @param {Bridge} bridge @param {SystemMessageReader} reader @param {MessageContext} context
 * @param {AttackDeclaration} declaration
 * @returns {Request[]}
 */
function buildAttackRequests(bridge, reader, context, declaration) {
  const { message } = context;
  const shot = message.rolls.length > 0 && buildShot(bridge, context, declaration);
  if (!shot) return [];
  const [weapon, attack] = [reader.readWeapon(message), getSystemAdapter().readD20(message)];
  return [{ ...shot, weapon, attack, card: getAttackGroupId(reader, context) }];
}

/**
 * Build a `shot` command without its weapon and dice. Return null if the target no longer exists.
 * @param {Bridge} bridge @param {MessageContext} context @param {AttackDeclaration} declaration
 * @returns {P.Shoot | null}
 */
function buildShot(bridge, { id, message, actor }, declaration) {
  const token = getTokenByUuid(declaration.target);
  const target = getDocumentActor(token);
  if (!target) return null;
  return {
    type: "shot",
    id,
    attacker: bridge.buildSheet(actor, { token: getSpeakerToken(message) }),
    target: bridge.buildSheet(target, { token }),
    part: declaration.part,
    request: buildRequest(declaration),
    bystanders: buildBystanderSheets(bridge, declaration.others),
    advantage: Boolean(declaration.advantage),
    disadvantage: Boolean(declaration.disadvantage),
    message: message.id,
    private: isPrivateMessage(message),
    conceal_result: getSystemAdapter().areAttackResultsHidden(),
  };
}

/** Return null for an attack that requests nothing but its part. @param {AttackDeclaration} declaration @returns {P.Request | null} */
function buildRequest({ part, words, maneuverDc }) {
  const text = typeof words === "string" ? words.slice(0, MAX_WORDS).toWellFormed() : "";
  const dc = part || text ? clampManeuverDc(maneuverDc) : undefined;
  return text || dc ? { words: text, maneuver_dc: dc } : null;
}

/** @param {Bridge} bridge @param {unknown} tokenUuids The attack's additional targets. */
function buildBystanderSheets(bridge, tokenUuids) {
  const tokens = (Array.isArray(tokenUuids) ? tokenUuids.slice(0, MAX_TARGETS) : []).map(getTokenByUuid);
  return tokens.flatMap((token) => {
    const actor = getDocumentActor(token);
    // Wounds are public, so one on a hidden token would reveal it.
    return actor && !token?.hidden ? bridge.buildSheet(actor, { token }) : [];
  });
}

/**
 * @param {Bridge} bridge @param {SystemMessageReader} reader @param {MessageContext} context
 * @param {MessageFlagsOf<"damage" | "midi-extra">} flags
 * @returns {Request[]}
 */
function buildDamageRequests(bridge, reader, context, flags) {
  const { id, message, actor: attacker, isLate } = context;
  const isWorkflow = flags.kind === "midi-extra";
  const [attackId, extra] = [flags.attack, isWorkflow ? "joined" : flags.extra];
  if (attackId === null || extra === "separate") return [];
  const damageRoll = isWorkflow ? flags.blow : reader.readDamageRoll(message);
  if (!damageRoll.parts.length) return [];
  const namedAttack = getMessageById(attackId);
  // A roll from release 0.1 names no attack, so it can bind to any attack on its card.
  const attacks = attackId
    ? [namedAttack ?? []].flat()
    : game.messages.filter((candidate) => reader.getUsageId(candidate) === reader.getUsageId(message));
  const tokens = attacks.flatMap((attack) => {
    const declaration = getMessageFlags(attack);
    const isAttack = declaration?.kind === "attack" || declaration?.kind === "midi";
    return isAttack && isActorOwner(attack.author, attacker)
      ? (getTokenByUuid(declaration.target) ?? [])
      : [];
  });
  const targets = [...new Set(tokens)].slice(-MAX_TARGETS).flatMap((token) => {
    const actor = getDocumentActor(token);
    if (!actor) return [];
    return {
      sheet: bridge.buildSheet(actor, { token }),
      dealt: getSystemAdapter().computeDamageTaken(actor, damageRoll.parts),
    };
  });
  const card = getDamageGroupId(reader, { ...context, message: namedAttack ?? message });
  const target = isWorkflow && getDocumentActor(tokens[0]);
  const roll = {
    blow: damageRoll,
    attack: attackId,
    ...(extra
      ? { extra: true, label: reader.readSourceName(message) }
      : { base_dice: reader.readBaseDice(message) }),
    private: isPrivateMessage(message),
    ...(target && { dealt_elsewhere: reader.readWorkflowDamage(message, damageRoll, target).externalDamage }),
  };
  return [{ type: "damage", id, card, message: message.id, targets, late: isLate, ...roll }];
}

/**
 * @param {Bridge} bridge @param {SystemMessageReader} reader @param {MessageContext} context
 * @param {MessageFlagsOf<"spell">} flags
 */
function* buildSpellRequests(bridge, reader, { id, message }, { targets, scroll }) {
  const spell = scroll ? { spell: scroll.spell, level: scroll.level } : reader.readSpell(message);
  if (!spell || !Array.isArray(targets)) return;
  for (const [index, uuid] of [...new Set(targets)].slice(0, MAX_TARGETS).entries()) {
    const actor = getActorByUuid(uuid);
    if (!actor) continue;
    const remedy = /** @type {const} */ ({ source: "magic", ...spell });
    const command = { id: `${id}:${index}`, target: bridge.buildSheet(actor), remedy };
    yield/** @type {Request} */ ({
      type: "care",
      ...command,
      private: isPrivateMessage(message),
      reported: true,
    });
  }
}
