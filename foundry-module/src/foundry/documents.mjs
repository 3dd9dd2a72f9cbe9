// Document lookup, and access to the module's flags.
/** @import { LedgerEntry } from "../core/operations.mjs" */

import { MODULE_ID, TEST_DOCUMENT_ID } from "../core/ids.mjs";
import { isTestUuid } from "../core/test-documents.mjs";
import { buildKeyDeletion } from "./compatibility.mjs";
import { getReplacementName } from "./concealed-names.mjs";
import { listEmbeddedMessages } from "./embedded-rolls.mjs";
import { getSystemAdapter } from "./system-adapter.mjs";

const RECENT_MESSAGE_COUNT = 300;

/**
 * Return the world document with `uuid`. The self-test's actor is excluded.
 * @param {unknown} uuid Untrusted: it may come from flags that a player wrote.
 */
function findDocument(uuid) {
  if (uuid === `Actor.${TEST_DOCUMENT_ID}`) return null;
  return typeof uuid === "string" && /^(Actor|Scene)\./.test(uuid) ? fromUuidSync(uuid) : null;
}

/** Return the actor with `uuid`, or null if it is missing or has no HP, like a group. @param {unknown} uuid */
export function getActorByUuid(uuid) {
  const actor = /** @type {GameActor | null} */ (findDocument(uuid));
  return actor?.documentName === "Actor" && getSystemAdapter().hasHitPoints(actor) ? actor : null;
}

/** @param {unknown} uuid */
export function getTokenByUuid(uuid) {
  const token = /** @type {TokenDocument | null} */ (findDocument(uuid));
  return token?.documentName === "Token" ? token : null;
}

/** @param {{ actor: Actor | null } | null | undefined} document A token, a combatant or an item. */
export const getDocumentActor = (document) => getActorByUuid(document?.actor?.uuid);

/** Return the active scene, and each scene that a connected user views. */
export function getCurrentScenes() {
  const viewedSceneIds = game.users.filter(({ active }) => active).map(({ viewedScene }) => viewedScene);
  return game.scenes.filter(({ id, active }) => active || viewedSceneIds.includes(id));
}

/** Return the tokens that this user targets, excluding those without HP. */
export const getTargetedTokens = () =>
  [...game.user.targets].filter(getDocumentActor).map(({ document }) => document);

export const getTargetedActors = () =>
  [...game.user.targets].flatMap((token) => getDocumentActor(token) ?? []);

/** Return the world's actors and the synthetic actors of unlinked tokens, except the self-test's. */
export function getAllActors() {
  const unlinkedTokens = game.scenes.contents.flatMap(({ tokens }) =>
    tokens.filter((token) => !token.actorLink),
  );
  const actors = [
    ...game.actors.map(({ uuid }) => (isTestUuid(uuid) ? null : getActorByUuid(uuid))),
    ...unlinkedTokens.map(getDocumentActor),
  ];
  return actors.filter((actor) => !!actor);
}

/** Return a token of `actor`, preferring a visible one, then one on the active scene. @param {GameActor} actor */
export function getPrimaryToken(actor) {
  if (actor.token) return actor.token;
  /** @param {TokenDocument} token */
  const getRank = (token) => (token.hidden ? 2 : 0) + (token.parent?.active ? 0 : 1);
  const tokens = /** @type {TokenDocument[]} */ (actor.getDependentTokens({ linked: true }));
  return tokens.sort((a, b) => getRank(a) - getRank(b)).at(0) ?? null;
}

/** Return the name that players see, which `actor.name` may not be. @param {GameActor} actor */
export function getPublicName(actor, token = getPrimaryToken(actor)) {
  const name = getReplacementName(actor) ?? (token?.name || actor.prototypeToken.name);
  return name || game.i18n.localize("CALLEDSHOTS.Someone");
}

/** Build a message's speaker. A hidden token gets no name, because every client receives the message. @param {GameActor} actor */
export function buildSpeaker(actor) {
  const token = getPrimaryToken(actor);
  const isHidden = token?.hidden && !actor.hasPlayerOwner;
  const alias = isHidden ? game.i18n.localize("CALLEDSHOTS.Someone") : getPublicName(actor, token);
  return { scene: token?.parent?.id, token: token?.id, actor: actor.id, alias };
}

