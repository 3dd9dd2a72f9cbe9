// Saving throws, ability checks and skill checks.
import { IS_DND5E_6 } from "../core/version.mjs";
import { DND5E } from "./config.mjs";
import { SkillToolRollConfigurationDialog } from "./dialogs.mjs";
import { D20Roll } from "./dice.mjs";

const { mergeObject } = foundry.utils;

/**
 * Merge the caller's first roll config into `systemRoll`. Return it, followed by the caller's other rolls.
 */
export function mergeCallerRolls(systemRoll, [first = {}, ...rest] = []) {
  const parts = [...(first.parts ?? []), ...(systemRoll.parts ?? [])];
  const options = { ...systemRoll.options, ...first.options };
  for (const key of ["advantage", "disadvantage"]) options[key] ||= systemRoll.options[key];
  return [{ parts, data: { ...systemRoll.data, ...first.data }, options }, ...rest];
}

function buildRollParts(actor, values) {
  const { parts, data } = D20Roll.constructParts(values, actor.getRollData());
  actor.addRollExhaustion(parts, data);
  return { parts, data };
}

async function buildD20Test(actor, { config, dialog, message, title, hookNames, systemRoll, flags }) {
  Object.assign(config, {
    halflingLucky: config.halflingLucky ?? actor.getFlag("dnd5e", "halflingLucky"),
    hookNames: [...(config.hookNames ?? []), ...hookNames, "d20Test"],
    rolls: mergeCallerRolls(systemRoll, config.rolls),
    subject: actor,
  });
  const data = {
    ...(IS_DND5E_6
      ? { type: flags.type === "save" ? "save" : "check", system: { ability: config.ability } }
      : { flags: { dnd5e: { messageType: "roll", roll: flags } } }),
    flavor: title,
    speaker: ChatMessage.getSpeaker({ actor }),
  };
  const dialogConfig = mergeObject({ options: { window: { title, subtitle: actor.name } } }, dialog);
  const rolls = await D20Roll.build(config, dialogConfig, mergeObject({ create: true, data }, message));
  return rolls.length ? rolls : null;
}

/** Roll a saving throw or an ability check. `kind` is "save" or "check". */
export async function rollAbility(actor, kind, callerConfig, dialog, message) {
  const { abilities, attributes, bonuses } = actor.system;
  const id = callerConfig.ability;
  const ability = abilities[id];
  const isSave = kind === "save";
  const name = isSave ? "SavingThrow" : "AbilityCheck";
  const systemRoll = buildRollParts(actor, {
    mod: ability?.mod,
    prof: (isSave && ability?.proficient * attributes.prof) || null,
    [`${id}${kind.capitalize()}Bonus`]: ability?.bonuses[kind],
    [`${kind}Bonus`]: bonuses.abilities[kind],
    cover: isSave && id === "dex" ? attributes.ac.cover : null,
  });
  const { mode, min } = ability?.[kind].roll ?? {};
  systemRoll.options = { advantage: mode === 1, disadvantage: mode === -1, minimum: min };
  const title = `${DND5E.abilities[id]?.label} ${isSave ? "Saving Throw" : "Ability Check"}`;
  const flags = { ability: id, type: isSave ? "save" : "ability" };
  const rolls = await buildD20Test(actor, {
    config: { ...callerConfig },
    dialog,
    message,
    title,
    hookNames: [name],
    systemRoll,
    flags,
  });
  if (rolls) Hooks.callAll(`dnd5e.roll${name}`, rolls, { ability: id, subject: actor });
  return rolls;
}

/** Roll a skill check. It fires the ability check's configuration hooks, but not `dnd5e.rollAbilityCheck`. */
export async function rollSkill(actor, callerConfig, dialog, message) {
  const { abilities, attributes, bonuses, skills } = actor.system;
  const skill = skills[callerConfig.skill];
  if (!skill) return actor.rollAbilityCheck(callerConfig, dialog, message);
  const ability = callerConfig.ability ?? skill.ability;
  const modes = [abilities[ability].check.roll, skill.roll].flatMap((roll) => roll.sources ?? roll.mode);
  const config = { advantage: modes.includes(1), disadvantage: modes.includes(-1), ...callerConfig, ability };
  const buildConfig = (process, roll, formData) => {
    const abilityId = formData?.get("ability") ?? process.ability;
    const { parts, data } = buildRollParts(actor, {
      mod: abilities[abilityId].mod,
      prof: Math.floor(skill.value * attributes.prof) || null,
      extraBonus: process.bonus,
      [`${abilityId}CheckBonus`]: abilities[abilityId].bonuses.check,
      skillBonus: bonuses.abilities.skill,
      abilityCheckBonus: bonuses.abilities.check,
    });
    Object.assign(roll, { parts: [...roll.parts, ...parts], data: { ...data, ...roll.data, abilityId } });
  };
  const rolls = await buildD20Test(actor, {
    config,
    dialog: mergeObject(
      { applicationClass: SkillToolRollConfigurationDialog, options: { buildConfig } },
      dialog,
    ),
    message,
    title: `${DND5E.abilities[ability].label} (${DND5E.skills[callerConfig.skill].label}) Check`,
    hookNames: ["skill", "abilityCheck"],
    systemRoll: { options: {} },
    flags: { skillId: callerConfig.skill, type: "skill" },
  });
  for (const hook of rolls ? ["dnd5e.rollSkill", "dnd5e.rollSkillV2"] : []) {
    Hooks.callAll(hook, rolls, { ability, skill: callerConfig.skill, subject: actor });
  }
  return rolls;
}
