// Fake of the API of Anonymous 1.6.2. An actor without a player owner is anonymous until `showName` is set.
Hooks.once("init", () => {
  game.modules.get("anonymous").api = {
    playersSeeName: (actor) => actor.hasPlayerOwner || Boolean(actor.flags.anonymous?.showName),
    getName: (actor) => `Unknown ${actor.type.capitalize()}`,
  };
});
