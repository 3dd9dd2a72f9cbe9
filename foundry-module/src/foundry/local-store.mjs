// Data that survives a reload of a GM's tab, and that players cannot read.
import { MODULE_ID } from "../core/ids.mjs";

/** @import { LocalStore } from "../core/clock-log.mjs" */

/** @template Value @param {"clock" | "rolls"} name @returns {LocalStore<Value>} */
export function createLocalStore(name) {
  // The world's suffix is generated at pairing, so it is read on each use.
  const getKey = () => `${MODULE_ID}.${name}.${game.world.id}.${game.settings.get(MODULE_ID, "world")}`;
  return {
    read() {
      try {
        return JSON.parse(globalThis.localStorage?.getItem(getKey()) ?? "null") ?? undefined;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        if (value === undefined) globalThis.localStorage?.removeItem(getKey());
        else globalThis.localStorage?.setItem(getKey(), JSON.stringify(value));
      } catch (error) {
        // Over the quota, the data still lasts until the next reload.
        console.warn("Called Shots |", error);
      }
    },
  };
}
