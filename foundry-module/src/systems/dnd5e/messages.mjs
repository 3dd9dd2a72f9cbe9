// Reads dnd5e chat messages.
/** @import * as P from "../../../types/protocol.js" */
import { truncateName } from "../../core/bounds.mjs";
import { getActorByUuid } from "../../foundry/documents.mjs";
import { getDieFaces, joinFormulas } from "../../foundry/rolls.mjs";
import { readRollMetadata } from "./compatibility.mjs";
import { normalizeCriticalTerms } from "./criticals.mjs";
import { encodeDamageRules } from "./damage-rules.mjs";

/** @param {ChatMessage} message */
const asMessage5e = (message) => /** @type {ChatMessage & Message5e} */ (message);

/** @param {ChatMessage} message */
export const getItem = (message) => asMessage5e(message).getAssociatedItem();

/** @param {ChatMessage} message */
export const getActivity = (message) => asMessage5e(message).getAssociatedActivity();

/** @param {ChatMessage} message */
export const getSpeakerActor = (message) => getActorByUuid(asMessage5e(message).getAssociatedActor()?.uuid);

/** Return the usage card's id, or the activity's UUID for a roll made by a macro. @param {ChatMessage} message */
export function getUsageId(message) {
  const { origin, activity } = readRollMetadata(message);
  return origin ?? activity;
}

/** @param {ChatMessage} message An attack, save or check. @returns {P.Rolled} */
export function readD20(message) {
  const roll = /** @type {D20Roll} */ (message.rolls[0]);
  const { type, ability } = readRollMetadata(message);
  return {
    type: "rolled",
    total: Math.floor(roll.total ?? 0),
    natural: roll.d20?.total,
    faces: getDieFaces([roll]),
    formula: joinFormulas([roll]),
    critical: type === "attack" && Boolean(roll.isCritical),
    ability: type === "save" ? ability : undefined,
  };
}

/** @param {ChatMessage} attack @returns {P.Weapon} */
export function readWeapon(attack) {
  const activity = getActivity(attack);
  const actionType = activity?.getActionType(readRollMetadata(attack).attackMode);
  return { name: truncateName(activity?.item.name), ranged: actionType === "rwak" || actionType === "rsak" };
}

/** @param {ChatMessage | undefined} attack */
export function readDamageType(attack) {
  const activity = attack && getActivity(attack);
  const properties = [...(activity?.item.system.properties ?? [])];
  const [type] = activity?.damage?.parts[0]?.types ?? [];
  const rules = encodeDamageRules(activity?.getDamageConfig?.({}).applicationOptions, type);
  return {
    type,
    properties: [...properties.filter((id) => dnd5e.config.itemProperties[id]?.isPhysical), ...rules],
  };
}

/** Return what the damage roll of `attack` takes from it. @param {ChatMessage} attack @returns {DamageConfig} */
export function readDamageConfig(attack) {
  const { ability, attackMode, ammunition: ammunitionId, ammunitionData } = readRollMetadata(attack);
  const actor = asMessage5e(attack).getAssociatedActor();
  // dnd5e deletes the last piece of ammunition, and stores its data on the attack. dnd5e 6 has a getter for it.
  const { ammunitionItem } = /** @type {{ ammunitionItem?: Item5e | null }} */ (attack.system);
  const ammunition = ammunitionData
    ? createDetachedItem(ammunitionData, actor)
    : (ammunitionItem ?? actor?.items.get(ammunitionId ?? ""));
  return { ability: ability ?? undefined, attackMode, ammunition };
}

/** @param {object} data @param {Actor5e | undefined} parent @returns {Item5e} */
const createDetachedItem = (data, parent) => Reflect.construct(CONFIG.Item.documentClass, [data, { parent }]);

/** Return whether `message` is a damage roll for `actorUuid` or for no target. @param {ChatMessage} message @param {string} actorUuid */
export function isDamageRollFor(message, actorUuid) {
  const { type, targets = [] } = readRollMetadata(message);
  const isForActor = !targets.length || targets.some(({ actor, uuid }) => (actor ?? uuid) === actorUuid);
  return type === "damage" && message.rolls.length > 0 && isForActor;
}

/** Return whether `message` also rolls healing, temporary HP or a change of maximum HP. @param {ChatMessage} message */
export const hasNonDamageParts = ({ rolls }) =>
  dnd5e.dice
    .aggregateDamageRolls(rolls, { respectProperties: true })
    .some(({ options }) => (options.type ?? "") in dnd5e.config.healingTypes);

/** @param {ChatMessage} message */
export const readSourceName = (message) => truncateName(getItem(message)?.name);

/** @param {ChatMessage} usage A usage card. */
export function readSpell(usage) {
  const item = getItem(usage);
  return item?.type === "spell" ? { spell: item.identifier, level: item.system.level } : null;
}

/** Read a damage roll, grouped by type as in dnd5e's damage tray. @param {ChatMessage} message @returns {P.Blow} */
export function readDamageRoll(message) {
  const { rolls } = message;
  const rules = /** @type {{ applicationOptions?: DamageRules }} */ (message.system)?.applicationOptions;
  const parts = dnd5e.dice
    .aggregateDamageRolls(rolls.map(normalizeCriticalTerms), { respectProperties: true })
    .filter(({ options }) => !((options.type ?? "") in dnd5e.config.healingTypes))
    .map((roll) => {
      const total = Math.max(0, Math.floor(roll.total ?? 0));
      return {
        amount: total,
        type: roll.options.type ?? "",
        properties: [...(roll.options.properties ?? []), ...encodeDamageRules(rules, roll.options.type)],
        dice: getDamageDice(roll).map(formatBaseTerm).join(" + "),
        critical: Math.min(total, computeCriticalDamage(roll)),
      };
    });
  const critical = rolls.some((roll) => /** @type {DamageRoll} */ (roll).isCritical);
  return { type: "blow", parts, critical, faces: getDieFaces(rolls), formula: joinFormulas(rolls) };
}

/** Return the first dice term of `damage`, which is the weapon's own. @param {ChatMessage} damage */
export function readBaseDice({ rolls }) {
  const [term] = getDamageDice(/** @type {DamageRoll} */ (normalizeCriticalTerms(rolls[0])));
  return term ? `${term.options.baseNumber ?? term.number}d${term.faces}` : "";
}

/** Return the positive dice terms that a critical hit doubles. @param {DamageRoll} roll */
function getDamageDice({ terms }) {
  return terms.filter(
    (term, index) => term.faces && !term.options.criticalBonusDamage && terms[index - 1]?.operator !== "-",
  );
}

/** Format `term` as it is without a critical hit. @param {DamageTerm} term */
const formatBaseTerm = ({ options, number, faces, modifiers = [] }) =>
  `${options.baseNumber ?? number}d${faces}${modifiers.join("")}`;

/** Return what a critical hit added to `roll`: the extra dice of each term, and any bonus. @param {DamageRoll} roll */
function computeCriticalDamage({ terms }) {
  let total = 0;
  for (const [index, term] of terms.entries()) {
    if (!term.operator)
      total += (terms[index - 1]?.operator === "-" ? -1 : 1) * computeTermCriticalDamage(term);
  }
  return Math.max(0, Math.floor(total));
}

/** @param {DamageTerm} term */
function computeTermCriticalDamage({ options, total, values, number = 0 }) {
  if (options.criticalBonusDamage || options.criticalFlatBonus) return Number(total) || 0;
  if (!options.critical) return 0;
  if (values) return values.slice(options.baseNumber).reduce((sum, value) => sum + value, 0);
  return number - (options.baseNumber ?? number);
}
