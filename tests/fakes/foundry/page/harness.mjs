// The in-page test API. It does not exist in Foundry, so module code must not use it.
import { connection } from "../core/connection.mjs";

globalThis.fakeFoundry = {
  /** The queue of scripted faces for this page's next dice. */
  faces: [],
  /** Every notification shown, including those that have since been removed. */
  notifications: [],
  /** The calls of the hooks passed to `recordHooks`. */
  hookCalls: [],

  recordHooks(hooks) {
    for (const hook of hooks) Hooks.on(hook, (...args) => void this.hookCalls.push({ hook, args }));
  },
};

// Frames are ordered, so the reply follows every frame that this page sent while it processed earlier ones.
connection.on("flush", async () => {
  await ui.chat.idle;
  await new Promise((resolve) => setTimeout(resolve));
  connection.send("flushed");
});

// An unscripted die returns half its face count, so that tests are deterministic.
foundry.dice.terms.DiceTerm.prototype.randomFace = function () {
  const face = fakeFoundry.faces.shift() ?? Math.ceil(this.faces / 2);
  if (face < 1 || face > this.faces)
    throw new Error(`A d${this.faces} cannot show the scripted face ${face}`);
  return face;
};

addEventListener("fake-foundry:notice", ({ detail }) => fakeFoundry.notifications.push(detail));

// Report hook errors as page errors, which fail the test. Foundry only logs them.
Hooks.on("error", (_location, error) => {
  if (error.cause?.stack) error.stack += `\nCaused by ${error.cause.stack}`;
  reportError(error);
});
