// ChatMessage. Every page receives every message, including whispers and flags; only rendering hides them.
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { cleanHTML, parseHTML } from "./html.mjs";
import { Roll } from "./roll.mjs";
import { escapeHTML } from "./utils.mjs";

const getId = (value) => value?.id ?? value;

export class ChatMessage extends Document {
  static documentName = "ChatMessage";

  static getDefaults() {
    return {
      type: "base",
      system: {},
      style: 0,
      author: game.userId,
      timestamp: Date.now(),
      title: "",
      flavor: "",
      content: "",
      speaker: { scene: null, actor: null, token: null },
      whisper: [],
      blind: false,
      rolls: [],
      sound: null,
    };
  }

  static cleanData(data) {
    const cleaned = super.cleanData(data);
    if (cleaned.author) cleaned.author = getId(cleaned.author);
    if (cleaned.whisper) cleaned.whisper = cleaned.whisper.map(getId);
    if (cleaned.rolls)
      cleaned.rolls = cleaned.rolls.map((roll) => (typeof roll === "string" ? roll : JSON.stringify(roll)));
    return cleaned;
  }

  /**
   * Sanitize `content` and `flavor` before sending. Foundry does this on its server, with the same result.
   */
  static _preOperation(_action, entries) {
    for (const entry of entries) {
      for (const key of ["content", "flavor"]) if (entry[key]) entry[key] = cleanHTML(entry[key]);
    }
  }

  prepareData() {
    this.author = game.users.get(this._source.author) ?? null;
    this.rolls = this._source.rolls.map((json) => Roll.fromJSON(json));
  }

  get isAuthor() {
    return this.author === game.user;
  }

  get isRoll() {
    return this.rolls.length > 0;
  }

  get alias() {
    return this.speaker.alias || this.speakerActor?.name || this.author?.name || "";
  }

  get speakerActor() {
    return ChatMessage.getSpeakerActor(this.speaker);
  }

  /** A private roll is visible to all, with its values masked. A GM cannot see other users' whispers. */
  get visible() {
    return !this.whisper.length || this.isRoll || this.isAuthor || this.whisper.includes(game.userId);
  }

  get isContentVisible() {
    if (!this.isRoll || !this.whisper.length) return this.visible;
    return this.whisper.includes(game.userId) || (this.isAuthor && !this.blind);
  }

  static getWhisperRecipients(name) {
    if (/^(gm|dm)$/i.test(name)) return game.users.filter((user) => user.isGM);
    if (/^players$/i.test(name)) return game.users.players;
    return game.users.filter((user) => [user.name, user.character?.name].includes(name));
  }

  static applyRollMode(data, rollMode) {
    const mode = rollMode === "roll" ? game.settings.get("core", "rollMode") : rollMode;
    if (mode === "publicroll") data.whisper = [];
    else if (mode === "selfroll") data.whisper = [game.userId];
    else if (!data.whisper?.length) data.whisper = this.getWhisperRecipients("GM").map(getId);
    data.blind = mode === "blindroll";
    return data;
  }

  applyRollMode(rollMode) {
    this.updateSource(ChatMessage.applyRollMode({ whisper: this.whisper }, rollMode));
  }

  /** Build the speaker data. With no token on the viewed scene, the alias is the actor's name. */
  static getSpeaker({ scene, actor, token, alias } = {}) {
    const candidates = actor ? actor.getActiveTokens() : canvas.tokens.controlled;
    const speakerToken =
      token ?? actor?.token ?? candidates.find(({ controlled }) => controlled) ?? candidates[0];
    const tokenDocument = speakerToken?.document ?? speakerToken;
    if (tokenDocument)
      return {
        scene: tokenDocument.parent.id,
        token: tokenDocument.id,
        actor: tokenDocument.actorId,
        alias: alias ?? tokenDocument.name,
      };
    const speakerActor = actor ?? game.user.character;
    const name = alias ?? speakerActor?.name ?? game.user.name;
    return {
      scene: (scene ?? canvas.scene)?.id ?? null,
      token: null,
      actor: speakerActor?.id ?? null,
      alias: name,
    };
  }

  static getSpeakerActor(speaker) {
    return (
      game.scenes.get(speaker.scene)?.tokens.get(speaker.token)?.actor ??
      game.actors.get(speaker.actor) ??
      null
    );
  }

  async _preCreate(_data, { rollMode }) {
    if (rollMode && this.isRoll) this.applyRollMode(rollMode);
  }

  async renderHTML() {
    const message = this.toObject();
    const isPrivate = !this.isContentVisible;
    if (isPrivate) message.flavor = `${escapeHTML(this.author.name)} privately rolled some dice`;
    if (this.isRoll && (isPrivate || !message.content.includes("<"))) {
      message.content = (await Promise.all(this.rolls.map((roll) => roll.render({ isPrivate })))).join("");
    }
    const alias = isPrivate ? this.author.name : this.alias;
    const cssClass = [this.whisper.length && "whisper", this.blind && "blind"].filterJoin(" ");
    const element =
      parseHTML(`<li class="chat-message message flexcol ${cssClass}" data-message-id="${this.id}">
      <header class="message-header flexrow">
        <h4 class="message-sender">${escapeHTML(alias)}</h4><span class="message-metadata"></span>
        <span class="flavor-text">${message.flavor}</span>
      </header>
      <div class="message-content">${message.content}</div>
    </li>`);
    const context = { message, user: game.user, author: this.author, alias, cssClass };
    Hooks.callAll("renderChatMessageHTML", this, element, context);
    return element;
  }

  _onCreate() {
    ui.chat.postOne(this);
  }

  _onUpdate() {
    ui.chat.updateMessage(this);
  }

  _onDelete() {
    ui.chat.deleteMessage(this.id);
  }
}
