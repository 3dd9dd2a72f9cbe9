const splitWords = (text) => text.trim().split(/\s+/);
const buildLabelledConfig = (ids, extraFields = {}) =>
  Object.fromEntries(ids.map((id) => [id, { label: id.capitalize(), ...extraFields[id] }]));

/** Truncate or pad `id` to 16 characters. Long ids with a common prefix collide. */
export const staticID = (id) => id.slice(0, 16).padEnd(16, "0");

const incapacitating = { statuses: ["incapacitated"] };
const physical = { isPhysical: true };

const SKILLS = `acr:dex:Acrobatics ani:wis:Animal_Handling arc:int:Arcana ath:str:Athletics dec:cha:Deception
  his:int:History ins:wis:Insight itm:cha:Intimidation inv:int:Investigation med:wis:Medicine nat:int:Nature
  prc:wis:Perception prf:cha:Performance per:cha:Persuasion rel:int:Religion slt:dex:Sleight_of_Hand
  ste:dex:Stealth sur:wis:Survival`;

export const DND5E = {
  abilities: Object.fromEntries(
    splitWords("Strength Dexterity Constitution Intelligence Wisdom Charisma").map((label) => {
      const abbreviation = label.slice(0, 3).toLowerCase();
      return [abbreviation, { label, abbreviation }];
    }),
  ),
  skills: Object.fromEntries(
    splitWords(SKILLS)
      .map((entry) => entry.split(":"))
      .map(([id, ability, label]) => [id, { ability, label: label.replaceAll("_", " ") }]),
  ),
  movementTypes: buildLabelledConfig(splitWords("walk burrow climb fly swim")),
  damageTypes: buildLabelledConfig(
    splitWords(
      "acid bludgeoning cold fire force lightning necrotic piercing poison psychic radiant slashing thunder",
    ),
    { bludgeoning: physical, piercing: physical, slashing: physical },
  ),
  healingTypes: buildLabelledConfig(splitWords("healing temphp maximum")),
  itemProperties: { ada: physical, mgc: physical, sil: physical },
  conditionTypes: buildLabelledConfig(
    splitWords(`bleeding blinded burning charmed cursed dehydration deafened diseased exhaustion falling frightened
      grappled incapacitated invisible malnutrition paralyzed petrified poisoned prone restrained silenced stunned
      suffocation surprised transformed unconscious`),
    {
      exhaustion: { levels: 6, reduction: { rolls: 2, speed: 5 } },
      paralyzed: incapacitating,
      petrified: incapacitating,
      stunned: incapacitating,
      unconscious: { ...incapacitating, riders: ["prone"] },
    },
  ),
  statusEffects: buildLabelledConfig(
    splitWords(`burrowing concentrating coverHalf coverThreeQuarters coverTotal dead dodging ethereal flying hiding
      hovering marked sleeping stable`),
    { sleeping: { statuses: ["incapacitated", "unconscious"] } },
  ),
  // In 5.3 no status gives disadvantage on attacks. Exhaustion levels apply only under the legacy rules.
  conditionEffects: {
    noMovement: new Set(splitWords("exhaustion-5 grappled paralyzed petrified restrained unconscious")),
    halfMovement: new Set(["exhaustion-2"]),
    crawl: new Set(["prone"]),
    petrification: new Set(["petrified"]),
    halfHealth: new Set(["exhaustion-4"]),
    abilityCheckDisadvantage: new Set(["poisoned", "exhaustion-1"]),
    abilitySaveDisadvantage: new Set(["exhaustion-3"]),
    dexteritySaveDisadvantage: new Set(["restrained"]),
  },
  restTypes: {
    short: { duration: { normal: 60 } },
    long: { duration: { normal: 480 }, newDay: true, exhaustionDelta: -1, recoverHitPoints: true },
  },
};

export const statusEffects = Object.entries({ ...DND5E.conditionTypes, ...DND5E.statusEffects }).map(
  ([id, { label, ...rest }]) => ({
    ...rest,
    id,
    _id: staticID(`dnd5e${id}`),
    name: label,
    img: `systems/dnd5e/icons/svg/statuses/${id}.svg`,
  }),
);
