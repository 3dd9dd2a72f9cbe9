// A scroll created from a compendium spell casts a real spell item. Any other scroll is a copy that loses the
// spell's identifier, so the identifier is stored in a flag.
import { MODULE_ID } from "../../../core/ids.mjs";

const SPELL_FLAG_PATH = `flags.${MODULE_ID}.spell`;

export function registerScrollHook() {
  Hooks.on("dnd5e.createScrollFromSpell", ({ name, system }, scroll) => {
    const spell = system.identifier || name.slugify({ strict: true });
    foundry.utils.setProperty(scroll, SPELL_FLAG_PATH, { spell, level: system.level ?? 0 });
  });
}

/**
 * Return the spell of `item` if it is a scroll. Without the flag, parse a name such as "Spell Scroll: Heal".
 * @param {Item5e} item
 */
export function getScrollSpell(item) {
  if (item.type !== "consumable" || item.system.type?.value !== "scroll") return undefined;
  const { getProperty } = foundry.utils;
  const storedSpell = /** @type {{ spell: string, level: number } | undefined} */ (
    getProperty(item, SPELL_FLAG_PATH)
  );
  const level = Number(getProperty(item, "flags.dnd5e.spellLevel.base")) || 0;
  return storedSpell ?? { spell: item.name.replace(/^.*?:/, "").trim().slugify({ strict: true }), level };
}
