// A module such as Ready Set Roll puts rolls on the usage card instead of leaving each in a message of its own.
// Each such roll has an id in its options, and its flags are stored under that id on the card. A view presents
// the two as the message that the roll would have had.
import { MODULE_ID } from "../core/ids.mjs";

/** The roll option that has the id of its embedded message. */
export const EMBEDDED_ID_OPTION = "calledShotsId";
const ID_PATTERN = /^[a-zA-Z0-9]{16}$/;

/** @typedef {MessageFlags & { messageId?: string }} EmbeddedFlags `messageId` is set if it had a message first. */

/** By card, then by embedded id. @type {WeakMap<ChatMessage, Map<string, ChatMessage.Stored>>} */
const viewsByCard = new WeakMap();
/** @type {WeakMap<ChatMessage, ChatMessage>} */
const cardsByView = new WeakMap();

/** Return the card that `message` is embedded in, or undefined for an ordinary message. @param {ChatMessage} message */
export const getContainingCard = (message) => cardsByView.get(message);

/** Return the well-formed entries, since a player can write any flag. @param {{ flags?: object | null }} card @returns {Record<string, EmbeddedFlags>} */
export function getEmbeddedFlags({ flags }) {
  const entries = Object.entries(Reflect.get(flags ?? {}, MODULE_ID)?.embedded ?? {});
  return Object.fromEntries(
    entries.filter(
      ([id, entry]) => ID_PATTERN.test(id) && ID_PATTERN.test(entry?.messageId ?? id) && entry?.kind,
    ),
  );
}

/** Return a view of each message that is embedded in `card`, oldest first. @param {ChatMessage} card */
export const listEmbeddedMessages = (card) =>
  Object.keys(getEmbeddedFlags(card)).map((id) => getView(card, id));

/** Call `listener` with each message that is created, or embedded in a card. @param {(message: ChatMessage) => void} listener */
export function onNewMessage(listener) {
  /** @type {WeakSet<ChatMessage>} */
  const reportedViews = new WeakSet();
  Hooks.on("createChatMessage", (message) => void listener(message));
  Hooks.on("updateChatMessage", (card, changes) => {
    // An update that only sets `sent` has no `kind`, and so no entry here.
    for (const embeddedId of Object.keys(getEmbeddedFlags(changes))) {
      const view = getView(card, embeddedId);
      if (reportedViews.has(view)) continue;
      reportedViews.add(view);
      listener(view);
    }
  });
}

/** Return the same view on every call, so that it can be a key. @param {ChatMessage} card @param {string} embeddedId */
function getView(card, embeddedId) {
  const views = viewsByCard.get(card) ?? new Map();
  viewsByCard.set(card, views);
  if (!views.has(embeddedId)) views.set(embeddedId, createView(card, embeddedId));
  return /** @type {ChatMessage.Stored} */ (views.get(embeddedId));
}

/** @param {ChatMessage} card @param {string} embeddedId */
function createView(card, embeddedId) {
  const overrides = {
    id: getEmbeddedFlags(card)[embeddedId]?.messageId ?? embeddedId,
    get flags() {
      return { ...card.flags, [MODULE_ID]: getEmbeddedFlags(card)[embeddedId] };
    },
    get rolls() {
      return findRolls(card, embeddedId);
    },
    /** @param {{ flags: Record<string, object> }} changes Only the module's flags can be updated. */
    update: ({ flags }) => card.update({ [`flags.${MODULE_ID}.embedded.${embeddedId}`]: flags[MODULE_ID] }),
  };
  // A document has private fields, so its getters and methods must run on the document itself.
  const view = /** @type {ChatMessage} */ (
    /** @type {unknown} */ (
      new Proxy(overrides, {
        get(_overrides, key) {
          if (Object.hasOwn(overrides, key)) return Reflect.get(overrides, key);
          const value = Reflect.get(card, key);
          return typeof value === "function" ? value.bind(card) : value;
        },
      })
    )
  );
  cardsByView.set(view, card);
  return view;
}

/** RSReforged stores rolls as data in its flags, and Ready Set Roll in `rolls`. @param {ChatMessage} card @param {string} embeddedId */
function findRolls(card, embeddedId) {
  /** @param {{ options?: object }} roll */
  const hasId = (roll) => Reflect.get(roll?.options ?? {}, EMBEDDED_ID_OPTION) === embeddedId;
  const { rolls: storedRolls = [] } = Reflect.get(card.flags, "rsreforged") ?? {};
  const rollData = Array.isArray(storedRolls) ? storedRolls.filter(hasId) : [];
  return rollData.length ? rollData.map((data) => Roll.fromData(data)) : card.rolls.filter(hasId);
}
