import { Collection } from "./collection.mjs";
import { connection, ModuleSocket } from "./connection.mjs";
import { getDocumentClass } from "./database.mjs";
import { Hooks } from "./hooks.mjs";
import { Localization } from "./i18n.mjs";
import { ClientKeybindings } from "./keybindings.mjs";
import { Notifications } from "./notifications.mjs";
import { ClientSettings, GameTime } from "./settings.mjs";
import { Users } from "./user.mjs";
import { IS_FOUNDRY_14 } from "./version.mjs";

class Scenes extends Collection {
  get active() {
    return this.find((scene) => scene.active);
  }

  get viewed() {
    return canvas.scene ?? undefined;
  }

  get current() {
    return this.viewed ?? this.active;
  }
}

class Combats extends Collection {
  get active() {
    return this.find((combat) => combat.isActive);
  }
}

const COLLECTIONS = [
  ["User", "users", Users],
  ["Actor", "actors", Collection],
  ["Item", "items", Collection],
  ["Scene", "scenes", Scenes],
  ["Combat", "combats", Combats],
  ["ChatMessage", "messages", Collection],
];

export class Game {
  #data;
  ready = false;
  collections = new Map();
  socket = new ModuleSocket();
  keybindings = new ClientKeybindings();
  canvas = canvas;

  constructor(data) {
    this.#data = data;
    const { userId, world, system, release, modules, language } = data;
    Object.assign(this, {
      userId,
      world,
      system,
      release,
      version: `${release.generation}.${release.build}`,
    });
    this.modules = new Collection(modules.map((manifest) => [manifest.id, { ...manifest, active: true }]));
    this.i18n = new Localization(language);
  }

  /** Null during `init`, before the world's documents are loaded. */
  get user() {
    return this.users?.get(this.userId) ?? null;
  }

  /** The active combat on the viewed scene. It is null for a GM who views another scene. */
  get combat() {
    return this.combats.active ?? null;
  }

  #loadCollection(type, collection) {
    this.collections.set(type, collection);
    for (const source of this.#data.documents[type])
      collection.set(source._id, new (getDocumentClass(type))(source));
    return collection;
  }

  async initialize(renderInterface) {
    this.settings = new ClientSettings(this.#loadCollection("Setting", new Collection()));
    this.time = new GameTime();
    Hooks.callAll("init");
    // In Foundry 14, `core.rollMode` no longer reflects the user's choice.
    this.settings.register("core", "rollMode", { type: String, default: "publicroll" });
    if (IS_FOUNDRY_14) this.settings.register("core", "messageMode", { type: String, default: "public" });
    this.settings.register("core", "language", { type: String, default: this.i18n.lang });
    await this.i18n.initialize();
    for (const [type, name, cls] of COLLECTIONS) this[name] = this.#loadCollection(type, new cls());
    for (const id of this.#data.activeUsers) this.users.get(id).active = true;
    Hooks.callAll("setup");
    ui.notifications = new Notifications();
    await renderInterface();
    await this.scenes.active?.view();
    this.ready = true;
    Hooks.callAll("ready");
    connection.resume();
  }
}
