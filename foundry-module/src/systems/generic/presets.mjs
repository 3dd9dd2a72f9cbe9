// The data paths and rules of known systems, taken from their source code.
import { readValue } from "../../foundry/data-paths.mjs";

/** Mörk Borg's damage reduction formula, by armour tier. */
const ARMOUR_TIER_FORMULAS = ["", "1d2", "1d4", "1d6"];

/** Return the first dice formula in free text, such as "Hide -d2". @param {unknown} text */
const extractFormula = (text) => String(text ?? "").match(/(?<![a-z])\d*d\d+(?:\+\d+)?/i)?.[0] ?? "";

const COMMON_PATHS = { hp: "system.hp.value", maxHp: "system.hp.max", equipped: "system.equipped" };

/** Keyed by `game.system.id`. @type {Record<string, SystemPreset | undefined>} */
const PRESETS = {
  cairn: {
    paths: { ...COMMON_PATHS, armour: "system.armor", damage: "system.damageFormula" },
    overflowKey: "Strength",
    adjustFormula(actor, formula) {
      if (readValue(actor, "system.usePanic") && readValue(actor, "system.panicked")) return "1d4";
      // In Cairn's notation, d6+d6 means the higher of the two dice.
      if (!formula.includes("+") || !game.settings.get("cairn", "use-cairn-dice-notation")) return formula;
      const dice = formula.split("+").map((die) => die.trim().replace(/^1d/, "d"));
      const areIdentical = dice.every((die) => die === dice[0] && /^d\d+$/.test(die));
      return areIdentical ? `${dice.length}${dice[0]}kh` : `{${dice.join(",")}}kh`;
    },
  },

  intotheodd: {
    paths: { ...COMMON_PATHS, armour: "system.armour", damage: "system.damageFormula" },
    overflowKey: "Strength",
  },

  morkborg: {
    paths: { ...COMMON_PATHS, damage: "system.damageDie" },
    overflowKey: "BelowZero",
    isRanged: (item) => readValue(item, "system.weaponType") === "ranged",
    getNaturalAttackFormula: (actor) => extractFormula(readValue(actor, "system.attack")),
    getArmourFormula(actor) {
      /** @param {string} type */
      const findEquipped = (type) =>
        actor.items.find((item) => item.type === type && Boolean(readValue(item, "system.equipped")));
      const armour = findEquipped("armor");
      const formula = armour
        ? ARMOUR_TIER_FORMULAS[Number(readValue(armour, "system.tier.value"))]
        : extractFormula(readValue(actor, "system.armor"));
      return [formula, findEquipped("shield") && "1"].filter(Boolean).join(" + ");
    },
  },
};

export const getPreset = () => PRESETS[game.system.id];
