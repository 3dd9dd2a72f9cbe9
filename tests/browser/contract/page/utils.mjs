// The functions of `foundry.utils` that only real dnd5e needs.
import { DataModel } from "./data-model.mjs";

export function isSubclass(cls, parent) {
  // In Foundry every document is a data model.
  if (parent === DataModel && cls.prototype instanceof foundry.abstract.Document) return true;
  return cls === parent || cls.prototype instanceof parent;
}

export function getDefiningClass(object, property) {
  let owner = object;
  while (owner && !Object.hasOwn(owner, property)) owner = Object.getPrototypeOf(owner);
  return typeof owner === "function" ? owner : owner?.constructor;
}

export function parseUuid(uuid) {
  if (!uuid) return null;
  const [type, id] = uuid.split(".").slice(-2);
  return { uuid, type, id };
}

/** Do nothing, because dnd5e triggers its own warnings whenever it copies roll data. */
export function logCompatibilityWarning() {}
