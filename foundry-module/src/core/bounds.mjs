// Clamps values to the protocol's limits, so that one out-of-range actor cannot get a whole command rejected.

/** The maximum length, in characters, of a shot's free-text `words`. */
export const MAX_WORDS = 200;
export const MAX_MANEUVER_DC = 40;

/** Return `value` as a save DC for `Request.maneuver_dc`, or undefined if it is not a positive number. @param {unknown} value */
export const clampManeuverDc = (value) =>
  Math.clamp(Math.floor(Number(value) || 0), 0, MAX_MANEUVER_DC) || undefined;

/** @param {unknown} value */
export const clampNumber = (value) => Math.clamp(Number(value) || 0, -1e6, 1e6);
/** @param {unknown} value */
export const clampDistance = (value) => Math.max(0, clampNumber(value));
/** @param {unknown} value */
export const clampAmount = (value) => Math.floor(clampDistance(value));
/** @param {string | null | undefined} value */
export const truncateName = (value) => (value ?? "").slice(0, 200).toWellFormed();
