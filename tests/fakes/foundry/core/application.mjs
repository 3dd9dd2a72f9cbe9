import { FormDataExtended } from "./form-data.mjs";
import { Hooks } from "./hooks.mjs";
import { getType } from "./utils.mjs";

export const instances = new Map();

/** Merge `overrides` into a copy of `base`: objects recursively, and arrays by concatenation. */
function mergeOptions(base, overrides = {}) {
  const merged = { ...base };
  for (const [key, value] of Object.entries(overrides)) {
    if (getType(value) === "Object") merged[key] = mergeOptions(base[key] ?? {}, value);
    else merged[key] = Array.isArray(value) ? [...(base[key] ?? []), ...value] : value;
  }
  return merged;
}

export class ApplicationV2 extends EventTarget {
  static DEFAULT_OPTIONS = {
    id: "app-{id}",
    classes: [],
    tag: "div",
    window: { frame: true, positioned: true, title: "", contentTag: "section", contentClasses: [] },
    actions: {},
    form: { handler: undefined, submitOnChange: false, closeOnSubmit: false },
    position: { width: "auto" },
  };

  static #instanceCount = 0;
  #element = null;
  #content = null;
  #queue = Promise.resolve();

  constructor(options = {}) {
    super();
    this.options = Object.freeze(this._initializeApplicationOptions(options));
    this.position = { ...this.options.position };
  }

  static *inheritanceChain() {
    for (let cls = this; cls !== EventTarget; cls = Object.getPrototypeOf(cls)) yield cls;
  }

  _initializeApplicationOptions(options) {
    const chain = [...this.constructor.inheritanceChain()].filter((cls) =>
      Object.hasOwn(cls, "DEFAULT_OPTIONS"),
    );
    const layers = [...chain.reverse().map((cls) => cls.DEFAULT_OPTIONS), options];
    return layers.reduce(mergeOptions, { uniqueId: String(++ApplicationV2.#instanceCount) });
  }

  get id() {
    return this.options.id.replace("{id}", this.options.uniqueId);
  }

  get title() {
    return game.i18n.localize(this.options.window.title);
  }

  get element() {
    return this.#element;
  }

  get rendered() {
    return Boolean(this.#element);
  }

  get hasFrame() {
    return this.options.window.frame;
  }

  get form() {
    return [this.#element, this.#content].find((element) => element instanceof HTMLFormElement) ?? null;
  }

  /** Run `job` after all earlier renders and closes have finished. */
  #enqueue(job) {
    const completion = this.#queue.then(job);
    this.#queue = completion.catch(() => {});
    return completion;
  }

  #emitEvent(event, ...args) {
    this.dispatchEvent(new Event(event));
    for (const cls of this.constructor.inheritanceChain())
      Hooks.callAll(`${event}${cls.name}`, this, ...args);
  }

  /** Render the application. A closed application opens only with `options.force`. */
  render(options = {}) {
    return this.#enqueue(() =>
      this.#render(typeof options === "boolean" ? { force: options } : { ...options }),
    );
  }

  async #render(options) {
    options.isFirstRender = !this.rendered;
    if (options.isFirstRender && !options.force) return this;
    this._configureRenderOptions(options);
    const context = await this._prepareContext(options);
    const result = await this._renderHTML(context, options);
    if (options.isFirstRender) this.#buildFrame();
    this._replaceHTML(result, this.#content, options);
    if (options.isFirstRender) {
      instances.set(this.id, this);
      this._insertElement(this.#element);
      if (this.options.tag === "dialog") this.#element[this.options.modal ? "showModal" : "show"]();
      await this._onFirstRender(context, options);
      this.setPosition();
    }
    await this._onRender(context, options);
    this.#emitEvent("render", this.#element, context, options);
    return this;
  }

  #buildFrame() {
    const { tag, classes, window: frame, form } = this.options;
    const element = Object.assign(document.createElement(tag), { id: this.id });
    element.classList.add(...classes);
    this.#element = element;
    this.#content = element;
    if (this.hasFrame) {
      element.classList.add("application");
      element.innerHTML = `<header class="window-header"><h1 class="window-title"></h1>
        <button type="button" class="header-control" data-action="close" aria-label="Close Window">×</button></header>`;
      element.querySelector("h1").textContent = this.title;
      this.#content = element.appendChild(document.createElement(frame.contentTag));
      this.#content.classList.add("window-content", ...frame.contentClasses);
    }
    element.addEventListener("click", (event) => this.#onClick(event));
    this.form?.addEventListener("submit", (event) => this._onSubmitForm(form, event));
    this.form?.addEventListener("change", (event) => this._onChangeForm(form, event));
  }

  _insertElement(element) {
    const existing = document.getElementById(element.id);
    if (existing) existing.replaceWith(element);
    else document.body.append(element);
  }

  /** Centre the window unless it has a position, and clamp it to the viewport at its present size only. */
  setPosition(position = {}) {
    const { width, top, left } = Object.assign(this.position, position);
    if (!this.#element || !this.hasFrame) return this.position;
    const { style } = this.#element;
    if (typeof width === "number") style.width = `${width}px`;
    const bounds = this.#element.getBoundingClientRect();
    const clampOffset = (offset, freeSpace) => Math.clamp(offset ?? freeSpace / 2, 0, Math.max(0, freeSpace));
    this.position.top = clampOffset(top, innerHeight - bounds.height);
    this.position.left = clampOffset(left, innerWidth - bounds.width);
    Object.assign(style, { top: `${this.position.top}px`, left: `${this.position.left}px` });
    return this.position;
  }

  bringToFront() {}

  close(options = {}) {
    return this.#enqueue(async () => {
      if (!this.rendered) return this;
      await this._preClose(options);
      this.#element.remove();
      this.#element = null;
      instances.delete(this.id);
      this._onClose(options);
      this.#emitEvent("close");
      return this;
    });
  }

  #onClick(event) {
    const target = event.target.closest("[data-action]");
    if (!target) return;
    const action = this.options.actions[target.dataset.action];
    if (target.dataset.action === "close") this.close();
    else (action?.handler ?? action ?? this._onClickAction).call(this, event, target);
  }

  async _onSubmitForm({ handler, closeOnSubmit }, event) {
    event.preventDefault();
    try {
      await handler?.call(this, event, this.form, new FormDataExtended(this.form));
    } catch (error) {
      ui.notifications.error(error);
      return;
    }
    if (closeOnSubmit) await this.close({ submitted: true });
  }

  _onChangeForm(config, event) {
    if (config.submitOnChange) this._onSubmitForm(config, event);
  }

  async _prepareContext() {
    return {};
  }

  async _renderHTML() {
    throw new Error(`The ${this.constructor.name} Application class does not implement _renderHTML`);
  }

  _replaceHTML() {
    throw new Error(`The ${this.constructor.name} Application class does not implement _replaceHTML`);
  }

  _configureRenderOptions() {}
  _onClickAction() {}
  async _onFirstRender() {}
  async _onRender() {}
  async _preClose() {}
  _onClose() {}
}
