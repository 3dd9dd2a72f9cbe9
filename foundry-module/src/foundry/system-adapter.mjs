// Holds the active game system's adapter, so that other layers use the system without importing it.

/** @type {SystemAdapter | undefined} */
let activeAdapter;

/** Select `adapter`. Called once, in the `init` hook. @param {SystemAdapter} adapter */
export function setSystemAdapter(adapter) {
  activeAdapter = adapter;
}

export function getSystemAdapter() {
  if (!activeAdapter) throw new Error("getSystemAdapter() was called before setSystemAdapter().");
  return activeAdapter;
}
