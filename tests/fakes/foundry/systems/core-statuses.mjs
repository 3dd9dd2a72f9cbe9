// A subset of Foundry's default status effects, for systems that define none.
const STATUS_IDS = [
  "dead",
  "unconscious",
  "stun",
  "prone",
  "paralysis",
  "blind",
  "deaf",
  "silence",
  "burning",
  "bleeding",
];

CONFIG.statusEffects = STATUS_IDS.map((id) => ({ id, name: id, img: `icons/svg/${id}.svg` }));
