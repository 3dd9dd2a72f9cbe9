// Identifies the self-test's temporary documents, which the campaign's table must never learn of.
import { TEST_DOCUMENT_ID } from "./ids.mjs";

const ID_PREFIX = TEST_DOCUMENT_ID.slice(0, -1);
export const TEST_ATTACKER_ID = `${ID_PREFIX}1`;
export const TEST_TARGET_ID = `${ID_PREFIX}2`;

const UUID_PATTERN = new RegExp(`^(Actor|Scene)\\.${ID_PREFIX}`);
/** The fields of requests that hold a UUID. Matching any string would let typed text suppress a request. */
const UUID_FIELDS = ["id", "creature"];

/** @param {string | null | undefined} uuid */
export const isTestUuid = (uuid) => UUID_PATTERN.test(uuid ?? "");

/** Return whether `value`, a request or a part of one, refers to a temporary document. @param {unknown} value @returns {boolean} */
export function mentionsTestDocument(value) {
  if (!value || typeof value !== "object") return false;
  return Object.entries(value).some(([key, child]) => {
    if (typeof child !== "string") return mentionsTestDocument(child);
    return key === "combat" ? child === TEST_DOCUMENT_ID : UUID_FIELDS.includes(key) && isTestUuid(child);
  });
}
