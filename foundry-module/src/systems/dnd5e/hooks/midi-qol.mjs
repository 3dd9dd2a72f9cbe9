// midi-qol rolls through dnd5e, so aims and wounds apply to its rolls. But it posts them on a single card and
// applies their damage itself, so the whole attack is stored in that card's flags when the workflow ends.
/** @import * as P from "../../../../types/protocol.js" */
/** @import { Bridge } from "../../../bridge.mjs" */
/** @import { Attack5e } from "../attack-history.mjs" */
import { generateId } from "../../../../shared/ids.mjs";
import { MODULE_ID } from "../../../core/ids.mjs";
import { getDocumentActor, getMessageFlags, getTokenByUuid } from "../../../foundry/documents.mjs";
import { showNotification, t } from "../../../foundry/dom.mjs";
import { AimSelection, getRequiredAcBonus } from "../../../services/aim-selection.mjs";
import { computeDamageTaken, createHpAdapter } from "../hit-points.mjs";
import { readBaseDice, readD20, readDamageRoll, readWeapon } from "../messages.mjs";
import { buildTrayUpdate } from "./damage-tray.mjs";

/** The attack that each workflow is resolving. @type {WeakMap<MidiWorkflow, MessageFlagsOf<"attack">>} */
const workflowAttacks = new WeakMap();
/** The hit that the damage of each workflow joins. @type {WeakMap<MidiWorkflow, Attack5e | undefined>} */
const joinedAttacks = new WeakMap();
/** The workflows that `includeAimInHitCheck` has changed. @type {WeakSet<MidiWorkflow>} */
const patchedWorkflows = new WeakSet();

/** @param {MidiWorkflow} workflow @param {Attack5e | undefined} attack */
export const setJoinedAttack = (workflow, attack) => void joinedAttacks.set(workflow, attack);

/** Call it after `registerRollHooks`, whose message flags it reads. @param {Bridge} bridge */
export function registerMidiHooks({ table }) {
  if (!game.modules.get("midi-qol")?.active) return;

  Hooks.on("dnd5e.postRollConfiguration", ([roll], { workflow, hookNames }, _dialog, message) => {
    if (!workflow || !hookNames?.includes("attack")) return;
    const allFlags = /** @type {Record<string, MessageFlags> | undefined} */ (
      Reflect.get(message.data ?? {}, "flags")
    );
    const flags = allFlags?.[MODULE_ID];
    workflowAttacks.delete(workflow);
    if (flags?.kind !== "attack") return;
    // midi-qol may also post the roll as a separate message, which must not count as a second attack.
    delete allFlags?.[MODULE_ID];
    workflowAttacks.set(workflow, flags);
    if (/** @type {D20Roll} */ (roll).options.advantageMode === -1 && (flags.part || flags.words))
      workflow.attackRollModifierTracker?.disadvantage.add(MODULE_ID, t("Picker.Label"));
  });

  Hooks.on("midi-qol.preCheckHits", includeAimInHitCheck);

  // After a miss, the workflow may wait indefinitely for a damage roll.
  Hooks.on("midi-qol.AttackRollComplete", async (workflow) => {
    if (hasMissed(workflow)) await writeCardFlags(workflow);
  });
  Hooks.on("midi-qol.RollComplete", writeCardFlags);
  Hooks.on("midi-qol.RollComplete", writeExtraDamageFlags);

  // midi-qol sends these options to the GM tab that applies the damage, where the next hook receives them.
  Hooks.on("midi-qol.preTargetDamageApplication", (_token, { workflow, damageItem }) => {
    // midi-qol 14.7 renamed `calcDamageOptions` to `options`.
    const options = damageItem.options ?? damageItem.calcDamageOptions;
    const declaration = workflowAttacks.get(workflow) ?? joinedAttacks.get(workflow)?.declaration;
    if (options && damageItem.targetUuid === declaration?.target)
      options.calledShotsCard = getWorkflowCard(workflow)?.id;
  });

  Hooks.on("dnd5e.preApplyDamage", (actor, amount, updates, options) => {
    const card = game.messages.get(Reflect.get(options, "calledShotsCard") ?? "");
    // Once the card has the damage roll, the server may have counted it as applied externally.
    const flags = card && getMessageFlags(card);
    if (card && amount >= 0 && !(flags && "blow" in flags && flags.blow))
      Object.assign(updates, buildTrayUpdate(actor, card.id, amount, updates));
  });

  /** @type {Set<string>} */
  const warnedIncidentIds = new Set();
  table.subscribe(({ reset, incidents }) => {
    for (const { id, message, outcome, overrides } of reset ? [] : incidents) {
      const card = game.messages.get(message ?? "");
      const flags = card && getMessageFlags(card);
      const isMidiHit = flags?.kind === "midi" && flags.blow && flags.missed === false;
      const isDisputed = isMidiHit && outcome.hit === false && !overrides?.length;
      if (!isDisputed || warnedIncidentIds.has(id)) continue;
      warnedIncidentIds.add(id);
      showNotification("warn", t("Midi.Disputed"), { permanent: true });
    }
  });
}

