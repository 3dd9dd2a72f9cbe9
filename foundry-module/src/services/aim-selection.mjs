// The aims available to an attacker, read from the stored public menu, and the attacker's selection.
/** @import * as P from "../../types/protocol.js" */
import { t } from "../foundry/dom.mjs";
import { getStoredMenu } from "../foundry/settings.mjs";

/** Aims selected before the attack, by attacker UUID. @type {Map<string, { part: string, words: string, maneuverDc?: number }>} */
const armedAims = new Map();

/** @param {{ uuid: string }} actor */
export const getArmedAim = (actor) => armedAims.get(actor.uuid);

/** Set the aim of the next attack of `actor`. Empty `part` and `words` clear it. @param {GameActor} actor @param {number} [maneuverDc] */
export function setArmedAim(actor, part = "", words = "", maneuverDc = undefined) {
  if (part || words) armedAims.set(actor.uuid, { part, words, ...(maneuverDc && { maneuverDc }) });
  else if (!armedAims.delete(actor.uuid)) return;
  Hooks.callAll("calledShots.armed", actor, getArmedAim(actor) ?? null);
}

/** @param {P.PublicMenu | null} menu @param {string} [targetUuid] */
export const getAimsForTarget = (menu, targetUuid = "") =>
  menu?.aims[menu.creatures[targetUuid] ?? menu.default] ?? [];

export class AimSelection {
  /** Set when the server replies, if this user may see odds. @type {P.Odds | undefined} */
  odds;

  /** @param {GameActor} actor @param {TokenDocument | null} target @param {boolean} hasAims False offers no aims. */
  constructor(actor, target, hasAims = Boolean(target)) {
    const worldMenu = hasAims ? getStoredMenu() : null;
    const menu =
      worldMenu?.who_may_aim === (actor.hasPlayerOwner ? "monsters" : "players") ? null : worldMenu;
    const targetUuid = target?.actor?.uuid ?? "";
    const costs = menu?.costs?.[actor.uuid] ?? {};
    this.actor = actor;
    this.target = target;
    /** @type {P.PublicAim[]} */
    this.aims = getAimsForTarget(menu, targetUuid).map((aim) =>
      aim.fixed
        ? aim
        : { ...aim, ...menu?.aim_overrides?.[actor.uuid]?.[aim.kind], cost: costs[aim.kind] ?? aim.cost },
    );
    this.body = menu?.bodies?.[targetUuid];
    this.acceptsWords = Boolean(menu?.own_words) && this.aims.length > 0;
    this.acceptsManeuver = Boolean(menu?.maneuvers) && this.aims.length > 0;

    const { part = "", words = "", maneuverDc } = getArmedAim(actor) ?? {};
    const armedAim =
      this.aims.find((aim) => aim.part === part) ?? this.aims.find(({ kind }) => kind === part);
    /** The id of the selected part, or "" for none. */
    this.part = armedAim?.part ?? "";
    /** The player's free-text description of the effect, which the GM rules on. */
    this.words = this.acceptsWords ? words : "";
    /** The save DC, if the shot is a Battle Master maneuver. */
    this.maneuverDc = this.acceptsManeuver ? maneuverDc : undefined;
  }

  /** The selected aim, or undefined for an unaimed attack. @returns {P.PublicAim | undefined} */
  get aim() {
    const aim = this.#findAim();
    return aim && this.maneuverDc ? { ...aim, ac: 0, mode: "normal", cost: t("Picker.ManeuverCost") } : aim;
  }

  /** @returns {P.PublicAim | undefined} */
  #findAim() {
    const selectedAim = this.aims.find(({ part }) => part === this.part);
    if (!this.words) return selectedAim;
    const { mode } = selectedAim ?? this.aims[0];
    return { part: this.part, kind: "effect", name: "", text: this.words, cost: t("Picker.Ruled"), mode };
  }
}

/**
 * Return how far above the target's AC a roll with `aim` must be to hit the target at all.
 * @param {P.PublicAim | undefined} aim
 * @param {boolean} hasDisadvantage Disadvantage from another source voids an aim that costs disadvantage.
 */
export function getRequiredAcBonus(aim, hasDisadvantage) {
  const isVoid = aim?.mode === "disadvantage" && hasDisadvantage;
  return !aim || aim.fallback || isVoid ? 0 : (aim.ac ?? 0);
}
