import { DND5E } from "./config.mjs";

function computeRecovery(actor, config) {
  const { hp, exhaustion } = actor.system.attributes;
  const attributes = {};
  const deltas = { hitPoints: 0, hitDice: 0 };
  if (DND5E.restTypes[config.type].recoverHitPoints) {
    attributes.hp = { value: hp.max, temp: 0, tempmax: 0 };
    deltas.hitPoints = Math.max(0, hp.max - hp.value);
  }
  if (config.exhaustionDelta) attributes.exhaustion = Math.max(0, exhaustion + config.exhaustionDelta);
  return { deltas, dhp: deltas.hitPoints, dhd: 0, updateData: { system: { attributes } } };
}

/** Run a rest. Its hooks fire only on this page. World time advances only for a GM with `advanceTime`. */
export async function performRest(actor, callerConfig) {
  const { type } = callerConfig;
  const { duration, newDay = false, exhaustionDelta } = DND5E.restTypes[type];
  const config = {
    dialog: true,
    chat: true,
    advanceTime: false,
    duration: duration.normal,
    newDay,
    exhaustionDelta,
    ...callerConfig,
  };
  const title = `${type.capitalize()} Rest`;
  if (!Hooks.call(`dnd5e.pre${type.capitalize()}Rest`, actor, config)) return undefined;
  const dialogConfig = { window: { title }, ok: { action: "rest", label: "Rest" } };
  if (config.dialog && !(await foundry.applications.api.DialogV2.prompt(dialogConfig))) return undefined;
  if (!Hooks.call(`dnd5e.${type}Rest`, actor, config)) return undefined;

  const result = {
    type,
    newDay: config.newDay,
    longRest: type === "long",
    rolls: [],
    ...computeRecovery(actor, config),
  };
  if (!Hooks.call("dnd5e.preRestCompleted", actor, result, config)) return result;
  await actor.update(result.updateData, { isRest: true });
  if (config.advanceTime && game.user.isGM) await game.time.advance(config.duration * 60);
  if (config.chat) {
    const speaker = ChatMessage.getSpeaker({ actor });
    result.message = await ChatMessage.create({ type: "rest", system: { type }, speaker, flavor: title });
  }
  Hooks.callAll("dnd5e.restCompleted", actor, result, config);
  return result;
}
