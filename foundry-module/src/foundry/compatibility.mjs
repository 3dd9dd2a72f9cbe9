// Every difference between Foundry 13 and 14. The published types describe 13, so 14's API needs casts.

const isFoundry14 = () => game.release.generation >= 14;

/**
 * Return the private or public roll mode. On Foundry 14, a system may treat a Foundry 13 name as public.
 * @param {boolean} isPrivate
 */
export function getRollMode(isPrivate) {
  const [privateMode, publicMode] = isFoundry14() ? ["gm", "public"] : ["gmroll", "publicroll"];
  return /** @type {CONST.DICE_ROLL_MODES} */ (isPrivate ? privateMode : publicMode);
}

/**
 * Set the recipients of the message `data` from a roll mode.
 * @param {ChatMessage.CreateData} data
 * @param {string} [mode] Defaults to the mode that the user has selected in chat.
 * @returns {ChatMessage.CreateData}
 */
export function applyRollMode(data, mode) {
  const [setting, method] = isFoundry14() ? ["messageMode", "applyMode"] : ["rollMode", "applyRollMode"];
  const selectedMode = mode ?? game.settings.get("core", /** @type {"rollMode"} */ (setting));
  return ChatMessage[/** @type {"applyRollMode"} */ (method)](data, /** @type {never} */ (selectedMode));
}

/** Build the update data that deletes `key` from the object at `path`. @param {string} path @param {string} key */
export function buildKeyDeletion(path, key) {
  return isFoundry14()
    ? { [`${path}.${key}`]: Reflect.get(globalThis, "_del") }
    : { [`${path}.-=${key}`]: null };
}

/**
 * Build the effect fields that hold `additions`.
 * @param {AdditiveChange[]} additions
 * @param {boolean} showsIcon Whether the token shows the effect's icon. Only Foundry 14 has this field.
 */
export function buildEffectFields(additions, showsIcon) {
  if (!isFoundry14()) {
    const mode = CONST.ACTIVE_EFFECT_MODES.ADD;
    return { changes: additions.map((change) => ({ ...change, value: String(change.value), mode })) };
  }
  const { ALWAYS, NEVER } = Reflect.get(CONST, "ACTIVE_EFFECT_SHOW_ICON");
  const changes = additions.map((change) => ({ ...change, type: "add", phase: "initial" }));
  return { system: { changes }, showIcon: showsIcon ? ALWAYS : NEVER };
}
