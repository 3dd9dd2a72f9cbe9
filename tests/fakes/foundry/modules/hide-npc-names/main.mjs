// Fake of the API of Hide NPC Names 1.2.4, set to hide every disposition. The override is on the base actor,
// and `displayName` is the true name for a GM.
function getReplacementInfo(actor) {
  const { flags } = actor.isToken ? actor.token.baseActor : actor;
  const trueName = actor.token?.name ?? actor.name;
  const shouldReplace = !actor.hasPlayerOwner && (flags["hide-npc-names"]?.nameHiddenOverride ?? true);
  const replacementName = `Unknown Creature${actor.token?.name.match(/ \(\d+\)$/)?.[0] ?? ""}`;
  const displayName = shouldReplace && !actor.isOwner ? replacementName : trueName;
  return { shouldReplace, replacementName, displayName };
}

Hooks.once("init", () => {
  game.hnn = { getReplacementInfo };
});
