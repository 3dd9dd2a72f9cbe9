// The token HUD buttons and keybindings that open the aim and wounds windows.
/** @import { WoundsWindow } from "./wounds-window.mjs" */
import { MODULE_ID } from "../core/ids.mjs";
import { getActorByUuid, getDocumentActor } from "../foundry/documents.mjs";
import { h, showNotification, t } from "../foundry/dom.mjs";
import { isWorldPaired } from "../foundry/settings.mjs";
import { onSocketMessage } from "../foundry/socket.mjs";
import { getArmedAim } from "../services/aim-selection.mjs";
import { openAimWindow } from "./aim/window.mjs";

/** Return the actor of the only selected token, or else the user's character. */
export function getControlledActor() {
  const selectedTokens = canvas.tokens?.controlled ?? [];
  return selectedTokens.length === 1
    ? getDocumentActor(selectedTokens[0])
    : getActorByUuid(game.user.character?.uuid);
}

/** Call during `init`: Foundry rejects keybindings that are registered later.
 * @param {WoundsWindow} woundsWindow */
export function registerTokenTools(woundsWindow) {
  const tools = [
    { id: "aim", name: "Aim.Name", key: "KeyK", icon: "fa-crosshairs", open: openAimWindow },
    {
      id: "wounds",
      name: "Wounds.Name",
      key: "KeyJ",
      icon: "fa-bandage",
      open: woundsWindow.showActors.bind(woundsWindow),
    },
  ];

  for (const { id, name, key, open } of tools) {
    const onDown = () => {
      if (!isWorldPaired()) return false;
      const actor = getControlledActor();
      if (actor) open(actor);
      else showNotification("warn", t("Aim.SelectToken"));
      return true;
    };
    game.keybindings.register(MODULE_ID, id, { name: `CALLEDSHOTS.${name}`, editable: [{ key }], onDown });
  }

  Hooks.on("renderTokenHUD", (hud, element) => {
    const actor = getDocumentActor(hud.object);
    if (!actor || !isWorldPaired()) return;
    for (const { id, name, icon, open } of tools) {
      const labelAttributes = { "aria-label": t(name), "data-tooltip": t(name) };
      const attributes = { type: "button", class: `control-icon cs-hud-${id}`, onclick: () => open(actor) };
      const control = h(
        "button",
        { ...attributes, ...labelAttributes },
        h("i", { class: `fa-solid ${icon}` }),
      );
      control.classList.toggle("active", id === "aim" && Boolean(getArmedAim(actor)));
      element.querySelector(".col.right")?.append(control);
    }
  });

  Hooks.on("calledShots.armed", (_actor, selection) => {
    document.querySelector(".cs-hud-aim")?.classList.toggle("active", Boolean(selection));
  });

  Hooks.once("ready", () => {
    onSocketMessage(
      "untreated",
      (_payload, sender) => sender.isGM && showNotification("warn", t("Wounds.Untreated")),
    );
    // `updateSetting` covers the aim menu, which is stored as a setting and changes with the wounds.
    for (const hook of /** @type {const} */ (["updateSetting", "createActiveEffect", "deleteActiveEffect"]))
      Hooks.on(hook, () => void (woundsWindow.rendered && woundsWindow.render()));
  });
}
