// Fake of older Dice So Nice versions: a wait that starts after its animation has ended never resolves. Tests
// end all animations with `fakeFoundry.completeDiceAnimations()`.
const animatingMessageIds = [];

fakeFoundry.completeDiceAnimations = () => {
  for (const id of animatingMessageIds.splice(0)) Hooks.callAll("diceSoNiceRollComplete", id);
};

Hooks.once("ready", () => {
  game.dice3d = {
    waitFor3DAnimationByMessageID: (messageId) =>
      new Promise((resolve) => Hooks.on("diceSoNiceRollComplete", (id) => id === messageId && resolve(true))),
  };
  Hooks.on(
    "createChatMessage",
    (message) => void (message.rolls.length && animatingMessageIds.push(message.id)),
  );
});
