// The viewed scene and the controlled and targeted tokens of one page. No geometry, lighting or vision.
import { connection } from "./connection.mjs";
import { Hooks } from "./hooks.mjs";

function broadcastActivity() {
  connection.send("activity", { sceneId: canvas.scene?.id, targets: game.user.targets.ids });
  dispatchEvent(new Event("fake-foundry:change"));
}

export class Token {
  controlled = false;

  constructor(document) {
    this.document = document;
  }

  get id() {
    return this.document.id;
  }

  get name() {
    return this.document.name;
  }

  get actor() {
    return this.document.actor;
  }

  get scene() {
    return this.document.parent;
  }

  get isOwner() {
    return this.document.isOwner;
  }

  get isVisible() {
    return !this.document.hidden || game.user.isGM;
  }

  get visible() {
    return this.isVisible;
  }

  get isTargeted() {
    return game.user.targets.has(this);
  }

  setTarget(targeted = true, { releaseOthers = true } = {}) {
    const retainedIds = releaseOthers ? [] : game.user.targets.ids.filter((id) => id !== this.id);
    canvas.tokens.setTargets(targeted ? [...retainedIds, this.id] : retainedIds);
  }

  control({ releaseOthers = true } = {}) {
    if (!this.isOwner) return false;
    if (releaseOthers) for (const other of canvas.tokens.controlled) if (other !== this) other.release();
    this.#setControlled(true);
    return true;
  }

  release() {
    this.#setControlled(false);
    return true;
  }

  #setControlled(controlled) {
    if (this.controlled === controlled) return;
    this.controlled = controlled;
    Hooks.callAll("controlToken", this, controlled);
    dispatchEvent(new Event("fake-foundry:change"));
  }
}

class TokenLayer {
  get placeables() {
    return canvas.scene?.tokens.map((token) => token.object) ?? [];
  }

  get controlled() {
    return this.placeables.filter((token) => token.controlled);
  }

  get(id) {
    return canvas.scene?.tokens.get(id)?.object;
  }

  setTargets(ids) {
    game.user._onUpdateTokenTargets([...ids]);
    broadcastActivity();
  }
}

export class Canvas {
  scene = null;
  ready = false;
  tokens = new TokenLayer();

  async draw(scene) {
    for (const token of this.tokens.controlled) token.release();
    for (const user of game.users) user._onUpdateTokenTargets([]);
    Object.assign(this, { scene, ready: true });
    game.user.viewedScene = scene.id;
    broadcastActivity();
    Hooks.call("canvasReady", this);
  }
}
