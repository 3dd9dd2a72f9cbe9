// The tab that holds the writer lease forwards game events and writes the server's results to Foundry. Any GM
// tab can take over, because pending work is stored on the server or in Foundry, never only in a tab.
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { Outbox } from "../core/outbox.mjs";
import { trackDiceAnimations } from "../integrations/dice-so-nice.mjs";
import { offerDefeatedUpdate } from "../ui/defeated-offer.mjs";
import { syncCards } from "./cards.mjs";
import { forwardChatMessages } from "./chat.mjs";
import { forwardClock } from "./clock.mjs";
import { forwardCombatLog } from "./combat-log.mjs";
import { syncActors } from "./creatures.mjs";
import { forwardHealing } from "./healing.mjs";
import { forwardHpReports } from "./hp-reports.mjs";
import { forwardTokenReplacements } from "./identity.mjs";
import { syncAimMenu } from "./menu.mjs";
import { servePrompts } from "./prompts.mjs";
import { relayTreatmentRequests } from "./treatment.mjs";

/** @param {Bridge} bridge */
export function registerWriter(bridge) {
  const outbox = new Outbox(bridge.client, reportError);
  trackDiceAnimations();
  // On a new lease, listeners run in this order, so the server gets HP reports, sheets, the clock, and then shots.
  bridge.table.subscribe(({ reset }) => reset && outbox.clear());
  forwardHpReports(bridge);
  syncActors(bridge, offerDefeatedUpdate);
  forwardClock(bridge, outbox);
  forwardChatMessages(bridge, outbox);
  forwardHealing(bridge, outbox);
  forwardCombatLog(bridge, outbox);
  forwardTokenReplacements(bridge);
  syncCards(bridge);
  servePrompts(bridge);
  relayTreatmentRequests(bridge);
  syncAimMenu(bridge);
}
