// The GM's keybindings for the server's one-button actions.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { getReplayNotes } from "../../shared/overrides.mjs";
import { getStatusHint, showRequestError } from "../bridge.mjs";
import { MODULE_ID } from "../core/ids.mjs";
import { showNotification } from "../foundry/dom.mjs";

/** @type {P.RunAction["action"][]} */
const ACTION_NAMES = ["blank", "unblank", "pause", "resume", "mark", "undo-last", "approve-next"];

/** Call during `init`. No key is bound by default, so that no stray key press undoes a shot.
 * @param {Bridge} bridge */
export function registerActionKeybindings(bridge) {
  for (const action of ACTION_NAMES) {
    game.keybindings.register(MODULE_ID, action, {
      name: `CALLEDSHOTS.Actions.${action}`,
      restricted: true,
      editable: [],
      onDown() {
        void runAction(bridge, action);
        return true;
      },
    });
  }
}

/** @param {Bridge} bridge @param {P.RunAction["action"]} action */
async function runAction(bridge, action) {
  // The client would queue the request, which could then undo a shot that is rolled during the outage.
  if (bridge.client.status !== "connected") return showNotification("warn", getStatusHint(bridge.status));
  const reply = await bridge.client.request({ type: "run-action", action }).catch(showRequestError);
  if (!reply?.action) return;
  showNotification(reply.action.needs_answer ? "warn" : "info", reply.action.message);
  const notes = getReplayNotes(reply);
  if (notes.length) showNotification("warn", notes, { permanent: true });
}
