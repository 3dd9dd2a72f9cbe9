import { reportDeprecation } from "./version.mjs";

/** The Foundry 14 operator that deletes a key in an update. */
export class ForcedDeletion {}

/** Convert each `ForcedDeletion` in `changes` to `-=key`, the only form that the fake's merge supports. */
export function convertDeletionOperators(changes) {
  if (changes?.constructor !== Object) return changes;
  return Object.fromEntries(
    Object.entries(changes).map(([key, value]) => {
      if (/^[-=]=/.test(key)) reportDeprecation(`The key ${key}`);
      return value instanceof ForcedDeletion ? [`-=${key}`, null] : [key, convertDeletionOperators(value)];
    }),
  );
}
