// Writes and reads the chat message of the module's own attack window. Each roll has a `purpose` option.
/** @import * as P from "../../types/protocol.js" */
/** @import { AimSelection } from "./aim-selection.mjs" */
import { clampAmount, truncateName } from "../core/bounds.mjs";
import { MODULE_ID } from "../core/ids.mjs";
import { findPenalties, formatBonus, sumBonuses } from "../core/modifiers.mjs";
import { applyRollMode } from "../foundry/compatibility.mjs";
import { getDataPaths, readNumber } from "../foundry/data-paths.mjs";
import { buildSpeaker, getActiveEffectFlags, getDocumentActor } from "../foundry/documents.mjs";
import { h, t } from "../foundry/dom.mjs";
import { getDieFaces, joinFormulas } from "../foundry/rolls.mjs";
import { getStoredMenu } from "../foundry/settings.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

/** @typedef {{ purpose?: string, type?: string, properties?: string[] }} RollOptions */

/** Return the kind of attack roll, or null if the rulebook needs an AC that `target` lacks. @param {GameActor} target */
export function getAttackRollKind(target) {
  const menu = getStoredMenu();
  if (menu?.opposed) return "opposed";
  if (readNumber(target, getDataPaths().ac) !== undefined) return "d20";
  return menu?.every_hit ? "none" : null;
}

/**
 * Roll an attack and post it. Attack dice have no modifiers: the server adds the bonus and the aim's cost,
 * and selects one of two d20s.
 * @param {AimSelection} selection
 * @param {WeaponStats} weapon
 * @param {{ mode: number, otherTargets: TokenDocument[] }} options `mode` is 1 for advantage, -1 for disadvantage.
 */
export async function postAttackMessage(
  { actor, target, part, words, maneuverDc, aim },
  weapon,
  { mode, otherTargets },
) {
  const targetActor = getDocumentActor(target);
  if (!target || !targetActor) return;
  /** @type {Roll[]} */
  const rolls = [];
  const labels = new Set();
  /** @param {string} purpose @param {string} formula @param {RollOptions} [extraOptions] */
  async function addRoll(purpose, formula, extraOptions) {
    const options = /** @type {Roll.Options} */ ({ ...extraOptions, purpose });
    labels.add(t(`Strike.Dice.${purpose}`));
    rolls.push(await new Roll(formula, {}, options).evaluate());
  }

  const rollKind = getAttackRollKind(targetActor);
  const [advantage, disadvantage] = [mode > 0, mode < 0];
  if (rollKind === "opposed") for (const side of ["attack", "defence"]) await addRoll(side, "2d6");
  if (rollKind === "d20") {
    const netMode = Number(advantage) - Number(disadvantage || aim?.mode === "disadvantage");
    await addRoll("attack", ["2d20kl", "1d20", "2d20kh"][netMode + 1]);
  }
  const damageBonus = computeDamageBonus(actor, weapon);
  for (const [index, { formula, ...damageOptions }] of weapon.parts.entries())
    await addRoll("damage", formula + (damageBonus && !index ? formatBonus(damageBonus) : ""), damageOptions);
  const armourFormula = getSystemAdapter().getArmourFormula(targetActor);
  if (armourFormula) await addRoll("armour", armourFormula);

  /** @type {MessageFlags} */
  const flags = {
    kind: "strike",
    target: target.uuid,
    others: otherTargets.map(({ uuid }) => uuid),
    part: part || null,
    words,
    maneuverDc,
    advantage,
    disadvantage,
    weapon: { name: weapon.name, bonus: weapon.bonus, ranged: weapon.ranged, thin: weapon.thin },
  };
  const caption = [...labels].join(" · ");
  const flavor = h("span", {}, weapon.name ? `${weapon.name}: ${caption}` : caption).outerHTML;
  const data = {
    rolls,
    flavor,
    speaker: buildSpeaker(actor),
    sound: CONFIG.sounds.dice,
    flags: { [MODULE_ID]: flags },
  };
  await ChatMessage.create(applyRollMode(data));
}

/** Return what the wounds of `actor` add to a damage roll. @param {GameActor} actor @param {WeaponStats} weapon */
function computeDamageBonus(actor, { ranged }) {
  const modifiers = getActiveEffectFlags(actor).flatMap((flags) => flags.modifiers);
  const tags = { ranged, melee: !ranged, sight: true, "own-turn": true };
  const penalties = findPenalties(modifiers, { kind: "damage", tags, hands: ["right"] });
  return sumBonuses(penalties.filter(({ appliesByDefault }) => appliesByDefault));
}

/** @param {ChatMessage} message @param {MessageFlagsOf<"strike">} flags @returns {CombinedAttack} */
export function readAttackMessage({ rolls }, { weapon }) {
  /** @param {Roll} roll */
  const getOptions = (roll) => /** @type {RollOptions} */ (roll.options);
  /** @param {string} purpose */
  const findRolls = (purpose) => rolls.filter((roll) => getOptions(roll).purpose === purpose);
  /** @param {Roll} roll */
  const formatDice = ({ dice }) => dice.map(({ number, faces }) => `${number}d${faces}`);

  const damageRolls = findRolls("damage");
  const parts = damageRolls.map((roll) => {
    const { type = "", properties } = getOptions(roll);
    return { amount: clampAmount(roll.total), type, properties, dice: formatDice(roll).join(" + ") };
  });
  const [armourRoll] = findRolls("armour");
  const sides = ["attack", "defence"].filter((side) => findRolls(side).length);
  return {
    shot: {
      weapon: {
        name: truncateName(weapon?.name),
        bonus: weapon?.bonus,
        ranged: Boolean(weapon?.ranged),
        thin: typeof weapon?.thin === "boolean" ? weapon.thin : null,
      },
      faces: Object.fromEntries(sides.map((side) => [side, getDieFaces(findRolls(side))])),
    },
    damageRoll: parts.length
      ? { type: "blow", parts, faces: getDieFaces(damageRolls), formula: joinFormulas(damageRolls) }
      : undefined,
    baseDice: damageRolls.length ? formatDice(damageRolls[0])[0] : "",
    armour: armourRoll && clampAmount(armourRoll.total),
  };
}
