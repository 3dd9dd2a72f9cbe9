import { cleanHTML, parseHTML } from "./html.mjs";

const LIFETIME_MS = 5000;

export class Notifications {
  #elements = new Map();
  #lastId = 0;

  notify(message, type = "info", { localize, format, permanent = false, console: log = true } = {}) {
    let text = message instanceof Error ? message.message : String(message);
    if (format) text = game.i18n.format(text, format);
    else if (localize) text = game.i18n.localize(text);
    const id = ++this.#lastId;
    const element = parseHTML(`<li class="notification ${type}"><p>${cleanHTML(text)}</p></li>`);
    const remove = () => this.remove(id);
    element.addEventListener("click", remove);
    document.querySelector("#notifications").append(element);
    this.#elements.set(id, element);
    if (!permanent) setTimeout(remove, LIFETIME_MS);
    if (log) console[{ error: "error", warning: "warn" }[type] ?? "info"](text);
    dispatchEvent(new CustomEvent("fake-foundry:notice", { detail: { type, message: element.textContent } }));
    return { id, type, message: text, permanent, element, remove };
  }

  info(message, options) {
    return this.notify(message, "info", options);
  }

  success(message, options) {
    return this.notify(message, "success", options);
  }

  warn(message, options) {
    return this.notify(message, "warning", options);
  }

  error(message, options) {
    return this.notify(message, "error", options);
  }

  has(notification) {
    return this.#elements.has(notification.id ?? notification);
  }

  remove(notification) {
    const id = notification.id ?? notification;
    this.#elements.get(id)?.remove();
    this.#elements.delete(id);
  }

  clear() {
    for (const id of this.#elements.keys()) this.remove(id);
  }
}
