// The connection status under the player list, and notifications of the server's notices.
/** @import { Bridge } from "../../bridge.mjs" */
import { getStatusHint } from "../../bridge.mjs";
import { h, showNotification, t } from "../../foundry/dom.mjs";
import { PairingWindow } from "./pairing-window.mjs";

/** @param {Bridge} bridge */
export function registerIndicator(bridge) {
  const findPairingWindow = () => foundry.applications.instances.get(PairingWindow.DEFAULT_OPTIONS.id);
  const onclick = () => (findPairingWindow() ?? new PairingWindow()).render({ force: true });
  const indicator = h("button", { type: "button", id: "called-shots-status", class: "cs-status", onclick });

  function updateIndicator() {
    const { status } = bridge;
    indicator.dataset.status = status;
    indicator.textContent = t("Indicator", { status: t(`Status.${status}.Name`) });
    indicator.title = getStatusHint(status);
    const pairingWindow = findPairingWindow();
    if (pairingWindow instanceof PairingWindow) pairingWindow.updateStatus();
  }

  Hooks.on("renderPlayers", (_app, element) => {
    updateIndicator();
    (element.querySelector("#players-active") ?? element).append(indicator);
  });

  bridge.table.subscribe(({ reset, notices }) => {
    if (reset) updateIndicator();
    for (const { text, details = [] } of notices)
      showNotification("info", [text, ...details], { permanent: true });
  });
}
