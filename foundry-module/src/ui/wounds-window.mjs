// The window of wounds, cures and first aid. A player sees only data that is stored in the world.
/** @import { Bridge } from "../bridge.mjs" */
import {
  getActorByUuid,
  getEffectFlags,
  getModuleEffects,
  getPublicName,
  getTargetedActors,
} from "../foundry/documents.mjs";
import { createButton, h, t } from "../foundry/dom.mjs";
import { getStoredMenu } from "../foundry/settings.mjs";
import { getAimsForTarget } from "../services/aim-selection.mjs";
import { startTreatment } from "../services/treatment.mjs";
import { fetchPartHpItems } from "./part-hp.mjs";
import { createPublicDiagram } from "./public-diagram.mjs";
import { ElementWindow } from "./window.mjs";

/** List the wounds of `actor`. A user who does not own it sees only those in the public aim menu.
 * @param {GameActor} actor */
export function listVisibleWounds(actor) {
  const publicWounds = getStoredMenu()?.bodies?.[actor.uuid]?.wounds ?? [];
  return getModuleEffects(actor).flatMap((effect) => {
    const [flags, publicWound] = [
      getEffectFlags(effect),
      publicWounds.find((wound) => wound.effect === effect.id),
    ];
    if (!flags || !effect.id || flags.key === "summary" || !(publicWound || actor.isOwner)) return [];
    const text = new DOMParser().parseFromString(effect.description, "text/html").body.textContent ?? "";
    const { key, name } = flags;
    return {
      id: effect.id,
      key,
      name,
      text,
      part: publicWound?.site?.id ?? null,
      treatable: Boolean(publicWound?.treatable),
    };
  });
}

export class WoundsWindow extends ElementWindow {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-wounds",
    window: { title: "CALLEDSHOTS.Wounds.Title" },
    position: { width: 500 },
  };

  /** The helper is first. @type {string[]} */
  #actorUuids = [];

  /** @param {Bridge} bridge */
  constructor(bridge) {
    super();
    this.bridge = bridge;
  }

  /** Show `helper` and the actors that this user targets. @param {GameActor} helper */
  showActors(helper) {
    const actors = [helper, ...getTargetedActors()];
    this.#actorUuids = [...new Set(actors.map(({ uuid }) => uuid))];
    return this.render({ force: true });
  }

  /** @override */
  async renderContent() {
    const [helper, ...targets] = this.#actorUuids.map(getActorByUuid);
    if (!helper) return [];
    const actors = [helper, ...targets.filter((actor) => !!actor)];
    const sections = await Promise.all(actors.map((actor) => this.#renderSection(helper, actor)));
    return [...sections, !targets.length && h("p", { class: "hint" }, t("Wounds.Hint"))];
  }

  /** @param {GameActor} helper @param {GameActor} actor */
  async #renderSection(helper, actor) {
    const menu = getStoredMenu();
    const wounds = listVisibleWounds(actor).map(({ id, name, text, treatable }) =>
      h(
        "div",
        { class: "cs-wound cs-standing" },
        h("strong", {}, name),
        h("p", {}, text),
        treatable &&
          createButton(t("Wounds.Treat", { name: getPublicName(helper) }), () =>
            startTreatment(this.bridge, helper, actor, id),
          ),
      ),
    );
    const partHpItems = game.user.isGM ? await fetchPartHpItems(this.bridge, actor.uuid) : [];
    return h(
      "section",
      { class: "cs-picker" },
      h(
        "div",
        { class: "cs-diagram" },
        createPublicDiagram(getAimsForTarget(menu, actor.uuid), menu?.bodies?.[actor.uuid]),
      ),
      h(
        "div",
        { class: "cs-list" },
        h("h3", {}, getPublicName(actor)),
        wounds.length ? wounds : h("p", { class: "hint" }, t("Wounds.None")),
        h("ul", { class: "cs-figures" }, partHpItems),
      ),
    );
  }
}
