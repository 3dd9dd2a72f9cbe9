// A system without an adapter writes only the new HP. The one exception is a change typed into a token's bar.
import { getDataPaths } from "../../foundry/data-paths.mjs";
import { isWorldPaired } from "../../foundry/settings.mjs";
import { buildCauseUpdate } from "../../services/hp-reports.mjs";
import { getHealedAmount } from "./actors.mjs";

export function registerHpChangeHooks() {
  Hooks.on("modifyTokenAttribute", ({ value, isDelta }, updates) => {
    const cause = { damage: Math.max(0, -value), healing: Math.max(0, value) };
    if (isDelta && isWorldPaired() && (getDataPaths().hp ?? "") in updates)
      Object.assign(updates, buildCauseUpdate({ cause }));
    return true;
  });
}

/** @type {SystemAdapter["inferHpChangeSource"]} */
export const inferHpChangeSource = (actor, changes) =>
  getHealedAmount(actor, changes) ? { cause: { manual: true } } : null;
