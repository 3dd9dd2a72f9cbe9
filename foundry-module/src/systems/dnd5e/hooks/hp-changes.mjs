// Determines the cause and the full amount of each HP change that dnd5e makes on this tab.
/** @import * as P from "../../../../types/protocol.js" */
import { getActiveEffectFlags, isPrivateMessage } from "../../../foundry/documents.mjs";
import { isWorldPaired } from "../../../foundry/settings.mjs";
import { buildCauseUpdate } from "../../../services/hp-reports.mjs";
import { isFormUpdate } from "../forms.mjs";
import { createHpAdapter, getMaxHpLoss, HP_PATHS, TEMP_MAX_HP_PATH } from "../hit-points.mjs";

/** The rest that each actor is completing. @type {WeakMap<GameActor, P.HpCause>} */
const pendingRests = new WeakMap();

export function registerHpChangeHooks() {
  /** The temporary HP granted, by the options that `applyDamage` passes to both hooks. @type {WeakMap<object, number>} */
  const tempGrants = new WeakMap();
  /** @param {object} updates @param {HpChangeSource} source */
  const declareSource = (updates, source) =>
    void (isWorldPaired() && Object.assign(updates, buildCauseUpdate(source)));

  Hooks.on("dnd5e.calculateDamage", (_actor, { temp }, options) => void tempGrants.set(options, temp));

  Hooks.on("dnd5e.preApplyDamage", (_actor, amount, updates, options) => {
    const { isDelta, originatingMessage: message } = options;
    // A total typed into the token's bar also passes through `applyDamage`.
    if (isDelta === false) return;
    const temp = tempGrants.get(options) ?? 0;
    if (!amount && !temp) return;
    declareSource(updates, {
      cause: { damage: Math.max(0, amount), healing: Math.max(0, -amount), temp },
      messageId: message?.id ?? undefined,
      isPrivate: Boolean(message && isPrivateMessage(message)),
    });
  });

  Hooks.on("dnd5e.rollHitDie", (rolls, { subject, updates }) => {
    if (!(HP_PATHS.hp in updates.actor)) return;
    const value = rolls.reduce((sum, { total = 0 }) => sum + total, 0);
    const result = subject.calculateDamage([{ type: "healing", value }], { invertHealing: false });
    declareSource(updates.actor, { cause: { healing: result ? result.amount : value } });
  });

  Hooks.on("dnd5e.rollDeathSave", (_rolls, { updates }) => {
    if (updates && HP_PATHS.hp in updates)
      declareSource(updates, { cause: { healing: Number(updates[HP_PATHS.hp]) } });
  });

  Hooks.on("dnd5e.preRestCompleted", keepLoweredMaximum);

  // dnd5e lists the numbers in `updateData` on the rest's chat card, so the cause is not added to it.
  Hooks.on("dnd5e.preRestCompleted", (actor, { updateData }, { exhaustionDelta = 0 }) => {
    const values = foundry.utils.flattenObject(updateData);
    pendingRests.set(actor, {
      restores_hp: HP_PATHS.hp in values,
      clears_temp: HP_PATHS.temp in values,
      recovers_exhaustion: HP_PATHS.exhaustion in values ? Math.max(0, -exhaustionDelta) : 0,
    });
  });
}

/**
 * Stop a long rest from restoring the maximum HP that wounds have taken. The server does that when they end.
 * @param {Actor5e} actor @param {{ updateData: object }} result
 */
function keepLoweredMaximum(actor, result) {
  const values = /** @type {Record<string, number>} */ (foundry.utils.flattenObject(result.updateData));
  if (!(TEMP_MAX_HP_PATH in values)) return;
  const woundLoss = getActiveEffectFlags(actor).reduce((sum, { maxHpLoss = 0 }) => sum + maxHpLoss, 0);
  const loss = Math.min(woundLoss, getMaxHpLoss(actor));
  if (!loss) return;
  const hp = Math.max(0, values[HP_PATHS.hp] - loss);
  result.updateData = { ...values, [TEMP_MAX_HP_PATH]: -loss, [HP_PATHS.hp]: hp };
}

/** @type {SystemAdapter["inferHpChangeSource"]} */
export function inferHpChangeSource(actor, changes, options) {
  if ("isRest" in options) {
    const cause = pendingRests.get(actor);
    return cause && Object.values(cause).some(Boolean) ? { cause } : null;
  }
  // Levelling up and changing form are neither damage nor healing. They reach the server as sheets.
  if ("isAdvancement" in options || isFormUpdate(actor, changes)) return null;
  const current = createHpAdapter(/** @type {Actor5e} */ (actor)).readState();
  const isChanged = /** @type {const} */ (["hp", "temp"]).some((key) => {
    const value = foundry.utils.getProperty(changes, HP_PATHS[key]);
    return value !== undefined && Number(value) !== current[key];
  });
  return isChanged ? { cause: { manual: true } } : null;
}
