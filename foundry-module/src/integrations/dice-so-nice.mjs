// Delays a roll's request until its 3D dice animation ends, so that no card, HP or icon reveals the result early.
import { getContainingCard, onNewMessage } from "../foundry/embedded-rolls.mjs";

/** Older versions never report an animation that did not start, and a hidden tab never finishes one. */
const ANIMATION_TIMEOUT_MS = 8000;

/** @type {WeakMap<ChatMessage, Promise<unknown>>} */
const animations = new WeakMap();

/** Return a promise for the end of the animation of `message`, if it has one. @param {ChatMessage} message */
export const getDiceAnimation = (message) => animations.get(message);

/** Call it before registering any hook that calls `getDiceAnimation`. */
export function trackDiceAnimations() {
  onNewMessage((message) => {
    /** @type {Dice3D | undefined} */
    const dice3d = Reflect.get(game, "dice3d");
    if (dice3d && message.rolls.length) animations.set(message, waitForAnimation(dice3d, message));
  });
}

/** @param {Dice3D} dice3d @param {ChatMessage} message */
async function waitForAnimation(dice3d, message) {
  // Yield first: the Dice So Nice hook that starts the animation may run after this module's.
  await null;
  const card = getContainingCard(message);
  // RSReforged finishes its animation before it stores the rolls.
  if (card && !Reflect.get(card, "_dice3danimating")) return;
  const messageId = (card ?? message).id ?? "";
  const timeout = new Promise((resolve) => setTimeout(resolve, ANIMATION_TIMEOUT_MS));
  try {
    await Promise.race([dice3d.waitFor3DAnimationByMessageID(messageId), timeout]);
  } catch {
    // An animation error must not prevent the shot from being sent.
  }
}
