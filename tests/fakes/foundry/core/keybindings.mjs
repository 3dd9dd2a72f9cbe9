/** Supports default bindings without modifiers. As in Foundry, none fires while a form field has focus. */
export class ClientKeybindings {
  actions = new Map();

  constructor() {
    addEventListener("keydown", (event) => {
      if (event.target.closest("input, select, textarea")) return;
      if (event.ctrlKey || event.altKey || event.shiftKey || event.metaKey) return;
      for (const { editable = [], onDown } of this.actions.values())
        if (editable.some(({ key }) => key === event.code) && onDown?.({ event })) return;
    });
  }

  register(namespace, action, data) {
    if (game.users) throw new Error("You cannot register a Keybinding after the init hook");
    this.actions.set(`${namespace}.${action}`, data);
  }
}
