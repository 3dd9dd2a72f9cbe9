// The modules Anonymous and Hide NPC Names conceal a creature's name from players, but not from the GM tab
// that builds public text.

/**
 * Return the name that such a module shows players for `actor`, or undefined if none conceals it.
 * @param {GameActor} actor
 * @returns {string | undefined}
 */
export function getReplacementName(actor) {
  const anonymous = /** @type {{ api?: AnonymousApi } | undefined} */ (game.modules.get("anonymous"))?.api;
  if (anonymous && !anonymous.playersSeeName(actor)) return anonymous.getName(actor) ?? "";

  const hideNpcNames = /** @type {HideNpcNamesApi | undefined} */ (Reflect.get(game, "hnn"));
  if (!hideNpcNames) return undefined;
  // `getReplacementInfo` throws for a token whose base actor was deleted.
  if (actor.token && !actor.token.baseActor) return "";
  const { shouldReplace, replacementName = "" } = hideNpcNames.getReplacementInfo(actor);
  return shouldReplace ? replacementName : undefined;
}
