// In dnd5e 6.1, an attacker's effects can ignore or downgrade a target's defences. The server stores damage
// properties but no options, so each rule travels as a property, such as "ignore-resistance:fire".

const ALL_DAMAGE = "ALL";
const IGNORED_CATEGORIES = /** @type {const} */ (["immunity", "resistance", "vulnerability"]);

/**
 * Return the properties that encode the rules in `options` which apply to `damageType`.
 * @param {DamageRules | undefined} options @param {string} [damageType]
 */
export function encodeDamageRules(options, damageType = "") {
  /** @param {string} rule @param {Iterable<string> | boolean | undefined} types */
  const encodeRule = (rule, types) =>
    (types === true ? [ALL_DAMAGE] : [...(types || [])])
      .filter((type) => type === damageType || type === ALL_DAMAGE)
      .map((type) => `${rule}:${type}`);
  return [
    ...IGNORED_CATEGORIES.flatMap((category) =>
      encodeRule(`ignore-${category}`, options?.ignore?.[category]),
    ),
    ...encodeRule("downgrade", options?.downgrade),
  ];
}

/**
 * Return the `calculateDamage` options that the properties of `parts` encode.
 * @param {{ type?: string, properties?: string[] }[]} parts
 */
export function decodeDamageRules(parts) {
  const properties = parts.flatMap((part) => part.properties ?? []);
  /** @param {string} rule */
  const decodeRule = (rule) => {
    const types = properties.filter((id) => id.startsWith(`${rule}:`)).map((id) => id.slice(rule.length + 1));
    // `calculateDamage` matches "ALL" only against a defence to all damage, so add each type as well.
    return new Set(types.includes(ALL_DAMAGE) ? [...types, ...parts.map(({ type = "" }) => type)] : types);
  };
  return {
    ignore: Object.fromEntries(
      IGNORED_CATEGORIES.map((category) => [category, decodeRule(`ignore-${category}`)]),
    ),
    downgrade: decodeRule("downgrade"),
  };
}