/** @param {MidiWorkflow} workflow */
const getWorkflowCard = ({ itemCardUuid }) => game.messages.get(itemCardUuid?.split(".").at(-1) ?? "");

/**
 * Make `workflow` check its hit against the AC of the aimed part. midi-qol rebuilds `targetACModifiers` just
 * before each check, with no hook in between, so the method that rebuilds them is wrapped.
 * @param {MidiWorkflow} workflow
 */
function includeAimInHitCheck(workflow) {
  const { recordTargetACModifiers } = workflow;
  if (!recordTargetACModifiers || !workflowAttacks.has(workflow) || patchedWorkflows.has(workflow)) return;
  patchedWorkflows.add(workflow);
  workflow.recordTargetACModifiers = () => {
    recordTargetACModifiers.call(workflow);
    const [attack, modifiers] = [workflowAttacks.get(workflow), workflow.targetACModifiers];
    const token = getTokenByUuid(attack?.target);
    const target = getDocumentActor(token);
    // The GM prices a request in the player's own words after the roll. A maneuver has no cost.
    if (!attack || attack.words || attack.maneuverDc || !target) return;
    const aim = new AimSelection(workflow.actor, token).aims.find(({ part }) => part === attack.part);
    modifiers?.set(
      target.uuid,
      (modifiers.get(target.uuid) ?? 0) + getRequiredAcBonus(aim, attack.disadvantage),
    );
  };
}

/** @param {Iterable<MidiTarget> | undefined} targets @param {string | undefined} tokenUuid */
const includesToken = (targets, tokenUuid) =>
  [...(targets ?? [])].some((token) => (token.document ?? token).uuid === tokenUuid);

/** Return null if hit checking is off, the default, because `hitTargets` is then empty. @param {MidiWorkflow} workflow */
function hasMissed(workflow) {
  const { autoCheckHit = "none" } = game.settings.get("midi-qol", "ConfigSettings");
  if (autoCheckHit === "none") return null;
  const targetUuid = workflowAttacks.get(workflow)?.target;
  return !includesToken(workflow.hitTargets, targetUuid) && !includesToken(workflow.hitTargetsEC, targetUuid);
}

/** @param {MidiWorkflow} workflow */
async function writeCardFlags(workflow) {
  const [attack, card] = [workflowAttacks.get(workflow), getWorkflowCard(workflow)];
  const { attackRoll, isCritical } = workflow;
  if (!attack || !card || !attackRoll) return;
  const missed = hasMissed(workflow);
  workflowAttacks.delete(workflow);

  const damageMessage = createCardView(
    workflow,
    card,
    missed ? [] : listDamageRolls(workflow, attack.target),
  );
  const damageRoll = damageMessage.rolls.length ? readDamageRoll(damageMessage) : null;
  /** @type {MessageFlags} */
  const flags = {
    ...attack,
    kind: "midi",
    // A missed attack can be rerolled on the same card, so each run has its own id.
    run: generateId(),
    sent: false,
    attack: { ...readD20(createCardView(workflow, card, [attackRoll])), critical: Boolean(isCritical) },
    missed,
    blow: damageRoll?.parts.length ? damageRoll : null,
    baseDice: damageRoll ? readBaseDice(damageMessage) : "",
  };
  await card.update({ flags: { [MODULE_ID]: flags } });
}

