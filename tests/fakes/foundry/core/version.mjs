// The Foundry and dnd5e versions to imitate. They come from the page URL, since class definitions need them.
const query = new URLSearchParams(globalThis.location?.search);

export const IS_FOUNDRY_14 = Number(query.get("foundry")) >= 14;
export const IS_DND5E_6 = Number.parseInt(query.get("system"), 10) >= 6;

/** Report the use of `apiName` as a page error, which fails the test. Foundry 14 only logs a warning. */
export function reportDeprecation(apiName) {
  if (IS_FOUNDRY_14) reportError(new Error(`${apiName} is deprecated since Foundry 14`));
}
