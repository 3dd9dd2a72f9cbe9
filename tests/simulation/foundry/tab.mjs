// A browser tab: the module's real bridge, writer and HP hooks, with Foundry's globals backed by the simulated
// world.
import { Bridge, reportError } from "../../../foundry-module/src/bridge.mjs";
import { createKeyedScheduler } from "../../../foundry-module/src/core/keyed-scheduler.mjs";
import { setSystemAdapter } from "../../../foundry-module/src/foundry/system-adapter.mjs";
import { registerHpReportHook } from "../../../foundry-module/src/services/hp-reports.mjs";
import { registerWriter } from "../../../foundry-module/src/sync/writer.mjs";
import { registerDamageTrayHook } from "../../../foundry-module/src/systems/dnd5e/hooks/damage-tray.mjs";
import { registerHpChangeHooks } from "../../../foundry-module/src/systems/dnd5e/hooks/hp-changes.mjs";
import { FakeWebSocket } from "./network.mjs";
import { simulatedAdapter } from "./system-adapter.mjs";
import { mergeChanges } from "./world.mjs";

const SETTINGS = { world: "id", menu: "1:{}", paths: {}, pairings: {} };

const getProperty = (object, path) =>
  object?.[path] ?? path.split(".").reduce((parent, key) => parent?.[key], object);

/** @param {string[]} errors Receives the stack of each error that the module reports. */
export function installGlobals(world, network, errors) {
  const { clock, random, actors, messages, combats, scenes, time } = world;
  const i18n = { localize: String, format: String };
  Object.assign(globalThis, {
    game: {
      actors,
      messages,
      combats,
      scenes,
      time,
      i18n,
      user: { isGM: true },
      world: { id: "world" },
      modules: new Map(),
      settings: { get: (_namespace, key) => SETTINGS[key] },
      release: { generation: 13 },
    },
    Hooks: {
      on: (hook, listener) => world.currentTab.addListener(hook, listener),
      onError: (_location, error) => errors.push(error.stack),
    },
    location: new URL("http://localhost:30000"),
    ui: { notifications: { error() {}, warn() {}, info() {} } },
    foundry: {
      utils: {
        escapeHTML: String,
        flattenObject: (object) => object,
        mergeObject: mergeChanges,
        setProperty: (object, path, value) => mergeChanges(object, { [path]: value }),
        getProperty,
        hasProperty: (...args) => getProperty(...args) !== undefined,
      },
    },
    dnd5e: { config: { conditionTypes: {} } },
    fromUuidSync: (uuid) =>
      actors.get(uuid) ?? actors.find(({ placedToken }) => placedToken.uuid === uuid)?.placedToken,
    WebSocket: FakeWebSocket.bind(null, network, world),
    setTimeout: (callback, delay) => clock.scheduleAfter(Math.ceil(delay), world.currentTab, callback),
    clearTimeout: (event) => clock.cancel(event),
  });
  setSystemAdapter(simulatedAdapter);
  globalThis.navigator ??= {};
  Math.clamp = (value, low, high) => Math.min(high, Math.max(low, value));
  Date.now = () => clock.now;
  Math.random = () => random.nextFloat();
  crypto.getRandomValues = (bytes) => bytes.map(() => random.nextInteger(0, 255));
}

export class Tab {
  isOpen = true;
  #listeners = {};

  /** @param {string} [token] Omitted for a player's tab, which never connects. */
  constructor(world, token) {
    this.world = world;
    if (token) world.tabs.push(this);
    world.clock.scheduleAfter(0, this, () => {
      this.bridge = new Bridge();
      const { client, table } = this.bridge;
      registerHpReportHook();
      registerDamageTrayHook(this.bridge);
      registerHpChangeHooks();
      if (!token) return;
      registerWriter(this.bridge);
      const scheduleIncident = createKeyedScheduler(
        (id) => this.#handleIncident(table.incidents.get(id)),
        reportError,
      );
      table.subscribe(({ incidents }) => incidents.map(({ id }) => scheduleIncident(id)));
      client.setCredentials({ address: "ws://localhost/ws", token, world: "world" });
    });
  }

  activate() {
    this.world.currentTab = this;
  }

  addListener(hook, listener) {
    this.#listeners[hook] = [...(this.#listeners[hook] ?? []), listener];
  }

  /** Return false if a listener cancels the action. Only a hook with `pre` in its name can be cancelled. */
  callHook(hook, ...args) {
    return (this.#listeners[hook] ?? []).every(
      (listener) => listener(...args) !== false || !hook.includes("pre"),
    );
  }

  close() {
    this.isOpen = false;
    this.world.tabs = this.world.tabs.filter((tab) => tab !== this);
  }

  /** Substitute for the writer's cards and prompts, which need a DOM. */
  async #handleIncident(incident) {
    const { client, table } = this.bridge;
    if (!table.writer || !incident) return;
    const { id, prompt } = incident;
    if (prompt?.to === "host") {
      const { type, parts, multiplier } = prompt.question;
      const actor = this.world.actors.get(prompt.creature);
      const answer =
        type === "defences"
          ? { type: "figure", amount: simulatedAdapter.computeDamageTaken(actor, parts, multiplier) }
          : null;
      await client.request({ type: "answer", incident: id, key: prompt.key, answer });
    } else if (incident.card && !incident.carded) {
      if (!incident.private) this.world.publicTexts.push(JSON.stringify(incident.public));
      if (incident.status !== "open") await this.bridge.cardConfirmations.confirmCard(incident);
    }
  }
}