/** @param {MidiWorkflow} workflow */
async function writeExtraDamageFlags(workflow) {
  const [attack, card] = [joinedAttacks.get(workflow), getWorkflowCard(workflow)];
  if (!attack?.declaration || !card) return;
  joinedAttacks.delete(workflow);
  const rolls = listDamageRolls(workflow, attack.declaration.target);
  const blow = readDamageRoll(createCardView(workflow, card, rolls));
  /** @type {MessageFlags} */
  const flags = { kind: "midi-extra", run: generateId(), sent: false, attack: attack.id, blow };
  await card.update({ flags: { [MODULE_ID]: flags } });
}

/**
 * Return a view of `card` that has only `rolls`, for the message readers.
 * @param {MidiWorkflow} workflow @param {ChatMessage} card @param {Roll[]} rolls @returns {ChatMessage}
 */
const createCardView = ({ damageRules }, card, rolls) =>
  Object.create(card, { rolls: { value: rolls }, system: { value: { applicationOptions: damageRules } } });

/** @param {MidiWorkflow} workflow @param {string} tokenUuid */
const listDamageRolls = (workflow, tokenUuid) => [
  ...(workflow.damageRolls ?? []),
  ...(workflow.bonusDamageRolls ?? []),
  ...listOtherDamageRolls(workflow, tokenUuid),
];

/**
 * Return the rolls of a second activity or of ammunition that apply to the target. If the target saved
 * against one, it is replaced by a constant of its reduced total.
 * @param {MidiWorkflow} workflow @param {string} tokenUuid
 */
function listOtherDamageRolls(workflow, tokenUuid) {
  const saveMultipliers = includesToken(workflow.saves, tokenUuid) && workflow.damageSaveMultipliers?.();
  return (workflow.otherDamageRolls ?? []).flatMap((roll) => {
    const isAmmunition = foundry.utils.getProperty(roll.options, "midi-qol.ammunition");
    const matches = isAmmunition ? workflow.ammunitionDamageMatches : workflow.otherDamageMatches;
    if (matches && !includesToken(matches, tokenUuid)) return [];
    const multiplier = saveMultipliers ? saveMultipliers[isAmmunition ? "ammunition" : "otherDamage"] : 1;
    if (multiplier === 1) return roll;
    const { type, properties } = /** @type {DamageRoll["options"]} */ (roll.options);
    const RollClass = /** @type {typeof Roll} */ (roll.constructor);
    const total = String(Math.floor((roll.total ?? 0) * multiplier));
    return new RollClass(total, {}, /** @type {Roll.Options} */ ({ type, properties })).evaluateSync();
  });
}

/**
 * @param {ChatMessage} card @param {MessageFlagsOf<"midi">} flags @param {Actor5e} target
 * @returns {CombinedAttack}
 */
export function readWorkflowCard(card, { attack, missed, blow: damageRoll, baseDice }, target) {
  const shot = { attack, missed: Boolean(missed), weapon: readWeapon(card) };
  if (!damageRoll) return { shot };
  return { shot, damageRoll, baseDice, ...readWorkflowDamage(card, damageRoll, target) };
}

/**
 * Read what `target` takes from `damageRoll`. Damage that midi-qol has applied is adopted like tray damage.
 * Otherwise it is reported as external, so that the server never applies it.
 * @param {ChatMessage} card @param {P.Blow} damageRoll @param {Actor5e} target
 */
export function readWorkflowDamage(card, damageRoll, target) {
  const trayDamage = createHpAdapter(target).getTrayDamage(card.id ?? "");
  const damageTaken = trayDamage?.amount ?? computeDamageTaken(target, damageRoll.parts);
  return { damageTaken, externalDamage: trayDamage ? 0 : damageTaken };
}
