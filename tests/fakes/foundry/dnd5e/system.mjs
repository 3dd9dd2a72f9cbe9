import { IS_DND5E_6 } from "../core/version.mjs";
import { ActiveEffect5e } from "./active-effect.mjs";
import { Actor5e } from "./actor.mjs";
import { simplifyBonus } from "./actor-data.mjs";
import { ChatMessage5e } from "./chat-message.mjs";
import { DND5E, staticID, statusEffects } from "./config.mjs";
import { aggregateDamageRolls, BasicDie, BasicRoll, D20Roll, DamageRoll } from "./dice.mjs";
import { Item5e } from "./item.mjs";
import { dataModels, getTargetDescriptors } from "./message-data.mjs";

const DEFAULT_SETTINGS = {
  rulesVersion: "modern",
  attackRollVisibility: "none",
  challengeVisibility: "player",
  bloodied: "player",
};

globalThis.dnd5e = {
  config: DND5E,
  dice: { aggregateDamageRolls, BasicDie, BasicRoll, D20Roll, DamageRoll },
  documents: { ActiveEffect5e, Actor5e, ChatMessage5e, Item5e },
  settings: {},
  utils: { getTargetDescriptors, simplifyBonus, staticID },
};

Hooks.once("init", () => {
  game.dnd5e = Object.assign(game.system, dnd5e);
  globalThis.dnd5e = game.dnd5e;
  for (const cls of Object.values(dnd5e.documents)) CONFIG[cls.documentName].documentClass = cls;
  const statusEffectsById = Object.fromEntries(statusEffects.map((status) => [status.id, status]));
  Object.assign(CONFIG, { DND5E, statusEffects: IS_DND5E_6 ? statusEffectsById : statusEffects });
  Object.assign(CONFIG.ChatMessage.dataModels, dataModels);
  Object.assign(CONFIG.Dice, {
    BasicDie,
    BasicRoll,
    D20Roll,
    DamageRoll,
    rolls: [BasicRoll, D20Roll, DamageRoll],
  });
  CONFIG.Dice.terms.d = BasicDie;
  CONFIG.time.roundTime = 6;
  for (const [key, defaultValue] of Object.entries(DEFAULT_SETTINGS)) {
    game.settings.register("dnd5e", key, { scope: "world", type: String, default: defaultValue });
    Object.defineProperty(dnd5e.settings, key, { get: () => game.settings.get("dnd5e", key) });
  }
});
