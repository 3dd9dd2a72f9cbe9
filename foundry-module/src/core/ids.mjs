import { ID_ALPHABET, ID_LENGTH } from "../../shared/ids.mjs";

export const MODULE_ID = "called-shots-bridge";

/** The id of the self-test's actor, and of its embedded documents. */
export const TEST_DOCUMENT_ID = "calledShotsTrial";

/**
 * Hash `parts` into a document id that is the same in every tab (128-bit FNV-1a).
 * `crypto.subtle` is not used, because pages served over plain HTTP lack it.
 * @param {unknown[]} parts
 */
export function deriveId(...parts) {
  let hash = 0x6c62272e07bb014262b821756295c58dn;
  for (const byte of new TextEncoder().encode(JSON.stringify(parts))) {
    hash = BigInt.asUintN(128, (hash ^ BigInt(byte)) * 0x1000000000000000000013bn);
  }
  const base = BigInt(ID_ALPHABET.length);
  const digits = Array.from({ length: ID_LENGTH }, (_, index) => (hash / base ** BigInt(index)) % base);
  return digits.map((digit) => ID_ALPHABET[Number(digit)]).join("");
}

/** @param {string} tableId @param {import("../../types/protocol.js").IncidentView} incident */
export const getPromptId = (tableId, incident) => derivePromptId(tableId, incident.id, incident.prompt?.key);

/** @param {string} tableId @param {string} incidentId @param {string | undefined} key The question's key. */
export const derivePromptId = (tableId, incidentId, key) => deriveId("prompt", tableId, incidentId, key);
