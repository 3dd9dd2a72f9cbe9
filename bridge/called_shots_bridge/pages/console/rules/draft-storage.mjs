/** Keeps unsaved drafts in localStorage, so that they survive a reload. */

/**
 * @typedef {object} Draft The server's `Draft`.
 * @property {string} extends
 * @property {Record<string, any>} base
 * @property {Record<string, any>} data
 * @property {string | null} file
 * @property {string} source
 */

/** @typedef {{ draft: Draft, savedData: Record<string, any> }} StoredDraft */

// The key includes the path, because servers behind one proxy share an origin and its localStorage.
const KEY_PREFIX = `called-shots-draft ${location.pathname} `;

export const listDraftKeys = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(KEY_PREFIX))
    .map((key) => key.slice(KEY_PREFIX.length))
    .sort();

/** @param {string} key @returns {StoredDraft | null} */
export const loadDraft = (key) => JSON.parse(localStorage.getItem(KEY_PREFIX + key) ?? "null");

/** @param {string} key @param {StoredDraft} storedDraft */
export const storeDraft = (key, storedDraft) =>
  localStorage.setItem(KEY_PREFIX + key, JSON.stringify(storedDraft));

/** @param {string} key */
export const deleteDraft = (key) => localStorage.removeItem(KEY_PREFIX + key);
