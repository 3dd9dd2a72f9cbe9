import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { deepClone } from "./utils.mjs";

export class Setting extends Document {
  static documentName = "Setting";

  static getDefaults() {
    return { key: "", value: "null", user: null };
  }

  prepareData() {
    this.value = JSON.parse(this._source.value);
  }

  _onCreate(_data, options, userId) {
    this._onUpdate(null, options, userId);
  }

  _onUpdate(_changes, options, userId) {
    if (!this.user || this.user === game.userId)
      game.settings.settings.get(this.key)?.onChange?.(this.value, options, userId);
  }
}

export class ClientSettings {
  settings = new Map();
  menus = new Map();

  constructor(settingDocuments) {
    this.storage = new Map([
      ["client", localStorage],
      ["world", settingDocuments],
      ["user", settingDocuments],
    ]);
  }

  register(namespace, key, config) {
    const id = `${namespace}.${key}`;
    this.settings.set(id, { scope: "client", default: null, ...config, id, namespace, key });
  }

  registerMenu(namespace, key, config) {
    if (!(config.type?.prototype instanceof foundry.applications.api.ApplicationV2)) {
      throw new Error("You must provide a menu type that is an ApplicationV2 subclass");
    }
    this.menus.set(`${namespace}.${key}`, { ...config, namespace, key: `${namespace}.${key}` });
  }

  #requireConfig(namespace, key) {
    const config = this.settings.get(`${namespace}.${key}`);
    if (!config) throw new Error(`"${namespace}.${key}" is not a registered game setting`);
    return config;
  }

  #findSettingDocument({ id, scope }) {
    const user = scope === "user" ? game.userId : null;
    return this.storage.get(scope).find((setting) => setting.key === id && setting.user === user);
  }

  get(namespace, key) {
    const config = this.#requireConfig(namespace, key);
    const json =
      config.scope === "client"
        ? localStorage.getItem(config.id)
        : this.#findSettingDocument(config)?._source.value;
    const value = json ? JSON.parse(json) : deepClone(config.default);
    return value !== null && [String, Number, Boolean].includes(config.type) ? config.type(value) : value;
  }

  /** Store a setting. All tabs of a browser share a client setting, but only this tab runs its `onChange`. */
  async set(namespace, key, value, options = {}) {
    const config = this.#requireConfig(namespace, key);
    const json = JSON.stringify(value ?? config.default);
    if (config.scope !== "client") await this.#saveSettingDocument(config, json, options);
    else if (localStorage.getItem(config.id) !== json) {
      localStorage.setItem(config.id, json);
      config.onChange?.(this.get(namespace, key), options);
      Hooks.callAll("clientSettingChanged", config.id, this.get(namespace, key), options);
    }
    return this.get(namespace, key);
  }

  #saveSettingDocument(config, value, options) {
    if (!game.ready) throw new Error("You may not set a World-level Setting before the Game is ready");
    const user = config.scope === "user" ? game.userId : null;
    return (
      this.#findSettingDocument(config)?.update({ value }, options) ??
      Setting.create({ key: config.id, value, user }, options)
    );
  }
}

/** World time is stored in the world setting `core.time`, so only a GM can change it. */
export class GameTime {
  constructor() {
    const onChange = (time, options, userId) => {
      const delta = time - this.worldTime;
      this.worldTime = time;
      Hooks.callAll("updateWorldTime", time, delta, options, userId);
    };
    game.settings.register("core", "time", { scope: "world", type: Number, default: 0, onChange });
    this.worldTime = game.settings.get("core", "time");
  }

  advance(seconds, options) {
    return this.set(this.worldTime + seconds, options);
  }

  set(time, options) {
    return game.settings.set("core", "time", time, options);
  }
}
