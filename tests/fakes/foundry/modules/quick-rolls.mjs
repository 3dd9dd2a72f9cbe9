// What the fakes of Ready Set Roll and RSReforged share. The author's tab rolls a usage card's attack and damage
// with no dialog and no message, and stores both in one update that passes the card's own `flags` object.
// `fakeFoundry.quickRolls.mode` stands for their settings: "manual" waits for a Damage button, and "vanilla"
// lets dnd5e roll, then moves each roll to the card and deletes its message.

fakeFoundry.quickRolls = { mode: "quick" };

export function registerQuickRolls({ scope, getRolls, storeRolls }) {
  const buildMessageConfig = () => ({ create: false, data: { flags: { [scope]: { quickRoll: true } } } });
  const rollDamage = (card, isCritical) =>
    card.getAssociatedActivity().rollDamage({ isCritical }, { configure: false }, buildMessageConfig());

  async function rollActivity(card) {
    const activity = card.getAssociatedActivity();
    const attackRolls = (await activity.rollAttack?.({}, { configure: false }, buildMessageConfig())) ?? [];
    const isManual = fakeFoundry.quickRolls.mode === "manual" && attackRolls.length;
    const damageRolls = isManual ? [] : await rollDamage(card, attackRolls[0]?.isCritical ?? false);
    card.flags[scope].processed = true;
    await storeRolls(card, [...attackRolls, ...(damageRolls ?? [])]);
  }

  function mergeIntoCard(message) {
    const card = message.getOriginatingMessage();
    if (card === message || !card.flags[scope]) return;
    storeRolls(card, [...getRolls(card), ...message.rolls]);
    message.delete();
  }

  /** Like the real buttons, this passes no message to `applyDamage`. */
  function applyDamage(card) {
    const damages = getRolls(card)
      .filter((roll) => roll instanceof CONFIG.Dice.DamageRoll)
      .map(({ total, options }) => ({
        value: total,
        type: options.type,
        properties: new Set(options.properties),
      }));
    for (const { actor } of game.user.targets) actor.applyDamage(damages, { multiplier: 1 });
  }

  async function rollManualDamage(card) {
    const rolls = getRolls(card);
    await storeRolls(card, [...rolls, ...(await rollDamage(card, rolls[0].isCritical))]);
  }

  Hooks.on("dnd5e.preUseActivity", (_activity, usage, _dialog, message) => {
    const isVanilla = fakeFoundry.quickRolls.mode === "vanilla";
    foundry.utils.setProperty(message.data, `flags.${scope}`, { quickRoll: true, processed: isVanilla });
    if (!isVanilla) usage.subsequentActions = false;
  });

  Hooks.on("dnd5e.preRollDamageV2", (config, _dialog, message) => {
    if (!message.data?.flags?.[scope]) return;
    for (const roll of config.rolls) roll.options = { isCritical: config.isCritical, ...roll.options };
  });

  Hooks.on("dnd5e.renderChatMessage", (message, element) => {
    const flags = message.flags[scope];
    if (message.isAuthor && flags?.processed === false) return void rollActivity(message);
    if (message.isAuthor && !flags && fakeFoundry.quickRolls.mode === "vanilla")
      return mergeIntoCard(message);
    if (!flags) return;
    for (const [action, handler] of [
      ["rsr-damage", rollManualDamage],
      ["rsr-apply-damage", applyDamage],
    ]) {
      const button = foundry.utils.parseHTML(
        `<button type="button" data-action="${action}">${action}</button>`,
      );
      button.addEventListener("click", () => handler(message));
      element.append(button);
    }
  });
}
