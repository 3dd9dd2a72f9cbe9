// The extra damage rolls of a shot in the GM section of its card, and the rolls that the GM can attach.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Bridge } from "../../bridge.mjs" */
import { getAvailableOverrides } from "../../../shared/overrides.mjs";
import { EXTRA_DAMAGE_WINDOW_MS } from "../../core/damage-binding.mjs";
import { listDamageMessages } from "../../core/table-store.mjs";
import { getMessageById, getMessageFlags, getRecentMessages } from "../../foundry/documents.mjs";
import { createButton, h, t } from "../../foundry/dom.mjs";
import { getSystemAdapter } from "../../foundry/system-adapter.mjs";
import { sendOverride } from "./send-override.mjs";

const MAX_OFFERED_ROLLS = 4;

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {() => string} getReason */
export function renderExtraRolls(bridge, incident, getReason) {
  const canAmend = getAvailableOverrides(incident).amend;
  /**
   * @param {"Attach" | "Detach"} action @param {string} text
   * @param {Pick<P.Amend, "attach" | "detach">} changes
   */
  function renderRow(action, text, changes) {
    const amend = () => sendOverride(bridge, { type: "amend", reason: getReason(), ...changes }, incident);
    const button = canAmend && createButton(t(`Binding.${action}`), amend);
    return h("div", { class: "cs-extra-roll" }, h("span", {}, text), button);
  }
  const attached = (incident.extra_rolls ?? []).map(({ message, label, amount }) =>
    renderRow("Detach", t("Binding.Attached", { label: label || t("Card.Damage"), amount }), {
      detach: message,
    }),
  );
  const offered = (canAmend && incident.outcome.hit ? listAttachableRolls(bridge, incident) : []).map(
    (roll) => {
      const amount = roll.blow.parts.reduce((sum, part) => sum + part.amount, 0);
      const text = t("Binding.Separate", { label: roll.label || t("Card.Damage"), amount });
      return renderRow("Attach", text, { attach: roll });
    },
  );
  return [...attached, ...offered, renderTrayNote(incident)];
}

/**
 * Return the attacker's damage rolls that follow the attack and belong to no other attack.
 * @param {Bridge} bridge @param {P.IncidentView} incident @returns {P.ExtraDamage[]}
 */
function listAttachableRolls({ table }, incident) {
  const adapter = getSystemAdapter();
  const reader = adapter.messageReader;
  const messages = getRecentMessages();
  const attackIndex = messages.findIndex(({ id }) => id === incident.message);
  if (!reader || attackIndex < 0) return [];
  const deadline = (messages[attackIndex].timestamp ?? 0) + EXTRA_DAMAGE_WINDOW_MS;
  return messages
    .slice(attackIndex + 1)
    .filter((message) => {
      if ((message.timestamp ?? 0) > deadline || !reader.isDamageRollFor(message, incident.target))
        return false;
      const flags = getMessageFlags(message);
      // A joined roll is free only after the server has received it and no shot lists it.
      const isBound = flags?.kind === "damage" && flags.attack && (!flags.extra || !flags.sent);
      const isUsed = isBound || table.findIncidentByDamageMessage(message.id);
      return !isUsed && adapter.getSpeakerActor(message)?.uuid === incident.attacker;
    })
    .map((message) => ({
      message: message.id,
      blow: reader.readDamageRoll(message),
      label: reader.readSourceName(message),
    }))
    .filter(({ blow }) => blow.parts.length > 0)
    .slice(0, MAX_OFFERED_ROLLS);
}

/** Render a note if a roll of the hit has a part that only its tray applies. @param {P.IncidentView} incident */
function renderTrayNote(incident) {
  const reader = getSystemAdapter().messageReader;
  const hasOtherParts = listDamageMessages(incident).some((id) => {
    const message = getMessageById(id);
    return message && reader?.hasNonDamageParts(message);
  });
  return incident.applies_hp && hasOtherParts
    ? h("p", { class: "cs-effect" }, t("Binding.OtherParts"))
    : null;
}
