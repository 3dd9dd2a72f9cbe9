/**
 * Synchronous events. If a listener throws, the error is logged and the others still run. None is awaited.
 */
export class Hooks {
  static #events = {};
  static #lastId = 0;

  static get events() {
    return Hooks.#events;
  }

  static on(hook, fn, { once = false } = {}) {
    const id = ++Hooks.#lastId;
    Hooks.#events[hook] = [...(Hooks.#events[hook] ?? []), { hook, id, fn, once }];
    return id;
  }

  static once(hook, fn) {
    return Hooks.on(hook, fn, { once: true });
  }

  static off(hook, fnOrId) {
    const entries = Hooks.#events[hook] ?? [];
    const entry = entries.find(({ id, fn }) => id === fnOrId || fn === fnOrId);
    Hooks.#events[hook] = entries.filter((other) => other !== entry);
  }

  static callAll(hook, ...args) {
    for (const entry of Hooks.#events[hook] ?? []) Hooks.#callListener(entry, args);
    return true;
  }

  static call(hook, ...args) {
    return (Hooks.#events[hook] ?? []).every((entry) => Hooks.#callListener(entry, args) !== false);
  }

  static #callListener({ hook, id, fn, once }, args) {
    if (once) Hooks.off(hook, id);
    try {
      return fn(...args);
    } catch (error) {
      const msg = `Error thrown in hooked function '${fn.name}' for hook '${hook}'`;
      if (hook === "error") console.error(msg, error);
      else Hooks.onError("Hooks.#call", error, { msg, hook, fn, log: "error" });
    }
  }

  static onError(location, error, { msg = "", notify = null, log = null, ...data } = {}) {
    if (!(error instanceof Error)) return;
    const reported = msg ? new Error(`${msg}. ${error.message}`, { cause: error }) : error;
    if (log) console[log](reported);
    if (notify) globalThis.ui?.notifications?.[notify](msg || error.message, { console: false });
    Hooks.callAll("error", location, reported, data);
  }
}
