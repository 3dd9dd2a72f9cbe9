/** Random ids and slugs. */

export const ID_ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
export const ID_LENGTH = 16;

/**
 * Generate a random id that Foundry also accepts for a document.
 * `crypto.randomUUID` is not used, because pages served over plain HTTP lack it.
 */
export function generateId() {
  const bytes = crypto.getRandomValues(new Uint8Array(ID_LENGTH));
  return Array.from(bytes, (byte) => ID_ALPHABET[byte % ID_ALPHABET.length]).join("");
}

/** Convert `name`, in any script, to a lowercase hyphenated id. @param {string} name */
export const createSlug = (name) => (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [name]).join("-");
