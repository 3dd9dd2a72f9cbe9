// Records healing rolls, rests and curing spells, with their source.
/** @import * as P from "../../../../types/protocol.js" */
import {
  getActorByUuid,
  getMessageFlags,
  getTargetedActors,
  isPrivateMessage,
} from "../../../foundry/documents.mjs";
import { isWorldPaired } from "../../../foundry/settings.mjs";
import { buildHealingUpdate, isHealingTracked } from "../../../services/healing.mjs";
import { createHpAdapter } from "../hit-points.mjs";
import { getActivity, getItem } from "../messages.mjs";
import { getHealingAim, renderHealingAimField } from "../ui/aimed-healing.mjs";
import { setMessageFlags } from "./rolls.mjs";
import { getScrollSpell, registerScrollHook } from "./scrolls.mjs";

export function registerHealingHooks() {
  registerScrollHook();

  Hooks.on("renderRollConfigurationDialog", ({ config }, element) => {
    const { subject } = config;
    if (subject && "item" in subject && subject.type === "heal")
      renderHealingAimField(config, subject.actor, element);
  });

  // Store the source at roll time, because the last potion is deleted before its healing is applied.
  Hooks.on("dnd5e.postDamageRollConfiguration", (_rolls, process, _dialog, message) => {
    const { subject } = process;
    if (isWorldPaired() && subject && "item" in subject && subject.type === "heal") {
      setMessageFlags(message, {
        kind: "healing",
        source: getHealingSource(subject.item),
        level: subject.item.system.level ?? 0,
        aim: getHealingAim(process),
      });
    }
  });

  Hooks.on("dnd5e.preApplyDamage", (actor, amount, updates, { originatingMessage, midi }) => {
    if (amount >= 0 || !isHealingTracked(actor)) return;
    const message = originatingMessage ?? game.messages.get(midi?.itemCardUuid?.split(".").at(-1) ?? "");
    const healing = readHealing(message, midi);
    const isPrivate = Boolean(message && isPrivateMessage(message));
    if (!healing && !isPrivate) return;
    const { source = "other", level, aim } = healing ?? {};
    const part = (aim?.actor === actor.uuid && aim.part) || null;
    Object.assign(
      updates,
      buildHealingUpdate(actor, { amount: -amount, source, level, part }, { isPrivate }),
    );
  });

  // The rest's `deltas` include its hit dice, each of which has its own record.
  /** The HP before the rest's own update, by its result. @type {WeakMap<object, number>} */
  const hpBeforeRests = new WeakMap();
  Hooks.on("dnd5e.preRestCompleted", (actor, result) => {
    if (getActorByUuid(actor.uuid)) hpBeforeRests.set(result, createHpAdapter(actor).readState().hp);
  });

  Hooks.on("dnd5e.restCompleted", (actor, result) => {
    const [{ type }, previousHp] = [result, hpBeforeRests.get(result)];
    if (previousHp === undefined || !isHealingTracked(actor) || (type !== "short" && type !== "long")) return;
    const amount = Math.max(0, createHpAdapter(actor).readState().hp - previousHp);
    actor.update(buildHealingUpdate(actor, { amount, source: `${type}-rest` }, { previousHp }));
  });

  // The caster may not own the target, so a spell is recorded on its usage card. The server decides if it cures.
  Hooks.on("dnd5e.preCreateUsageMessage", ({ actor, item, target, type }, message) => {
    const scroll = getScrollSpell(item);
    if ((item.type !== "spell" && !scroll) || !["heal", "utility"].includes(type)) return;
    const isCastOnSelf = !game.user.targets.size || target?.affects?.type === "self";
    const caster = getActorByUuid(actor?.uuid);
    const targets = (isCastOnSelf && caster ? [caster] : getTargetedActors())
      .filter(isHealingTracked)
      .map(({ uuid }) => uuid);
    if (targets.length) setMessageFlags(message, { kind: "spell", targets, scroll });
  });
}

/**
 * Return the source of the healing in `message`. A module that rolls onto the usage card stores no flags.
 * @param {ChatMessage | undefined} message @param {MidiDamageOptions} [midi]
 * @returns {Omit<MessageFlagsOf<"healing">, "kind"> | null}
 */
function readHealing(message, midi) {
  const flags = message && getMessageFlags(message);
  if (flags?.kind === "healing") return flags;
  const item = message && (midi || getActivity(message)?.type === "heal") && getItem(message);
  if (item) return { source: getHealingSource(item), level: item.system.level ?? 0 };
  return midi?.itemType === "spell" ? { source: "magic", level: 0 } : null;
}

/** @param {Item5e} item @returns {P.Remedy["source"]} */
function getHealingSource({ type, identifier, system }) {
  if (identifier === "regeneration") return "regeneration";
  const isMagical = type === "spell" || system.properties?.has("mgc") || system.type?.value === "potion";
  return isMagical ? "magic" : "other";
}
