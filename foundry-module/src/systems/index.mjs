// The adapter registry. Export each `SystemAdapter` under its `game.system.id`; other systems use the default.
export { dnd5eAdapter as dnd5e } from "./dnd5e/adapter.mjs";
export { genericAdapter as default } from "./generic/adapter.mjs";
