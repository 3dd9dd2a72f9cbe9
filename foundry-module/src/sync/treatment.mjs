// Relays players' first aid requests to the server.
/** @import { Bridge } from "../bridge.mjs" */
import { getActorByUuid, isActorOwner } from "../foundry/documents.mjs";
import { onSocketMessage, sendSocketMessage } from "../foundry/socket.mjs";
import { requestTreatment } from "../services/treatment.mjs";

/** @param {Bridge} bridge */
export function relayTreatmentRequests(bridge) {
  onSocketMessage("treat", (message, sender) => {
    const [helper, target] = [getActorByUuid(message.helper), getActorByUuid(message.target)];
    if (!helper || !target || !isActorOwner(sender, helper)) return;
    // Omit the server's error message, which may contain the actor's hidden name.
    const sendRejection = () => sendSocketMessage({ type: "untreated" }, [sender.id]);
    if (bridge.table.writer)
      requestTreatment(bridge, helper, target, String(message.effect)).catch(sendRejection);
    else if (bridge.status === "down") sendRejection();
  });
}
