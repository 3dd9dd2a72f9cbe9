// The data that dnd5e 5.3 and 6 store in different locations. Each layout is detected by shape, not by version.
import { getMessageFlags } from "../../foundry/documents.mjs";
import { getContainingCard } from "../../foundry/embedded-rolls.mjs";

/** The known dnd5e versions, by Foundry generation. @type {Record<number, RegExp | undefined>} */
const KNOWN_VERSIONS = { 13: /^5\.3\./, 14: /^(5\.3|6\.[01])\./ };

export const isKnownVersion = () =>
  Boolean(KNOWN_VERSIONS[game.release.generation]?.test(game.system.version));

/** Return whether each kind of roll has a message type (dnd5e 6) instead of flags (5.3). */
export const hasTypedRollMessages = () => "attack" in CONFIG.ChatMessage.dataModels;

/** @param {ChatMessage} message @returns {RollMetadata} */
export function readRollMetadata(message) {
  const card = getContainingCard(message);
  if (card) return readEmbeddedRollMetadata(message, card);
  const { flags, type, _source } = /** @type {Message5e} */ (/** @type {unknown} */ (message));
  if (!hasTypedRollMessages()) {
    const { originatingMessage: origin, activity, targets, roll } = flags.dnd5e ?? {};
    return { ...roll, origin, targets, activity: activity?.uuid };
  }
  // Read the source data: the prepared `origin` is the usage card itself, or null if that was deleted.
  const { origin, activity, targets, ability, mode, ammunition } = _source.system;
  return { type, origin, targets, ability, ammunition, attackMode: mode, activity: activity?.uuid };
}

/** @param {ChatMessage} message @param {ChatMessage} card The usage card that has its rolls. @returns {RollMetadata} */
function readEmbeddedRollMetadata(message, card) {
  const { activity, targets } = readRollMetadata(card);
  const options = /** @type {{ attackMode?: string, ammunition?: string, target?: number }} */ (
    message.rolls[0]?.options ?? {}
  );
  const { attackMode, ammunition, target: ac } = options;
  return {
    type: getMessageFlags(message)?.kind,
    origin: card.id ?? undefined,
    activity,
    attackMode,
    ammunition,
    // The roll has the AC of the aimed part, and the card only that of the creature.
    targets: ac && targets?.length === 1 ? [{ ...targets[0], ac }] : targets,
  };
}

/** Build the message data that gives a new roll the same usage card and targets. @param {RollMetadata} metadata */
export function buildLinkedRollData({ origin, targets }) {
  return hasTypedRollMessages()
    ? { system: { origin, targets } }
    : { flags: { dnd5e: { originatingMessage: origin, targets } } };
}

/** @param {Actor5e} actor @returns {Speeds} */
export const getSpeeds = ({ system: { attributes } }) =>
  attributes.movement?.speeds ?? attributes.movement ?? {};

/** @param {Actor5e} actor @param {string} speedKind */
export const getSpeedPath = ({ system }, speedKind) =>
  `system.attributes.movement.${system.attributes.movement?.speeds ? "speeds." : ""}${speedKind}`;

/** Return the factor that dnd5e multiplies speeds by after it applies effects. @param {Actor5e} actor */
export const getSpeedMultiplier = (actor) =>
  (actor.system.attributes.movement?.multiplier || 1) * (actor.hasConditionEffect("halfMovement") ? 0.5 : 1);

/** Return the path of the AC bonus, or of the value of a fixed AC, which ignores bonuses. @param {Actor5e} actor */
export function getAcPath({ system: { attributes } }) {
  const property = Number.isFinite(attributes.ac?.override) ? "override" : "bonus";
  return `system.attributes.ac.${attributes.ac?.calc === "flat" ? "flat" : property}`;
}
