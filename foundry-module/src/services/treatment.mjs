// First aid. A GM's tab sends the command itself, and a player's tab relays it through the writer tab.
/** @import { Bridge } from "../bridge.mjs" */
import { showRequestError } from "../bridge.mjs";
import { getGmUserIds } from "../foundry/documents.mjs";
import { showNotification, t } from "../foundry/dom.mjs";
import { sendSocketMessage } from "../foundry/socket.mjs";

/** @param {Bridge} bridge @param {GameActor} helper @param {GameActor} target @param {string} effectId The id of the wound's effect. */
export async function startTreatment(bridge, helper, target, effectId) {
  if (game.user.isGM) await requestTreatment(bridge, helper, target, effectId).catch(showRequestError);
  else if (!game.users.activeGM) showNotification("warn", t("Wounds.Untreated"));
  else
    sendSocketMessage(
      { type: "treat", helper: helper.uuid, target: target.uuid, effect: effectId },
      getGmUserIds(),
    );
}

/** @param {Bridge} bridge @param {GameActor} helper @param {GameActor} target @param {string} effectId */
export function requestTreatment(bridge, helper, target, effectId) {
  const wound = bridge.table.creatures.get(target.uuid)?.wounds.find(({ effect }) => effect === effectId);
  const sheets = { target: bridge.buildSheet(target), helper: bridge.buildSheet(helper) };
  return bridge.client.request({ type: "treat", wound: wound?.id ?? effectId, ...sheets });
}
