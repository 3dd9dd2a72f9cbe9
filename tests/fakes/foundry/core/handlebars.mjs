import { parseHTML } from "./html.mjs";

let engine;

/** Load Handlebars and register Foundry's helpers. Called on first use, because most pages never need it. */
async function loadEngine() {
  await new Promise((onload, onerror) => {
    document.head.append(
      Object.assign(document.createElement("script"), { src: "/handlebars.js", onload, onerror }),
    );
  });
  Handlebars.registerHelper({
    localize: (key, { hash }) =>
      Object.keys(hash).length ? game.i18n.format(key, hash) : game.i18n.localize(key),
    checked: (value) => (value ? "checked" : ""),
    disabled: (value) => (value ? "disabled" : ""),
    concat: (...args) => args.slice(0, -1).join(""),
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    not: (value) => !value,
    and: (...args) => args.slice(0, -1).every(Boolean),
    or: (...args) => args.slice(0, -1).some(Boolean),
  });
  return Handlebars;
}

export async function renderTemplate(path, data) {
  engine ??= loadEngine();
  const response = await fetch(path);
  if (!response.ok) throw new Error(`No template at ${path}`);
  const runtimeOptions = { allowProtoMethodsByDefault: true, allowProtoPropertiesByDefault: true };
  return (await engine).compile(await response.text())(data, runtimeOptions);
}

/** A render replaces the parts in `options.parts`, and keeps the elements of all other parts. */
export const HandlebarsApplicationMixin = (Base) =>
  class HandlebarsApplication extends Base {
    static PARTS = {};

    _configureRenderOptions(options) {
      options.parts ??= Object.keys(this.constructor.PARTS);
    }

    async _preparePartContext(_partId, context) {
      return context;
    }

    _renderPart(partId, context) {
      return renderTemplate(this.constructor.PARTS[partId].template, context);
    }

    async _renderHTML(context, options) {
      const parts = {};
      for (const id of options.parts) {
        const element = parseHTML(
          await this._renderPart(id, await this._preparePartContext(id, context, options)),
        );
        if (!(element instanceof HTMLElement))
          throw new Error(`Template part "${id}" must render a single HTML element`);
        element.dataset.applicationPart = id;
        parts[id] = element;
      }
      return parts;
    }

    _replaceHTML(parts, content) {
      for (const [id, element] of Object.entries(parts)) {
        const existing = content.querySelector(`[data-application-part="${id}"]`);
        if (existing) existing.replaceWith(element);
        else content.append(element);
      }
    }
  };
