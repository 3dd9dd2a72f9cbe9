/** Operations on a rulebook's data and on the schema that the server derives from the rule types. */

/**
 * @typedef {object} SchemaNode
 * @property {"struct" | "union" | "table" | "list" | "text" | "number" | "boolean"} type
 * @property {string} [name] A struct's class name, which selects labels that are specific to it.
 * @property {Record<string, SchemaNode>} [fields] A struct's fields.
 * @property {string} [tag] The key whose value selects one of a union's `variants`.
 * @property {Record<string, SchemaNode>} [variants]
 * @property {SchemaNode} [item] The type of the entries of a table or list.
 * @property {Record<string, string>} [choices] Labels by valid value, or by valid key for a table.
 * @property {string} [references] The top-level table whose keys are valid values.
 * @property {Record<string, string>} [suggestions] Labels by common value. Other values are valid too.
 * @property {string} [label] Set for an option, like `hint`. Other fields are labelled in `lang/`.
 * @property {string} [hint]
 * @property {unknown} [default]
 * @property {unknown} [initial] The value of a required field in a new entry, if zero would be useless.
 * @property {boolean} [isRequired]
 * @property {boolean} [isInteger]
 * @property {boolean} [isMenuText] Whether the server generates the text if it is absent.
 */

/** @typedef {(string | number)[]} Path */

const MAX_KEY_LENGTH = 50;

/** @param {any} data @param {Path} path @returns {any} */
export const getValue = (data, path) =>
  path.reduce((value, key) => (value && Object.hasOwn(value, key) ? value[key] : undefined), data);

/** Set the value at `path`, or delete it if `value` is undefined. Missing tables on the way are created.
 * @param {any} data @param {Path} path @param {unknown} value */
export function setValue(data, [key, ...rest], value) {
  if (rest.length) {
    data[key] = getValue(data, [key]) ?? {};
    setValue(data[key], rest, value);
  } else if (value !== undefined) data[key] = value;
  else if (Array.isArray(data)) data.splice(Number(key), 1);
  else delete data[key];
}

/** Return the struct node that `value` selects if `node` is a union, and otherwise `node`.
 * @param {SchemaNode} node @param {any} value @returns {SchemaNode} */
export const resolveVariant = (node, value) => node.variants?.[value?.[node.tag ?? ""]] ?? node;

/** Return the type of the child `key` of `value`. @param {SchemaNode} node @param {any} value
 * @param {string | number} key @returns {SchemaNode | undefined} */
const getChildNode = (node, value, key) => node.item ?? getValue(resolveVariant(node, value).fields, [key]);

/** Return whether two values of type `node` mean the same. An absent field means its default.
 * @param {SchemaNode | undefined} node @param {any} first @param {any} second @returns {boolean} */
export function isEquivalent(node, first, second) {
  const defaultValue = node?.default ?? (node?.type === "table" ? {} : undefined);
  const [a, b] = [first ?? defaultValue, second ?? defaultValue];
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys({ ...a, ...b }).every((key) =>
    isEquivalent(node && getChildNode(node, a, key), getValue(a, [key]), getValue(b, [key])),
  );
}

/** Return a value of type `node` that has only its required fields. @param {SchemaNode} node @returns {any} */
export function createValue(node) {
  if (node.variants) return createVariant(node, Object.keys(node.variants)[0]);
  if (node.initial !== undefined) return structuredClone(node.initial);
  if (node.fields) {
    const requiredFields = Object.entries(node.fields).filter(([, field]) => field.isRequired);
    return Object.fromEntries(requiredFields.map(([key, field]) => [key, createValue(field)]));
  }
  if (node.type === "text") return Object.keys(node.choices ?? node.suggestions ?? {})[0] ?? "";
  return { table: {}, list: [], number: 0 }[/** @type {string} */ (node.type)] ?? false;
}

/** @param {SchemaNode} union @param {string} tag */
export const createVariant = (union, tag) => ({
  [union.tag ?? ""]: tag,
  ...createValue(getValue(union.variants, [tag])),
});

/** Return a key for the display name `name` that `table` does not have. @param {string} name @param {object} table */
export function createKey(name, table) {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["new"];
  const stem = [...words.join("-")].slice(0, MAX_KEY_LENGTH).join("");
  let key = stem;
  for (let number = 2; Object.hasOwn(table, key); number++) key = `${stem}-${number}`;
  return key;
}

/** Return the path of the control for the server's key path `field`, such as `wounds.cut.effects[1].dice`.
 * If there is none, return the path of its closest ancestor.
 * @param {SchemaNode} schema @param {any} data @param {string} field @returns {Path} */
export function findControlPath(schema, data, field) {
  const path = [];
  let [node, value] = [schema, data];
  for (const [, index, name] of field.matchAll(/\[(\d+)\]|([^.[]+)/g)) {
    const key = index ? Number(index) - 1 : name;
    const childNode = getChildNode(node, value, key);
    const childValue = getValue(value, [key]);
    if (!childNode || (node.item && childValue === undefined) || isScalarList(node)) break;
    path.push(key);
    [node, value] = [childNode, childValue];
  }
  return path;
}

/** @param {SchemaNode} node */
export const isScalarList = (node) =>
  node.type === "list" && ["text", "number"].includes(node.item?.type ?? "");

/** @param {Path} path @param {Path} prefix */
export const startsWith = (path, prefix) => prefix.every((key, i) => path[i] === key);
