// Reads document values through data paths: the system adapter's defaults, overridden by the GM's setting.
import { MODULE_ID } from "../core/ids.mjs";
import { getSystemAdapter } from "./system-adapter.mjs";

/** The stats that the `opposed-2d6` rulebook reads. They are configurable in every system. */
export const OPPOSED_PATH_KEYS = /** @type {const} */ ([
  "defence",
  "endurance",
  "size_rating",
  "size_modifier",
]);

/** @returns {DataPaths} */
export const getDataPaths = () => ({
  ...getSystemAdapter().getDefaultDataPaths(),
  ...game.settings.get(MODULE_ID, "paths"),
});

/** @param {object} document @param {string | undefined} path @returns {unknown} */
export const readValue = (document, path) => (path ? foundry.utils.getProperty(document, path) : undefined);

/**
 * Read the integer at `path`. Accepts a numeric string, which is what a sheet without a data model stores.
 * @param {object} document @param {string | undefined} path
 */
export function readNumber(document, path) {
  const value = readValue(document, path);
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number)
    ? Math.clamp(Math.trunc(number), -1e6, 1e6)
    : undefined;
}

/**
 * Evaluate `path` on `actor`. Return the `value` for display, or the catalog key suffix of the `error`.
 * @param {keyof DataPaths} key @param {string} path @param {GameActor} actor
 * @returns {{ value?: string, error?: string }}
 */
export function validateDataPath(key, path, actor) {
  if (!path) return key === "hp" || key === "maxHp" ? { error: "Needed" } : {};
  if (!/^(system|flags)(\.[\w-]+)+$/.test(path)) return { error: "Malformed" };
  if (key === "damage" || key === "equipped") {
    /** @param {unknown} value */
    const isValid = (value) =>
      key === "equipped"
        ? typeof value === "boolean"
        : typeof value === "string" && value && Roll.validate(value);
    const item = actor.items.find((candidate) => Boolean(isValid(readValue(candidate, path))));
    return item ? { value: `${readValue(item, path)} (${item.name})` } : { error: "NoItem" };
  }
  const number = readNumber(actor, path);
  if (number === undefined) {
    if (readNumber(actor, `${path}.value`) !== undefined) return { error: "Deeper" };
    return { error: readValue(actor, path) === undefined ? "Missing" : "NotNumber" };
  }
  // A write to a derived value would be lost.
  if (key === "hp" && readNumber(actor._source, path) === undefined) return { error: "Derived" };
  return { value: String(number) };
}