/** @param {ChatMessage} message */
export const getSpeakerToken = ({ speaker }) =>
  getTokenByUuid(`Scene.${speaker.scene}.Token.${speaker.token}`);

/** @param {ChatMessage} message */
export const isPrivateMessage = (message) => message.blind || message.whisper.length > 0;

/** @param {ChatMessage.Stored} message */
const listWithEmbedded = (message) => [
  message,
  ...listEmbeddedMessages(message).filter(({ id }) => !game.messages.has(id ?? "")),
];

/** Return the chat log in order, with the messages that are embedded in cards. */
export const getAllMessages = () => game.messages.contents.flatMap(listWithEmbedded);

/** Return the end of `getAllMessages`, which is searched for attacks and for answers to prompts. */
export const getRecentMessages = () =>
  game.messages.contents.slice(-RECENT_MESSAGE_COUNT).flatMap(listWithEmbedded);

/** Return the actors that recent attacks targeted. */
export function getRecentTargets() {
  const actorIds = getRecentMessages().map((message) => {
    const flags = getMessageFlags(message);
    return flags && "target" in flags ? getDocumentActor(getTokenByUuid(flags.target))?.uuid : undefined;
  });
  return [...new Set(actorIds)].flatMap((uuid) => getActorByUuid(uuid) ?? []);
}

/** Return the message with `id`, which may be embedded in a recent card. @param {string | null | undefined} id */
export const getMessageById = (id) =>
  id ? (game.messages.get(id) ?? getRecentMessages().find((message) => message.id === id)) : undefined;

/** @param {User | null | undefined} user @param {GameActor | null} actor */
export const isActorOwner = (user, actor) => Boolean(user && actor?.testUserPermission(user, "OWNER"));

export const getGmUserIds = () => game.users.filter((user) => user.isGM).map((user) => user.id);

/** @param {{ flags: object }} document */
const getModuleFlags = ({ flags }) => /** @type {Record<string, unknown>} */ (flags)[MODULE_ID];

/** Return undefined also for a card that has only the flags of embedded rolls. @param {ChatMessage} message */
export function getMessageFlags(message) {
  const flags = /** @type {MessageFlags | undefined} */ (getModuleFlags(message));
  return flags?.kind ? flags : undefined;
}

/** @param {ActiveEffect} effect */
export const getEffectFlags = (effect) => /** @type {EffectFlags | undefined} */ (getModuleFlags(effect));

/** @param {GameActor} actor */
export const getActorFlags = (actor) => /** @type {ActorFlags} */ (getModuleFlags(actor) ?? {});

/** Return the module's effects on `actor`, including disabled ones. @param {GameActor} actor */
export const getModuleEffects = (actor) => actor.effects.filter((effect) => Boolean(getEffectFlags(effect)));

/** Return the flags of the module's active effects on `actor`. @param {GameActor | null} actor */
export const getActiveEffectFlags = (actor) =>
  actor?.effects.filter((effect) => effect.active).flatMap((effect) => getEffectFlags(effect) ?? []) ?? [];

/**
 * Return the entries of `records` that belong to `actor`. A copied token also has the flags of its source.
 * @template {{ actor: string }} FlagRecord
 * @param {GameActor} actor
 * @param {Record<string, FlagRecord> | undefined} records
 */
export const getOwnRecords = (actor, records) =>
  Object.entries(records ?? {}).filter(([, record]) => record?.actor === actor.uuid);

/** Return the operations applied to `actor`, oldest first. @param {GameActor} actor */
export function readLedger(actor) {
  const { ledger } = getActorFlags(actor);
  return ledger?.actor === actor.uuid ? ledger.entries : [];
}

/** @param {GameActor} actor @param {LedgerEntry[]} entries */
export const buildLedgerUpdate = (actor, entries) => ({
  [`flags.${MODULE_ID}.ledger`]: { actor: actor.uuid, entries },
});

/** Build the update data that deletes the record `key` from `flag`. @param {"tray" | "care"} flag @param {string} key */
export const buildRecordDeletion = (flag, key) => buildKeyDeletion(`flags.${MODULE_ID}.${flag}`, key);
