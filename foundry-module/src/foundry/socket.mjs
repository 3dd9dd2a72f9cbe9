// Messages between tabs, through Foundry's socket. They are not stored.
import { MODULE_ID } from "../core/ids.mjs";

const CHANNEL = `module.${MODULE_ID}`;

/** @param {SocketMessage} message @param {string[]} recipients User ids. */
export function sendSocketMessage(message, recipients) {
  if (recipients.length) game.socket.emit(CHANNEL, message, { recipients });
}

/**
 * Call `listener` for each message of `type`. Foundry's server authenticates `sender`; `message` is untrusted.
 * @template {SocketMessage["type"]} Type
 * @param {Type} type
 * @param {(message: Extract<SocketMessage, { type: Type }>, sender: User.Stored) => void} listener
 */
export function onSocketMessage(type, listener) {
  game.socket.on(CHANNEL, (message, senderId) => {
    const sender = game.users.get(senderId);
    if (sender && message?.type === type) listener(message, sender);
  });
}
