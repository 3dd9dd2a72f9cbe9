import { Collection } from "./collection.mjs";
import { connection } from "./connection.mjs";
import { CONST } from "./constants.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";

const DEFAULT_PERMISSIONS = { QUERY_USER: 1, SETTINGS_MODIFY: 3, ACTOR_CREATE: 3, TOKEN_CREATE: 3 };

class UserTargets extends Set {
  get ids() {
    return [...this].map((token) => token.id);
  }
}

export class User extends Document {
  static documentName = "User";

  static getDefaults() {
    return { name: undefined, role: 1, character: null, color: "#c9a46a" };
  }

  prepareData() {
    this.active ??= false;
    this.viewedScene ??= null;
    this.targets ??= new UserTargets();
  }

  get character() {
    return game.actors.get(this._source.character) ?? null;
  }

  set character(_id) {}

  /** True for assistants too. */
  get isGM() {
    return this.hasRole("ASSISTANT");
  }

  get isActiveGM() {
    return this === game.users.activeGM;
  }

  get isSelf() {
    return this.id === game.userId;
  }

  hasRole(role, { exact = false } = {}) {
    const level = CONST.USER_ROLES[role] ?? role;
    return exact ? this.role === level : this.role >= level;
  }

  hasPermission(permission) {
    return this.hasRole(DEFAULT_PERMISSIONS[permission] ?? "GAMEMASTER");
  }

  can(action) {
    return action in CONST.USER_ROLES ? this.hasRole(action) : this.hasPermission(action);
  }

  /** Send the query to every tab of this user, and resolve to the first response. */
  async query(name, data, { timeout } = {}) {
    if (!(name in CONFIG.queries)) throw new Error(`User query '${name}' is not registered`);
    if (!this.active) throw new Error(`User [${this.id}] is not active`);
    return connection.request("query", { to: this.id, name, data, timeout });
  }

  _onUpdateTokenTargets(ids = []) {
    const requestedTokens = new Set(ids.map((id) => canvas.tokens.get(id)).filter(Boolean));
    for (const token of this.targets.symmetricDifference(requestedTokens)) {
      this.targets[requestedTokens.has(token) ? "add" : "delete"](token);
      Hooks.callAll("targetToken", this, token, requestedTokens.has(token));
    }
  }
}

export class Users extends Collection {
  get players() {
    return this.filter((user) => !user.isGM);
  }

  get activeGM() {
    return this.getDesignatedUser((user) => user.active && user.isGM);
  }

  getDesignatedUser(condition) {
    return this.filter(condition).sort((a, b) => b.role - a.role || (a.id < b.id ? -1 : 1))[0] ?? null;
  }
}

connection.on("presence", ({ userId, active }) => {
  const user = game.users.get(userId);
  user.active = active;
  if (!active) user._onUpdateTokenTargets([]);
  ui.players.render();
  Hooks.callAll("userConnected", user, active);
});

connection.on("activity", ({ userId, sceneId, targets }) => {
  const user = game.users.get(userId);
  user.viewedScene = sceneId;
  user._onUpdateTokenTargets(sceneId === canvas.scene?.id ? targets : []);
});

// Foundry 13 does not pass the requesting user to the handler.
connection.on("query", async ({ ticket, name, data, timeout }) => {
  try {
    connection.send("answer", { ticket, result: await CONFIG.queries[name](data, { timeout }) });
  } catch (error) {
    connection.send("answer", { ticket, error: error.message });
  }
});
