// The public API and hooks for macros and other modules. See docs/macros.md.
/** @import { Bridge } from "./bridge.mjs" */
/** @import { WoundsWindow } from "./ui/wounds-window.mjs" */
import { isUnfinished } from "./core/table-store.mjs";
import { isTestUuid } from "./core/test-documents.mjs";
import { getActorByUuid, getDocumentActor, getEffectFlags } from "./foundry/documents.mjs";
import { t } from "./foundry/dom.mjs";
import { getArmedAim, setArmedAim } from "./services/aim-selection.mjs";
import { startTreatment } from "./services/treatment.mjs";
import { createAimSelection, openAimWindow } from "./ui/aim/window.mjs";
import { getControlledActor } from "./ui/token-tools.mjs";
import { listVisibleWounds } from "./ui/wounds-window.mjs";

/** @typedef {Actor | Token | TokenDocument} ActorReference */

/** @param {ActorReference} [reference] Defaults to the selected token, or the user's character. */
function resolveActor(reference) {
  const actor = !reference
    ? getControlledActor()
    : "actor" in reference
      ? getDocumentActor(reference)
      : getActorByUuid(reference.uuid);
  if (!actor) throw new Error(t("Aim.SelectToken"));
  return actor;
}

/** @param {Bridge} bridge @param {WoundsWindow} woundsWindow */
export function createApi(bridge, woundsWindow) {
  return Object.freeze({
    /** @param {ActorReference} [attacker] */
    aims: (attacker) => createAimSelection(resolveActor(attacker)).aims,
    /** @param {string | { part?: string, words?: string } | null} aim @param {ActorReference} [attacker] */
    arm: (aim, attacker) => {
      const { part, words } = typeof aim === "string" ? { part: aim, words: "" } : (aim ?? {});
      setArmedAim(resolveActor(attacker), part, words);
    },
    /** @param {ActorReference} [attacker] */
    armed: (attacker) => getArmedAim(resolveActor(attacker)) ?? null,
    /** @param {ActorReference} [creature] */
    wounds: (creature) => listVisibleWounds(resolveActor(creature)),
    /** @param {ActorReference} target @param {string} woundId @param {ActorReference} [helper] */
    treat: (target, woundId, helper) =>
      startTreatment(bridge, resolveActor(helper), resolveActor(target), woundId),
    /** @param {ActorReference} [attacker] */
    openAim: (attacker) => openAimWindow(resolveActor(attacker)),
    /** @param {ActorReference} [helper] */
    openWounds: (helper) => woundsWindow.showActors(resolveActor(helper)),
    /** @param {import("../shared/socket-client.mjs").Request} message */
    request: (message) => bridge.client.request(message),
  });
}

/** Call the `calledShots.wounded`, `calledShots.cured` and `calledShots.result` hooks. @param {Bridge} bridge */
export function registerApiHooks({ table }) {
  /** @param {"calledShots.wounded" | "calledShots.cured"} hook @returns {(effect: ActiveEffect) => void} */
  const createEffectListener = (hook) => (effect) => {
    const [flags, actor] = [getEffectFlags(effect), getActorByUuid(effect.parent?.uuid)];
    if (actor && !isTestUuid(actor.uuid) && flags && flags.key !== "summary")
      Hooks.callAll(hook, actor, { id: effect.id ?? "", key: flags.key, name: flags.name });
  };
  Hooks.on("createActiveEffect", createEffectListener("calledShots.wounded"));
  Hooks.on("deleteActiveEffect", createEffectListener("calledShots.cured"));

  /** The last revision passed to the result hook, by incident id. @type {Map<string, number>} */
  const emittedRevisions = new Map();
  table.subscribe(({ incidents }) => {
    for (const incident of incidents) {
      const { id, revision, card, carded } = incident;
      if (!table.writer || !card || carded || isUnfinished(incident)) continue;
      if (emittedRevisions.get(id) === revision) continue;
      emittedRevisions.set(id, revision);
      Hooks.callAll("calledShots.result", incident);
    }
  });
}
