// The members of `game` that real dnd5e needs, added just before its `init` hook.
import english from "/systems/dnd5e/lang/en.json" with { type: "json" };

const { Collection, expandObject, mergeObject } = foundry.utils;

Hooks.once("init", () => {
  const bindings = new Map();
  Object.assign(game, {
    packs: new Collection(),
    keyboard: { downKeys: new Set() },
    keybindings: {
      register: (_namespace, action, { editable = [] }) => bindings.set(action, editable),
      get: (_namespace, action) => bindings.get(action).map((binding) => ({ modifiers: [], ...binding })),
    },
  });

  // dnd5e refreshes the sidebar when an item in a container changes.
  ui.items = { render() {} };

  for (const pack of [game.world, ...game.modules]) pack.flags ??= {};
  // Skip dnd5e's menus: they extend stub classes, which the fake's `registerMenu` rejects.
  const { registerMenu } = game.settings;
  game.settings.registerMenu = (namespace, ...rest) =>
    namespace === "dnd5e" || registerMenu.call(game.settings, namespace, ...rest);
});

Hooks.once("i18nInit", () => mergeObject(game.i18n.translations, expandObject(english)));
