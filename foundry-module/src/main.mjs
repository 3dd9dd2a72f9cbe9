import { createApi, registerApiHooks } from "./api.mjs";
import { Bridge } from "./bridge.mjs";
import { MODULE_ID } from "./core/ids.mjs";
import { registerSettings } from "./foundry/settings.mjs";
import { getSystemAdapter, setSystemAdapter } from "./foundry/system-adapter.mjs";
import {
  findMissingCapabilities,
  isKnownVersion,
  notifyMissingCapabilities,
} from "./maintenance/requirements.mjs";
import { SelfTestWindow, UninstallWindow } from "./maintenance/windows.mjs";
import { registerHpReportHook } from "./services/hp-reports.mjs";
import { registerOddsService } from "./services/odds.mjs";
import { registerTurnReminders } from "./services/reminders.mjs";
import { registerStatusToggle } from "./services/status-toggle.mjs";
import { registerWriter } from "./sync/writer.mjs";
import * as systems from "./systems/index.mjs";
import { registerActionKeybindings } from "./ui/action-keybindings.mjs";
import { registerGmSectionHook } from "./ui/card/gm-section-hook.mjs";
import { registerCreatureWindow } from "./ui/creature-window.mjs";
import { registerHpCheckWindow } from "./ui/hp-check-window.mjs";
import { registerPromptWindow } from "./ui/prompt-window.mjs";
import { registerIndicator } from "./ui/settings/indicator.mjs";
import { PairingWindow } from "./ui/settings/pairing-window.mjs";
import { PathsWindow } from "./ui/settings/paths-window.mjs";
import { RulesWindow } from "./ui/settings/rules-window.mjs";
import { registerTokenTools } from "./ui/token-tools.mjs";
import { registerSettingsMenu } from "./ui/window.mjs";
import { WoundsWindow } from "./ui/wounds-window.mjs";

/** @type {Record<string, SystemAdapter | undefined>} */
const adaptersBySystemId = systems;
const bridge = new Bridge();

Hooks.once("init", () => {
  setSystemAdapter(adaptersBySystemId[game.system.id] ?? systems.default);
  registerSettings(() => bridge.connect());
  registerSettingsMenu(PairingWindow, bridge);
  registerSettingsMenu(RulesWindow, bridge);
  registerSettingsMenu(SelfTestWindow, bridge);
  registerSettingsMenu(UninstallWindow, bridge);
  registerSettingsMenu(PathsWindow, bridge);
  const woundsWindow = new WoundsWindow(bridge);
  registerTokenTools(woundsWindow);
  registerActionKeybindings(bridge);
  Object.assign(game.modules.get(MODULE_ID), { bridge, api: createApi(bridge, woundsWindow) });
});

// At `setup`, `game.user` is available and the chat log has not been rendered yet.
Hooks.once("setup", () => {
  if (!isKnownVersion()) bridge.missingCapabilities = findMissingCapabilities();
  if (game.user.isGM) registerIndicator(bridge);
  if (bridge.missingCapabilities.length) return;
  registerHpReportHook();
  registerTurnReminders();
  registerStatusToggle();
  registerOddsService(bridge);
  registerApiHooks(bridge);
  getSystemAdapter().registerHooks(bridge);
  if (!game.user.isGM) return;
  registerGmSectionHook(bridge);
  registerHpCheckWindow(bridge);
  registerCreatureWindow(bridge);
  registerWriter(bridge);
});

Hooks.once("ready", () => {
  if (game.user.isGM) notifyMissingCapabilities(bridge.missingCapabilities);
  if (bridge.missingCapabilities.length) return;
  if (!game.user.isGM) return registerPromptWindow();
  bridge.connect();
  document.addEventListener("visibilitychange", () => bridge.client.retryNow());
});
