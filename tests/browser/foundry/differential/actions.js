// Performs one user action in the page, so that a step costs one round trip. Playwright evaluates this function.
async ({ action, tokenIds, messageIds }) => {
  const getMessageElement = (stepIndex) =>
    document.querySelector(`#chat [data-message-id="${messageIds[stepIndex]}"]`);
  const waitForHook = (hook) =>
    new Promise((resolve) => Hooks.once(hook, (...parameters) => resolve(parameters)));
  const waitForTask = () => new Promise((resolve) => setTimeout(resolve));

  function useItem() {
    const { actor } = canvas.tokens.get(tokenIds[action.attacker ?? (game.user.isGM ? "Captain" : "Hero")]);
    const item = actor.items.find(({ name }) => name === action.item);
    return item.use();
  }

  function changeInput(dialog, name, properties) {
    const input = dialog.querySelector(`[name="${name}"]`);
    if (!input) throw new Error(`The roll dialog has no input "${name}"`);
    Object.assign(input, properties(input)).dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** Call `openDialog`, pass the dialog to `configure`, press its default button and describe the message. */
  async function roll(completionHook, openDialog, configure) {
    canvas.tokens.setTargets([tokenIds[action.target]]);
    const rendered = waitForHook("renderRollConfigurationDialog");
    await openDialog();
    const [, dialog] = await rendered;
    await waitForTask();
    configure(dialog);
    if (action.isBlind)
      changeInput(dialog, "rollMode", () => ({ value: CONFIG.ChatMessage.modes ? "blind" : "blindroll" }));
    await waitForTask();
    fakeFoundry.faces = [...action.faces];
    const completed = waitForHook(completionHook);
    dialog.querySelector(".dialog-buttons [autofocus]").click();
    await completed;
    fakeFoundry.faces = [];
    const message = game.messages.contents.findLast(
      ({ isAuthor, isRoll, flags }) => isAuthor && isRoll && flags["called-shots-bridge"]?.kind !== "answer",
    );
    return {
      messageId: message.id,
      cardId: message.getOriginatingMessage().id,
      parts: message.rolls.map(({ total, options }) => [options.type ?? "", total]),
    };
  }

  const clickCardButton = (name) =>
    getMessageElement(`card-${action.card}`).querySelector(`[data-action="${name}"]`).click();

  const handlers = {
    attack: () =>
      roll(
        "dnd5e.postRollAttack",
        messageIds[`card-${action.card}`] ? () => clickCardButton("rollAttack") : useItem,
        (dialog) => action.part && changeInput(dialog, "calledShot", () => ({ value: action.part })),
      ),
    damage: () =>
      roll(
        "dnd5e.rollDamageV2",
        () => clickCardButton("rollDamage"),
        (dialog) =>
          action.selection !== null &&
          changeInput(dialog, "calledShotAttack", () => ({ value: messageIds[action.selection] })),
      ),
    extra: () =>
      roll(
        "dnd5e.rollDamageV2",
        useItem,
        (dialog) =>
          action.togglesJoin &&
          changeInput(dialog, "calledShotJoin", ({ checked }) => ({ checked: !checked })),
      ),
    tray: () => getMessageElement(action.roll).querySelector(".apply-damage").click(),
    async contextMenu() {
      canvas.tokens.get(tokenIds[action.token]).control();
      await game.messages.get(messageIds[action.roll]).applyChatCardDamage(null, action.multiplier);
    },
  };
  await ui.chat.idle;
  return (await handlers[action.type]()) ?? null;
};
