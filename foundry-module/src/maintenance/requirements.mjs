// On an unknown version of Foundry or of the game system, the module checks the capabilities that it needs.
import {
  applyRollMode,
  buildEffectFields,
  buildKeyDeletion,
  getRollMode,
} from "../foundry/compatibility.mjs";
import { showNotification, t } from "../foundry/dom.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

const KNOWN_GENERATIONS = [13, 14];

/** @type {CapabilityChecks} */
const CORE_CAPABILITY_CHECKS = {
  "ChatMessage.applyMode": () => applyRollMode({}, getRollMode(true)).whisper?.toString(),
  "ActiveEffect#changes": () => buildEffectFields([], true),
  ForcedDeletion: () => Object.values(buildKeyDeletion("flags", "any"))[0] !== undefined,
};

export const getVersions = () => ({
  foundry: game.version,
  system: `${game.system.id} ${game.system.version}`,
});

export const isKnownVersion = () =>
  KNOWN_GENERATIONS.includes(game.release.generation) && getSystemAdapter().isKnownVersion();

/** Return the names of the failing checks. It stores nothing, and can run from the `setup` hook onwards. */
export function findMissingCapabilities() {
  const checks = { ...CORE_CAPABILITY_CHECKS, ...getSystemAdapter().capabilityChecks };
  return Object.keys(checks).filter((name) => {
    try {
      return !checks[name]();
    } catch (error) {
      console.warn(`Called Shots | ${name}`, error);
      return true;
    }
  });
}

/** @param {string[]} missingCapabilities */
export function notifyMissingCapabilities(missingCapabilities) {
  if (!missingCapabilities.length) return;
  const values = { ...getVersions(), missing: missingCapabilities.join("; ") };
  showNotification("warn", t("Versions.Missing", values), { permanent: true });
}
