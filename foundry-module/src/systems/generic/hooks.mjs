// Adds the button that opens the module's attack window, and guides the GM through the initial setup.
/** @import { Bridge } from "../../bridge.mjs" */
import { reportError } from "../../bridge.mjs";
import { getDataPaths } from "../../foundry/data-paths.mjs";
import { getActorByUuid, getDocumentActor } from "../../foundry/documents.mjs";
import { h, showNotification, t } from "../../foundry/dom.mjs";
import { isWorldPaired } from "../../foundry/settings.mjs";
import { openAttackWindow } from "../../ui/attack-window.mjs";
import { readWeapons } from "./actors.mjs";
import { registerHpChangeHooks } from "./hp-changes.mjs";
import { getPreset } from "./presets.mjs";

/** @param {Bridge} bridge */
export function registerHooks(bridge) {
  registerHpChangeHooks();
  const attackButton = h("button", { type: "button", id: "called-shots-attack", onclick: startAttack });
  Hooks.on("renderPlayers", (_app, element) => {
    attackButton.textContent = t("Strike.Open");
    (element.querySelector("#players-active") ?? element).append(attackButton);
  });
  if (!game.user.isGM) return;
  Hooks.once(
    "ready",
    () => getDataPaths().hp || showNotification("warn", t("Paths.Unset"), { permanent: true }),
  );
  bridge.table.subscribe(({ reset }) => reset && bridge.table.writer && selectCompatibleRulebook(bridge));
}

function startAttack() {
  const selectedTokens = canvas.tokens?.controlled ?? [];
  const actor = selectedTokens.length
    ? getDocumentActor(selectedTokens[0])
    : getActorByUuid(game.user.character?.uuid);
  if (!isWorldPaired()) return showNotification("warn", t("Strike.Unpaired"));
  if (!getDataPaths().hp) return showNotification("warn", t("Paths.Unset"));
  if (!actor || selectedTokens.length > 1) return showNotification("warn", t("Strike.NeedsAttacker"));
  openAttackWindow(actor, readWeapons(actor));
}

/** Switch from the default rulebook, which needs an AC, if the system's preset has none. @param {Bridge} bridge */
function selectCompatibleRulebook(bridge) {
  if (!getPreset() || getDataPaths().ac || bridge.table.settings?.rules !== "hit-locations") return;
  bridge.client
    .request({ type: "configure", rules: "wound-tables" })
    .then(() => showNotification("info", t("Strike.RulesChosen")), reportError);
}
