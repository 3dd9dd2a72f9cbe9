import { Hooks } from "./hooks.mjs";
import { expandObject, getProperty, mergeObject } from "./utils.mjs";

async function loadTranslations(lang) {
  const translations = {};
  for (const { id, languages = [] } of game.modules) {
    for (const { path } of languages.filter((language) => language.lang === lang)) {
      mergeObject(translations, expandObject(await (await fetch(`/modules/${id}/${path}`)).json()));
    }
  }
  return translations;
}

/** Empty until `i18nInit`, which follows `init`. */
export class Localization {
  translations = {};
  _fallback = {};

  constructor(lang) {
    this.lang = lang;
  }

  async initialize() {
    this.translations = await loadTranslations(this.lang);
    if (this.lang !== "en") this._fallback = await loadTranslations("en");
    document.documentElement.lang = this.lang;
    Hooks.callAll("i18nInit");
  }

  #findTranslation(key, fallback = true) {
    const catalogs = fallback ? [this.translations, this._fallback] : [this.translations];
    return catalogs.map((catalog) => getProperty(catalog, key)).find((text) => typeof text === "string");
  }

  has(key, fallback = true) {
    return this.#findTranslation(key, fallback) !== undefined;
  }

  localize(key) {
    return this.#findTranslation(key) ?? key;
  }

  /** Interpolate `data` into the translation, with no escaping. A missing value becomes "undefined". */
  format(key, data = {}) {
    return this.localize(key).replace(/{([^}]+)}/g, (_, name) => data[name]);
  }

  getListFormatter({ style = "long", type = "conjunction" } = {}) {
    return new Intl.ListFormat(this.lang, { style, type });
  }
}
