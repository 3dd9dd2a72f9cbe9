// The functions of `foundry.utils` that need no DOM.

export function getType(value) {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  if (!value.constructor || value.constructor === Object) return "Object";
  const typeNames = ["Array", "Set", "Map", "Promise", "Error", "HTMLElement"];
  return typeNames.find((name) => globalThis[name] && value instanceof globalThis[name]) ?? "Unknown";
}

const isPlainObject = (value) => getType(value) === "Object";
const mapValues = (object, fn) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, fn(v)]));

/** Copy plain objects, arrays and dates. Sets, Maps and class instances are shared with the original. */
export function deepClone(value) {
  if (Array.isArray(value)) return value.map(deepClone);
  if (value instanceof Date) return new Date(value);
  return isPlainObject(value) ? mapValues(value, deepClone) : value;
}

export const duplicate = (value) => JSON.parse(JSON.stringify(value));

export const isDeletionKey = (key) => key.startsWith("-=") || key.startsWith("==");

export function isEmpty(value) {
  if (value === undefined || value === null) return true;
  if (Array.isArray(value)) return !value.length;
  if (value instanceof Set || value instanceof Map) return !value.size;
  return isPlainObject(value) && !Object.keys(value).length;
}

function valuesEqual(a, b) {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((v, i) => valuesEqual(v, b[i]));
  return isPlainObject(a) && isPlainObject(b) ? objectsEqual(a, b) : a === b;
}

export function objectsEqual(a, b) {
  if (!isPlainObject(a) || !isPlainObject(b)) return a === b;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => key in b && valuesEqual(a[key], b[key]))
  );
}

export function getProperty(object, key) {
  if (!key || !object) return undefined;
  if (key in object) return object[key];
  return key
    .split(".")
    .reduce((current, part) => (current && typeof current === "object" ? current[part] : undefined), object);
}

export const hasProperty = (object, key) => getProperty(object, key) !== undefined;

export function setProperty(object, key, value) {
  const path = key.split(".");
  const lastKey = path.pop();
  let target = object;
  for (const part of path) {
    target[part] ??= {};
    target = target[part];
  }
  if (lastKey in target && target[lastKey] === value) return false;
  target[lastKey] = value;
  return true;
}

export function deleteProperty(object, key) {
  const path = key.split(".");
  const lastKey = path.pop();
  const target = path.length ? getProperty(object, path.join(".")) : object;
  return Boolean(target) && lastKey in target && delete target[lastKey];
}

/** Expand dotted keys at every depth, so a UUID used as a key becomes nested objects. */
export function expandObject(value) {
  if (Array.isArray(value)) return value.map(expandObject);
  if (!isPlainObject(value)) return value;
  const expanded = {};
  for (const [key, inner] of Object.entries(value)) setProperty(expanded, key, expandObject(inner));
  return expanded;
}

export function flattenObject(object) {
  return Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) =>
      isPlainObject(value) && !isEmpty(value)
        ? Object.entries(flattenObject(value)).map(([inner, leaf]) => [`${key}.${inner}`, leaf])
        : [[key, value]],
    ),
  );
}

export function applySpecialKeys(value) {
  if (Array.isArray(value)) return value.map(applySpecialKeys);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => !key.startsWith("-="))
      .map(([key, inner]) => [key.replace(/^==/, ""), applySpecialKeys(inner)]),
  );
}

export function mergeObject(original, other = {}, options = {}, _d = 0) {
  const { insertKeys = true, insertValues = true, overwrite = true, recursive = true } = options;
  const { inplace = true, performDeletions = false } = options;
  if (!(original instanceof Object) || !(other instanceof Object)) {
    throw new Error("One of original or other are not Objects!");
  }
  const hasDottedKeys = (object) => _d === 0 && Object.keys(object).some((key) => key.includes("."));
  const target = inplace ? original : deepClone(original);
  if (hasDottedKeys(target)) {
    const expanded = expandObject(target);
    for (const key of Object.keys(target)) delete target[key];
    Object.assign(target, expanded);
  }
  const nestedOptions = { ...options, inplace: true, insertKeys: insertValues };
  const copyValue = (value) =>
    isPlainObject(value) ? mergeObject({}, value, { performDeletions }, _d + 1) : value;
  for (const [key, value] of Object.entries(hasDottedKeys(other) ? expandObject(other) : other)) {
    if (performDeletions && key.startsWith("-=")) {
      if (value !== null) throw new Error(`The deletion key ${key} must have the value null`);
      delete target[key.slice(2)];
    } else if (performDeletions && key.startsWith("==")) target[key.slice(2)] = applySpecialKeys(value);
    else if (!Object.hasOwn(target, key)) {
      if (insertKeys) target[key] = copyValue(value);
    } else if (recursive && isPlainObject(value) && isPlainObject(target[key]))
      mergeObject(target[key], value, nestedOptions, _d + 1);
    else if (overwrite) target[key] = performDeletions ? applySpecialKeys(value) : value;
  }
  return target;
}

export function diffObject(original, other, { inner = false, deletionKeys = false } = {}) {
  const diff = {};
  for (const [key, value] of Object.entries(other)) {
    if (deletionKeys && isDeletionKey(key)) {
      if (key.startsWith("==") || key.slice(2) in original) diff[key] = value;
    } else if (isPlainObject(value) && isPlainObject(original[key])) {
      const nested = diffObject(original[key], value, { inner, deletionKeys });
      if (!isEmpty(nested)) diff[key] = nested;
    } else if ((!inner || key in original) && !valuesEqual(original[key], value)) diff[key] = value;
  }
  return diff;
}

export function randomID(length = 16) {
  const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  return Array.from({ length }, () => alphabet[Math.floor(Math.random() * alphabet.length)]).join("");
}

export function isNewerVersion(v1, v0) {
  return String(v1).localeCompare(String(v0), "en", { numeric: true }) > 0;
}

export function escapeHTML(value) {
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };
  return String(value).replace(/[&<>"']/g, (character) => entities[character]);
}

export function debounce(callback, delay) {
  let timer;
  return function (...args) {
    clearTimeout(timer);
    timer = setTimeout(() => callback.apply(this, args), delay);
  };
}

export const getRoute = (path) => `/${path.replace(/^\/|\/$/g, "")}`;
