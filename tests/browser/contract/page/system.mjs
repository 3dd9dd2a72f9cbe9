// Loads real dnd5e instead of the fake one. The import order matters.
import "./core.mjs";
import "./game.mjs";
import "/systems/dnd5e/dnd5e.mjs";

// Remove the hooks that start dnd5e's tooltips, compendiums, calendar and migrations. Its `init` and
// `i18nInit` hooks still run.
for (const hook of ["setup", "ready", "targetToken", "renderCombatTracker", "updateWorldTime"])
  for (const { id } of Hooks.events[hook] ?? []) Hooks.off(hook, id);

// Keep the fake's document classes for these types, because dnd5e's subclasses need the canvas.
const coreDocumentClasses = ["Combat", "Combatant", "Token", "User"].map((name) => [
  name,
  CONFIG[name].documentClass,
]);
Hooks.once("init", () => {
  for (const [name, documentClass] of coreDocumentClasses) Object.assign(CONFIG[name], { documentClass });
});

// Mark each tray visible, as dnd5e's chat log does when the tray scrolls into view.
Hooks.on("dnd5e.renderChatMessage", (_message, element) => {
  for (const tray of element.querySelectorAll("damage-application")) tray.toggleAttribute("visible", true);
});

// Disable spell lists, which are stored in compendiums under both rules versions.
Object.defineProperty(dnd5e.config, "SPELL_LISTS", { get: () => [], set() {} });
