/** The file in which a creature's preparation is exported and imported. */

/** @import * as P from "../../types/protocol.js" */

const FORMAT = "called-shots-creature";
const VERSION = 1;
export const MAX_FILE_BYTES = 256_000;
/** Of compact JSON. It leaves room for a sheet within the protocol's 64 KiB limit. */
export const MAX_CORRECTION_BYTES = 48_000;

/** An error whose `message` is a key in the form's catalog group `errors`. */
export class CreatureError extends Error {
  /** @param {string} key @param {Record<string, string | number>} values */
  constructor(key, values = {}) {
    super(key);
    this.values = values;
  }
}

/** @param {string} name The actor's name. @param {P.Correction} correction */
export const serializeCreatureFile = (name, correction) =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, name, correction }, null, 2)}\n`;

/** Return the correction in `file`, or throw `CreatureError`. The server validates its fields.
 * @param {Blob} file @returns {Promise<P.Correction>} */
export async function parseCreatureFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new CreatureError("file-size", { limit: MAX_FILE_BYTES / 1000 });
  const data = parseJson(decodeText(new Uint8Array(await file.arrayBuffer())));
  if (data?.format !== FORMAT || !isObject(data.correction)) throw new CreatureError("format");
  if (data.version !== VERSION) throw new CreatureError("version");
  return data.correction;
}

/** Throw `CreatureError` if `correction` does not fit in one message. @param {P.Correction} correction */
export function validateCorrectionSize(correction) {
  if (new Blob([JSON.stringify(correction)]).size > MAX_CORRECTION_BYTES)
    throw new CreatureError("size", { limit: MAX_CORRECTION_BYTES / 1000 });
}

/** @param {unknown} value @returns {value is Record<string, any>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Decode UTF-8, or UTF-16 with a byte order mark. @param {Uint8Array} bytes */
function decodeText(bytes) {
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new CreatureError("encoding");
  }
}

/** @param {string} text */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    const hasCurlyDelimiter = /[{[,:]\s*[“”„]|[“”]\s*[:,}\]]/.test(text);
    throw new CreatureError(hasCurlyDelimiter ? "quotes" : "syntax", {
      reason: /** @type {Error} */ (error).message,
    });
  }
}
