// Adds the GM section to each rendered card. Its data comes from the socket and is never stored in Foundry.
/** @import { Bridge } from "../../bridge.mjs" */

import { reportError } from "../../bridge.mjs";
import { createKeyedScheduler } from "../../core/keyed-scheduler.mjs";
import { getMessageFlags } from "../../foundry/documents.mjs";
import { h } from "../../foundry/dom.mjs";
import { onNewMessage } from "../../foundry/embedded-rolls.mjs";
import { getSystemAdapter } from "../../foundry/system-adapter.mjs";
import { renderGmSection } from "./gm-section.mjs";
import { getCardId } from "./public.mjs";

const IDS_PER_QUERY = 100;
const RECENT_CARD_COUNT = 20;

const listSlots = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".cs-slot"))];

/** @param {Bridge} bridge */
export function registerGmSectionHook(bridge) {
  const { client, table } = bridge;
  /** Whether each incident that has a card but is not in the store has been requested.
   * @type {Map<string, boolean>} */
  const requestStates = new Map();
  /** The incidents whose steps the GM has expanded. @type {Set<string>} */
  const expandedIds = new Set();

  const fetchMissingIncidents = createKeyedScheduler(async () => {
    const ids = [...requestStates].flatMap(([id, isRequested]) => (isRequested ? [] : id));
    for (const id of ids) requestStates.set(id, true);
    while (ids.length) await client.request({ type: "get-incidents", ids: ids.splice(0, IDS_PER_QUERY) });
  }, reportError);

  /** @param {HTMLElement} slot */
  function updateSlot(slot) {
    const { incident: id = "", message } = slot.dataset;
    // Leave a card from a previously paired table as it was stored.
    if (message !== getCardId(table.id, id)) return;
    const incident = table.incidents.get(id);
    if (!incident) {
      if (!client.session || requestStates.has(id)) return;
      requestStates.set(id, false);
      return void fetchMissingIncidents("all");
    }
    const section = renderGmSection(bridge, incident, expandedIds);
    // Keep an unchanged section, to preserve unsaved input.
    const renderKey = `${incident.revision}:${table.creatures.get(incident.target)?.hp}:${section.textContent}`;
    if (slot.dataset.drawn !== renderKey) slot.replaceChildren(section);
    slot.dataset.drawn = renderKey;
  }

  Hooks.on("renderChatMessageHTML", (message, element) => {
    const flags = getMessageFlags(message);
    if (flags?.kind !== "card" || !message.author?.isGM) return;
    const slot = h("div", { class: "cs-slot", "data-incident": flags.incident, "data-message": message.id });
    element.querySelector(".cs-card")?.append(slot);
    updateSlot(slot);
  });

  // A shot's card offers to attach its attacker's later damage rolls.
  /** @param {ChatMessage} message */
  function updateAttackerSlots(message) {
    const attacker =
      client.session && message.rolls.length > 0 && getSystemAdapter().getSpeakerActor(message);
    for (const slot of attacker ? listSlots().slice(-RECENT_CARD_COUNT) : []) {
      if (attacker && table.incidents.get(slot.dataset.incident ?? "")?.attacker === attacker.uuid)
        updateSlot(slot);
    }
  }
  onNewMessage(updateAttackerSlots);
  Hooks.on("updateChatMessage", updateAttackerSlots);
  Hooks.on("deleteChatMessage", updateAttackerSlots);

  table.subscribe(({ reset, incidents, creatures }) => {
    if (reset) requestStates.clear();
    const changedIds = new Set([...incidents, ...creatures].map(({ id }) => id));
    for (const slot of listSlots()) {
      const id = slot.dataset.incident ?? "";
      if (reset || changedIds.has(id) || changedIds.has(table.incidents.get(id)?.target ?? ""))
        updateSlot(slot);
    }
  });
}
