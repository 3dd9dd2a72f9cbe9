import { CONST } from "../core/constants.mjs";
import { IS_DND5E_6 } from "../core/version.mjs";
import { staticID } from "./config.mjs";

const { ADD, MULTIPLY, DOWNGRADE, UPGRADE, OVERRIDE } = CONST.ACTIVE_EFFECT_MODES;

export const EXHAUSTION_ID = staticID("dnd5eexhaustion");
export const BLOODIED_ID = staticID("dnd5ebloodied");

const FORMULA_KEY_PATTERN =
  /^system\.(attributes\.(movement\.(speeds\.)?(walk|burrow|climb|fly|swim|bonus)|ac\.(bonus|min))|(.+\.)?bonuses\..+)$/;

/** Log a failure of `write`, which dnd5e does not await. It can fail if two tabs of one user both make it. */
export function logWriteFailure(write) {
  write.catch((error) => console.warn("dnd5e |", error));
}

/** Apply a change to `formula`. Speeds and bonuses stay formulas until all effects have been applied. */
function applyFormulaChange(formula, { mode, value }) {
  if (mode === OVERRIDE) return value;
  if (!formula) return mode === MULTIPLY ? formula : value;
  const combined = {
    [ADD]: `${formula} ${value.startsWith("-") ? "-" : "+"} ${value.replace(/^[+-]/, "")}`,
    [MULTIPLY]: `(${formula}) * (${value})`,
    [UPGRADE]: `max(${formula}, ${value})`,
    [DOWNGRADE]: `min(${formula}, ${value})`,
  };
  return combined[mode];
}

/**
 * Add a source of advantage (1) or disadvantage (-1) to `roll`. The two cancel regardless of their counts.
 */
export function addRollMode(roll, mode) {
  roll.sources ??= roll.mode ? [roll.mode] : [];
  if (Math.abs(mode) === 1) roll.sources.push(mode);
  roll.mode = roll.override ?? roll.sources.includes(1) - roll.sources.includes(-1);
  return roll.mode;
}

export class ActiveEffect5e extends ActiveEffect {
  get isTemporary() {
    return super.isTemporary || Boolean(this.flags.dnd5e?.isTemporary);
  }

  prepareData() {
    super.prepareData();
    if (this.id !== EXHAUSTION_ID) return;
    const level = this.flags.dnd5e?.exhaustionLevel ?? 1;
    this.name = `Exhaustion ${level}`;
    if (level >= 6) this.statuses.add("dead");
  }

  /** dnd5e 6 redirects the 5.3 speed keys to `movement.speeds`. */
  apply(actor, change) {
    const migratedKey = change.key.replace(/movement\.(walk|burrow|climb|fly|swim)$/, "movement.speeds.$1");
    return super.apply(actor, IS_DND5E_6 ? { ...change, key: migratedKey } : change);
  }

  _combineValues(actor, change, current, delta) {
    if (FORMULA_KEY_PATTERN.test(change.key)) return applyFormulaChange(current, change);
    if (!change.key.endsWith(".roll.mode") || current === undefined)
      return super._combineValues(actor, change, current, delta);
    const roll = foundry.utils.getProperty(actor, change.key.replace(/\.mode$/, ""));
    if (change.mode === OVERRIDE) roll.override = delta;
    return addRollMode(roll, change.mode === ADD ? delta : 0);
  }

  /** Create rider effects. Unconscious adds a separate Prone effect, which remains after it is deleted. */
  _onCreate(_data, _options, userId) {
    if (userId !== game.userId || !this.active || !(this.parent instanceof Actor)) return;
    const riders = Object.values(CONFIG.statusEffects)
      .filter(({ id }) => this.statuses.has(id))
      .flatMap((status) => status.riders ?? []);
    for (const id of riders) logWriteFailure(this.parent.toggleStatusEffect(id, { active: true }));
  }
}
