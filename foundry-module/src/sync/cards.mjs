// Creates and updates the chat card of each incident that has one. Players can read all that is stored here.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { reportError } from "../bridge.mjs";
import { MODULE_ID } from "../core/ids.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import { listDamageMessages } from "../core/table-store.mjs";
import { getGmUserIds, getMessageFlags } from "../foundry/documents.mjs";
import { t } from "../foundry/dom.mjs";
import { getCardId, renderPublicCard } from "../ui/card/public.mjs";

/** @param {Bridge} bridge */
export function syncCards(bridge) {
  const { table } = bridge;
  const scheduleSync = createKeyedScheduler(async (id) => {
    const incident = table.incidents.get(id);
    const _id = getCardId(table.id, id);
    if (!table.writer || !incident?.card) return;
    if (incident.carded && (game.messages.has(_id) || !isWaitingForGm(incident))) return;

    const data = {
      content: renderPublicCard(incident.private ? null : incident.public).outerHTML,
      whisper: incident.private ? getGmUserIds() : [],
      flags: { [MODULE_ID]: buildCardFlags(incident) },
    };
    const card = game.messages.get(_id);
    if (card) await card.update(data);
    else await ChatMessage.create({ _id, ...data, speaker: { alias: t("Title") } }, { keepId: true });

    if (incident.status !== "open") await bridge.cardConfirmations.confirmCard(incident);
  }, reportError);

  table.subscribe(({ incidents }) => {
    for (const { id } of incidents) scheduleSync(id);
  });

  // The card is the only place in Foundry where the GM can answer, so a deleted one is posted again.
  Hooks.on("deleteChatMessage", (message) => {
    const flags = getMessageFlags(message);
    if (flags?.kind === "card" && isWaitingForGm(table.incidents.get(flags.incident)))
      scheduleSync(flags.incident);
  });
}

/** @param {import("../../types/protocol.js").IncidentView | undefined} incident */
const isWaitingForGm = (incident) => incident?.status === "held" || incident?.prompt?.to === "gm";

/**
 * Build the flags by which a tab with no connection binds a damage roll, or refuses it in the tray. They follow
 * from the public view alone.
 * @param {P.IncidentView} incident @returns {MessageFlags}
 */
function buildCardFlags(incident) {
  const { status, result = null, damage } = incident.public;
  const hasDamage = typeof damage === "number";
  return {
    kind: "card",
    incident: incident.id,
    attack: incident.private ? null : (incident.message ?? null),
    result,
    awaitsDamage: !hasDamage && !["undone", "dropped", "missing"].includes(status),
    rolls: hasDamage && incident.applies_hp ? listDamageMessages(incident) : [],
  };
}
