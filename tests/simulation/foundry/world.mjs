// A minimal Foundry world. Writes commit asynchronously, atomically and in order, then call every tab's hooks.

/** Foundry's collections iterate over their values. */
export class Collection extends Map {
  get contents() {
    return [...this.values()];
  }
  filter = (predicate) => this.contents.filter(predicate);
  map = (transform) => this.contents.map(transform);
  some = (predicate) => this.contents.some(predicate);
  find = (predicate) => this.contents.find(predicate);
  [Symbol.iterator] = () => this.values();
}

/** Apply `changes` as Foundry does: expand dotted keys, merge objects, and delete keys prefixed with `-=`. */
export function mergeChanges(target, changes) {
  for (const [path, value] of Object.entries(changes)) {
    const keys = path.split(".");
    const lastKey = keys.pop();
    const parent = keys.reduce((object, key) => (object[key] ??= {}), target);
    if (lastKey.startsWith("-=")) delete parent[lastKey.slice(2)];
    else parent[lastKey] = value?.constructor === Object ? mergeChanges(parent[lastKey] ?? {}, value) : value;
  }
  return target;
}

export class World {
  actors = new Collection();
  messages = new Collection();
  combats = new Collection();
  scenes = new Collection();
  time = { worldTime: 0 };
  /** The open tabs, and the one whose code is running. */
  tabs = [];
  currentTab = null;
  /** The id of each operation, once for every write of it that changed a value. */
  appliedOperationIds = [];
  /** Everything that the module stored where players can read it. */
  publicTexts = [];
  /** Called as soon as a tab's operation, or its deletion of an effect, has committed. */
  onOperation = () => {};
  onEffectDeleted = () => {};
  #lastWriteTime = 0;

  constructor(clock, random) {
    Object.assign(this, { clock, random });
  }

  /** Schedule `commit` for the current tab. It runs even if that tab has closed. */
  scheduleWrite(commit) {
    const { clock, currentTab: tab } = this;
    this.#lastWriteTime = Math.max(this.#lastWriteTime, clock.now + this.random.nextDelay(600));
    return new Promise((resolve) => {
      clock.scheduleAt(this.#lastWriteTime, null, () => {
        commit(tab);
        clock.scheduleAfter(0, tab, resolve);
      });
    });
  }

  broadcastHook(hook, ...args) {
    for (const tab of this.tabs) this.clock.scheduleAfter(0, tab, () => tab.callHook(hook, ...args));
  }

  addMessage(id, data) {
    const message = {
      id,
      author: {},
      rolls: [{ options: {} }],
      speaker: {},
      whisper: [],
      timestamp: Date.now(),
      ...data,
    };
    message.update = (changes) =>
      this.scheduleWrite(() => {
        mergeChanges(message, changes);
        this.broadcastHook("updateChatMessage", message, changes);
      });
    this.messages.set(id, message);
    this.broadcastHook("createChatMessage", message);
  }
}
