// ActiveEffect in the Foundry 13 format: top-level `changes` with numeric modes. Effects never expire.
import { CONST } from "./constants.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { getProperty, setProperty } from "./utils.mjs";

const MODES = CONST.ACTIVE_EFFECT_MODES;

/** Parse a change's value `text` as the type of `current`, the value that it modifies. */
function castChangeValue(text, current) {
  if (typeof current === "number") return Number(text) || 0;
  if (typeof current === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function combineValues(mode, current, delta) {
  if (current instanceof Set)
    return new Set([...(mode === MODES.OVERRIDE ? [] : current), ...[delta].flat()]);
  if (mode === MODES.OVERRIDE) return delta;
  if (mode === MODES.MULTIPLY) return typeof current === "number" ? current * delta : current;
  if (current === undefined || current === null) return delta;
  if (mode === MODES.UPGRADE) return typeof current === "number" ? Math.max(current, delta) : current;
  if (mode === MODES.DOWNGRADE) return typeof current === "number" ? Math.min(current, delta) : current;
  if (typeof current === "boolean") return current || Boolean(delta);
  return Array.isArray(current) ? current.concat(delta) : current + delta;
}

export class ActiveEffect extends Document {
  static documentName = "ActiveEffect";

  static getDefaults() {
    const durationKeys = ["seconds", "rounds", "turns", "startTime", "startRound", "startTurn", "combat"];
    return {
      name: undefined,
      img: null,
      type: "base",
      system: {},
      changes: [],
      disabled: false,
      duration: Object.fromEntries(durationKeys.map((key) => [key, null])),
      description: "",
      origin: null,
      tint: "#ffffff",
      transfer: true,
      statuses: [],
      sort: 0,
    };
  }

  static cleanData(data) {
    const cleaned = super.cleanData(data);
    if (
      cleaned.img &&
      !/\.(apng|avif|bmp|gif|jpe?g|png|svg|tiff|webp)(\?.*)?$|^data:image\//i.test(cleaned.img)
    ) {
      this._throwValidationError("img: does not have a valid file extension");
    }
    if (cleaned.statuses) cleaned.statuses = [...cleaned.statuses];
    if (cleaned.changes) {
      cleaned.changes = cleaned.changes.map(({ key = "", value = "", mode = MODES.ADD, priority = null }) => {
        if (!Number.isInteger(Number(mode))) this._throwValidationError("changes.mode: must be an integer");
        return { key, value: String(value), mode: Number(mode), priority };
      });
    }
    return cleaned;
  }

  static async fromStatusEffect(statusId, options) {
    const status = Object.values(CONFIG.statusEffects).find(({ id }) => id === statusId);
    if (!status) throw new Error(`Invalid status ID "${statusId}"`);
    const statuses = [statusId, ...(status.statuses ?? [])];
    return new this.implementation({ ...status, name: game.i18n.localize(status.name), statuses }, options);
  }

  prepareData() {
    this.statuses = new Set(this.statuses);
  }

  get isSuppressed() {
    return false;
  }

  get active() {
    return !this.disabled && !this.isSuppressed;
  }

  get target() {
    return this.parent?.actor ?? this.parent;
  }

  get isTemporary() {
    const { seconds, rounds, turns } = this.duration;
    return (seconds ?? (rounds || turns)) > 0 || this.statuses.size > 0;
  }

  get _hasTokenIcon() {
    return this.isTemporary;
  }

  apply(actor, change) {
    const current = getProperty(actor, change.key);
    const delta = castChangeValue(change.value, current);
    const changes = {};
    if (change.mode === MODES.CUSTOM) Hooks.call("applyActiveEffect", actor, change, current, delta, changes);
    else changes[change.key] = this._combineValues(actor, change, current, delta);
    for (const [key, value] of Object.entries(changes)) setProperty(actor, key, value);
    return changes;
  }

  /** Return the changed value. A system overrides this for fields whose type redefines the modes. */
  _combineValues(_actor, change, current, delta) {
    return combineValues(change.mode, current, delta);
  }
}
