/** Localized text from the catalogs in `lang/`. The language is `?lang=`, or else the table's on a
 * viewer's page, or else the browser's. */

const LANGUAGES = ["en", "de"];

const queryLanguage = new URLSearchParams(location.search).get("lang") ?? "";

/** Return the first supported language among `tags`, or English. @param {string[]} tags */
const selectLanguage = (tags) =>
  tags.map((tag) => tag.split("-")[0]).find((code) => LANGUAGES.includes(code)) ?? "en";

/** Return `query` as a URL suffix, with this page's `lang` parameter added. @param {string} [query] */
export function buildLocalizedQuery(query) {
  const parameters = new URLSearchParams(query);
  if (queryLanguage) parameters.set("lang", queryLanguage);
  return String(parameters) && `?${parameters}`;
}

/** @param {string} code @returns {Promise<Record<string, any>>} */
const loadCatalog = async (code) => (await fetch(new URL(`../lang/${code}.json`, import.meta.url))).json();

/** Merge two catalogs. `base` supplies the keys that `override` lacks.
 * @param {any} base @param {any} override @returns {any} */
function deepMerge(base, override) {
  if (typeof base !== "object") return override ?? base;
  const keys = Object.keys({ ...base, ...override });
  return Object.fromEntries(keys.map((key) => [key, deepMerge(base[key], override?.[key])]));
}

const catalogs = await Promise.all(LANGUAGES.map(loadCatalog));

/** @type {Record<string, any>} */
let catalog;

/** @param {string} language */
function setLanguage(language) {
  catalog = deepMerge(catalogs[0], catalogs[LANGUAGES.indexOf(language)]);
  document.documentElement.lang = language;
}

setLanguage(selectLanguage([queryLanguage, ...navigator.languages]));

/** Switch to the language of the table's log, unless `?lang=` sets one. @param {string} tableLanguage */
export function followTableLanguage(tableLanguage) {
  const language = selectLanguage([queryLanguage, tableLanguage]);
  if (language !== document.documentElement.lang) setLanguage(language);
}

/** @param {string} key */
const findEntry = (key) => key.split(".").reduce((entry, name) => entry?.[name], catalog);

/** Return the text for `key`, such as `fight.title`, with each `{name}` replaced from `values`.
 * @param {string} key @param {Record<string, string | number>} values @returns {string} */
export function t(key, values = {}) {
  const text = findEntry(key);
  if (typeof text !== "string") console.error(`lang/en.json has no key ${key}`);
  return String(text ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** Return the texts under `key` by id, such as the options of a select.
 * @param {string} key @returns {Record<string, string>} */
export const getTextGroup = (key) => findEntry(key);

/** Return the text for `id` under `key`. An id from a house rule has none, and is formatted as a label.
 * @param {string} key @param {string} id */
export function getLabel(key, id) {
  const texts = findEntry(key) ?? {};
  return Object.hasOwn(texts, id) ? texts[id] : capitalize(id.replace(/[-_]/g, " "));
}

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);
