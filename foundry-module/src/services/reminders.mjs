import { getActiveEffectFlags, getDocumentActor, getPublicName } from "../foundry/documents.mjs";
import { showNotification, t } from "../foundry/dom.mjs";

/** At the start of a creature's turn, show its owners and the GM the wound effects that no roll enforces. */
export function registerTurnReminders() {
  Hooks.on("combatTurnChange", ({ combatant }) => {
    const actor = getDocumentActor(combatant);
    if (!actor?.isOwner) return;
    for (const { name, reminders } of getActiveEffectFlags(actor)) {
      if (!reminders.length) continue;
      showNotification(
        "info",
        t("Reminder", { name: getPublicName(actor), wound: name, text: reminders.join("; ") }),
      );
    }
  });
}
