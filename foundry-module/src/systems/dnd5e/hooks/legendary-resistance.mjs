// Keeps dnd5e's Legendary Resistance and the shot's save in agreement, whichever button the GM presses.
/** @import * as P from "../../../../types/protocol.js" */
/** @import { Bridge } from "../../../bridge.mjs" */
import { reportError } from "../../../bridge.mjs";
import { truncateName } from "../../../core/bounds.mjs";
import { derivePromptId, MODULE_ID } from "../../../core/ids.mjs";
import { createKeyedScheduler } from "../../../core/keyed-scheduler.mjs";
import { getMessageFlags, getRecentMessages } from "../../../foundry/documents.mjs";
import { getSpeakerActor, readD20 } from "../messages.mjs";

/**
 * @typedef {{ resistSave?: (message: ChatMessage) => Promise<void>, resources?: { legres?: { value: number } } }} NpcData
 * @typedef {{ incident: P.IncidentView, save: P.SaveResult }} IncidentSave
 */

const MAX_FETCHED_INCIDENTS = 100;

/** Return whether dnd5e has marked the save `message` as resisted, in 5.3's flags or in 6's data. @param {ChatMessage} message */
const isResisted = (message) =>
  ["flags.dnd5e.roll.forceSuccess", "system.resisted"].some((path) =>
    foundry.utils.getProperty(message, path),
  );

/** @param {ChatMessage} message */
const isUnsettledAnswer = (message) =>
  getMessageFlags(message)?.kind === "answer" && !getMessageFlags(message)?.sent;

/** @param {Bridge} bridge */
export function registerLegendaryResistanceHooks(bridge) {
  if (!game.user.isGM) return;
  const { client, table } = bridge;
  /** The saves of the incidents that this tab has received, by prompt id. @type {Map<string, IncidentSave>} */
  const savesByPrompt = new Map();
  const scheduleSettle = createKeyedScheduler(settleSave, reportError);

  /** @param {ChatMessage} message */
  function findSave(message) {
    const flags = getMessageFlags(message);
    return flags?.kind === "answer" ? savesByPrompt.get(flags.prompt) : undefined;
  }

  /** Amend the shot of a resisted save, or spend a use for a save that the GM passed. `sent` marks it as done. @param {string} messageId */
  async function settleSave(messageId) {
    const message = game.messages.get(messageId);
    if (!table.writer || !message || !isUnsettledAnswer(message)) return;
    const found = findSave(message);
    if (!found) return isResisted(message) && fetchCardIncidents();
    const { incident, save } = found;
    if (!["open", "held", "done"].includes(incident.status)) return;
    if (isResisted(message) && !save.passed) {
      const answers = { [save.key ?? ""]: { ...readD20(message), passed: true } };
      const { id, revision } = incident;
      const command = { id: `resist:${messageId}:${revision}`, incident: id, revision, answers };
      await client.request({ type: "amend", ...command, by: truncateName(game.user.name) });
    } else if (save.passed && (save.total ?? save.dc) < save.dc) {
      const npc = /** @type {NpcData | undefined} */ (getSpeakerActor(message)?.system);
      if (!isResisted(message) && npc?.resources?.legres?.value) await npc.resistSave?.(message);
    } else return;
    await message.update({ flags: { [MODULE_ID]: { sent: true } } });
  }

  /** Request the incidents of the recent cards that this tab has not received. */
  async function fetchCardIncidents() {
    const ids = getRecentMessages().flatMap((message) => {
      const flags = getMessageFlags(message);
      return flags?.kind === "card" && !table.incidents.has(flags.incident) ? flags.incident : [];
    });
    if (ids.length) await client.request({ type: "get-incidents", ids: ids.slice(-MAX_FETCHED_INCIDENTS) });
  }

  /** Render `message` again, unless it shows its save's current DC. @param {ChatMessage} message */
  function renderDc(message) {
    const shownDc = foundry.utils.getProperty(message.rolls[0] ?? {}, "options.target");
    const chatLog = /** @type {{ updateMessage(message: ChatMessage): unknown }} */ (
      /** @type {unknown} */ (ui.chat)
    );
    if (shownDc !== findSave(message)?.save.dc) chatLog.updateMessage(message);
  }

  table.subscribe(({ reset, incidents }) => {
    if (reset) savesByPrompt.clear();
    const promptIds = new Set();
    for (const incident of incidents) {
      for (const [id, known] of savesByPrompt)
        if (known.incident.id === incident.id) savesByPrompt.delete(id);
      for (const save of incident.outcome.saves?.filter(({ key }) => key) ?? []) {
        const promptId = derivePromptId(table.id, incident.id, save.key);
        savesByPrompt.set(promptId, { incident, save });
        promptIds.add(promptId);
      }
    }
    if (!reset && !promptIds.size) return;
    for (const message of getRecentMessages()) {
      const flags = getMessageFlags(message);
      const isUpdated = flags?.kind === "answer" && promptIds.has(flags.prompt);
      if (isUpdated) renderDc(message);
      if (isUpdated || (reset && isResisted(message))) scheduleSettle(message.id);
    }
  });

  Hooks.on("updateChatMessage", (message) => isResisted(message) && scheduleSettle(message.id ?? ""));

  // dnd5e offers its button by comparing the roll with its DC. Players can read a stored DC, so set it in memory.
  Hooks.on("renderChatMessageHTML", (message) => {
    const dc = findSave(message)?.save.dc;
    if (dc !== undefined) for (const { options } of message.rolls) Object.assign(options, { target: dc });
  });
}
