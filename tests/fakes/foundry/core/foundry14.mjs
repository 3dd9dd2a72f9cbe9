// Foundry 14 overrides of the documents: message modes, the effect format and the deletion operator.
import { ActiveEffect as ActiveEffect13 } from "./active-effect.mjs";
import { ChatMessage as ChatMessage13 } from "./chat-message.mjs";
import { CONST } from "./constants.mjs";
import { reportDeprecation } from "./version.mjs";

const CHANGE_TYPES = ["custom", "multiply", "add", "downgrade", "upgrade", "override"];
const ROLL_MODE_BY_MESSAGE_MODE = {
  public: "publicroll",
  gm: "gmroll",
  blind: "blindroll",
  self: "selfroll",
};
const SHOW_ICON = { NEVER: 0, CONDITIONAL: 1, ALWAYS: 2 };

export const constants = Object.freeze({
  ...CONST,
  ACTIVE_EFFECT_SHOW_ICON: SHOW_ICON,
  get ACTIVE_EFFECT_MODES() {
    reportDeprecation("CONST.ACTIVE_EFFECT_MODES");
    return CONST.ACTIVE_EFFECT_MODES;
  },
});

export const modes = Object.fromEntries(
  [...Object.keys(ROLL_MODE_BY_MESSAGE_MODE), "ic"].map((id) => [id, { label: id.capitalize() }]),
);

const toMessageMode = (mode) =>
  Object.keys(ROLL_MODE_BY_MESSAGE_MODE).find((id) => ROLL_MODE_BY_MESSAGE_MODE[id] === mode) ?? mode;

export class ChatMessage extends ChatMessage13 {
  /**
   * Apply `mode` to `data`. A Foundry 13 name such as `gmroll` is not recognized, and gives a public message.
   */
  static applyMode(data, mode = game.settings.get("core", "messageMode")) {
    return ChatMessage13.applyRollMode(data, ROLL_MODE_BY_MESSAGE_MODE[mode] ?? "publicroll");
  }

  applyMode(mode) {
    this.updateSource(ChatMessage.applyMode({ whisper: this.whisper }, mode));
  }

  static applyRollMode(data, mode) {
    reportDeprecation("ChatMessage.applyRollMode");
    return this.applyMode(data, mode === "roll" ? undefined : toMessageMode(mode));
  }

  applyRollMode(mode) {
    this.updateSource(ChatMessage.applyRollMode({ whisper: this.whisper }, mode));
  }

  /** dnd5e 5.3 still passes `rollMode`, with either a Foundry 13 or a Foundry 14 mode name. */
  async _preCreate(_data, { rollMode, messageMode = toMessageMode(rollMode) }) {
    if (messageMode && this.isRoll) this.applyMode(messageMode);
  }
}

export class ActiveEffect extends ActiveEffect13 {
  static getDefaults() {
    const { changes, ...rest } = super.getDefaults();
    const duration = { value: null, units: "seconds", expiry: null, expired: false };
    return { ...rest, system: { changes }, duration, showIcon: SHOW_ICON.CONDITIONAL };
  }

  /** Clean the data, and migrate top-level `changes` in the Foundry 13 format. */
  static cleanData({ changes, ...data }) {
    const sourceChanges = changes ?? data.system?.changes;
    const cleanChange = ({
      key = "",
      value = "",
      mode = 2,
      type = CHANGE_TYPES[mode],
      phase = "initial",
      priority = null,
    }) => {
      if (typeof type !== "string") this._throwValidationError("changes.type: must be a string");
      return { key, value, type, phase, priority };
    };
    return super.cleanData(
      sourceChanges ? { ...data, system: { ...data.system, changes: sourceChanges.map(cleanChange) } } : data,
    );
  }

  /**
   * The changes in the Foundry 13 format, which the fake applies. It does not implement the `final` phase.
   */
  get changes() {
    return this.system.changes
      .filter(({ phase }) => phase === "initial")
      .map(({ type, value, ...rest }) => ({
        ...rest,
        mode: CHANGE_TYPES.indexOf(type),
        value: String(value),
      }));
  }

  /** In Foundry 14 only a duration makes an effect temporary; a status does not. */
  get isTemporary() {
    return Number.isFinite(this.duration.value);
  }

  get _hasTokenIcon() {
    return (
      this.showIcon === SHOW_ICON.ALWAYS || (this.showIcon === SHOW_ICON.CONDITIONAL && this.isTemporary)
    );
  }

  static async fromStatusEffect(...args) {
    const effect = await super.fromStatusEffect(...args);
    effect.updateSource({ showIcon: SHOW_ICON.ALWAYS });
    return effect;
  }
}
