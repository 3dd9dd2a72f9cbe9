import { IS_DND5E_6 } from "../core/version.mjs";
import { aggregateDamageRolls, DamageRoll } from "./dice.mjs";
import { renderResistButton } from "./legendary-resistance.mjs";
import { getAmmunition, getMessageField } from "./message-data.mjs";

const { escapeHTML, parseHTML } = foundry.utils;

/** The GM's damage tray. It stores no state, so a second click applies the damage again. */
class DamageApplicationElement extends HTMLElement {
  connectedCallback() {
    this.chatMessage = game.messages.get(this.closest("[data-message-id]").dataset.messageId);
    this.innerHTML = `<div class="card-tray damage-tray"><ul class="targets unlist"></ul>
      <button class="apply-damage" type="button" data-action="applyDamage">Apply</button></div>`;
    this.querySelector("button").addEventListener("click", () => this.#applyDamage());
    for (const { name, actor } of this.#getTargets()) {
      // Each preview fires the calculation hooks.
      const { amount } = actor.calculateDamage(this.damages, this.#getDamageOptions());
      const row = `<li class="target" data-target-uuid="${actor.uuid}">${escapeHTML(name)}
        <span class="calculated damage">${(-amount || 0).signedString()}</span></li>`;
      this.querySelector("ul").append(parseHTML(row));
    }
  }

  #getDamageOptions() {
    return { multiplier: 1, originatingMessage: this.chatMessage };
  }

  /** Return the message's targets, or the controlled tokens if it has none. */
  #getTargets() {
    const descriptors = getMessageField(this.chatMessage, "targets") ?? [];
    const targets = descriptors.map(({ name, uuid, actor }) => ({
      name,
      actor: fromUuidSync(actor ?? uuid),
    }));
    return (targets.length ? targets : canvas.tokens.controlled).filter(({ actor }) => actor);
  }

  async #applyDamage() {
    for (const { actor } of this.#getTargets()) {
      await actor.applyDamage(this.damages, {
        ...this.#getDamageOptions(),
        isDelta: true,
        origin: this.chatMessage,
      });
    }
  }
}

customElements.define("damage-application", DamageApplicationElement);

export class ChatMessage5e extends ChatMessage {
  /** In dnd5e 6, `system.origin` resolves to the message document. */
  prepareData() {
    super.prepareData();
    if (IS_DND5E_6 && this.type === "attack")
      Object.defineProperty(this.system, "ammunitionItem", { get: () => getAmmunition(this) ?? null });
    if (!IS_DND5E_6 || !this._source.system.origin) return;
    Object.defineProperty(this.system, "origin", {
      get: () => game.messages.get(getMessageField(this, "origin")) ?? null,
    });
  }

  getOriginatingMessage() {
    return game.messages.get(getMessageField(this, "origin")) ?? this;
  }

  getAssociatedActor() {
    return this.speakerActor ?? undefined;
  }

  getAssociatedItem() {
    const { id, uuid } = getMessageField(this, "item") ?? {};
    const consumedItem = this.getOriginatingMessage().system.deltas?.deleted?.find(({ _id }) => _id === id);
    const parent = this.getAssociatedActor();
    return (
      fromUuidSync(uuid) ??
      (consumedItem && parent ? new Item.implementation(consumedItem, { parent }) : undefined)
    );
  }

  getAssociatedActivity() {
    return this.getAssociatedItem()?.system.activities.get(getMessageField(this, "activity")?.id);
  }

  getAssociatedRolls(type) {
    return game.messages
      .filter((message) => getMessageField(message, "origin") === this.id)
      .filter((message) => message.isRoll && (!type || getMessageField(message, "type") === type))
      .sort((a, b) => a.timestamp - b.timestamp);
  }

  _getDamages() {
    const rolls = this.rolls.filter((roll) => roll instanceof DamageRoll);
    return aggregateDamageRolls(rolls, { respectProperties: true }).map(({ total, options }) => ({
      value: Math.max(0, total),
      type: options.type,
      properties: new Set(options.properties),
    }));
  }

  /** The context menu action. It applies the damage to the controlled tokens, and passes no `origin`. */
  applyChatCardDamage(_element, multiplier) {
    const negateHealing = (damage) =>
      damage.type in CONFIG.DND5E.healingTypes ? { ...damage, value: -damage.value } : damage;
    const applyToToken = ({ actor }) =>
      actor?.applyDamage(this._getDamages().map(negateHealing), {
        multiplier,
        isDelta: true,
        originatingMessage: this,
      });
    return Promise.all(canvas.tokens.controlled.map(applyToToken));
  }

  /** Trays are added after `renderChatMessageHTML` and before `dnd5e.renderChatMessage`. */
  async renderHTML(options) {
    const element = await super.renderHTML(options);
    const content = element.querySelector(".message-content");
    if (this.type === "usage") this._bindButtons(content);
    else if (this.isContentVisible) {
      if (getMessageField(this, "type") === "attack") this._renderTargets(content);
      renderResistButton(this, content);
      const damages = this._getDamages();
      if (damages.length && game.user.isGM) {
        content.append(Object.assign(document.createElement("damage-application"), { damages }));
      }
    }
    Hooks.callAll("dnd5e.renderChatMessage", this, element);
    return element;
  }

  _bindButtons(content) {
    const canUse = game.user.isGM || this.isAuthor || this.getAssociatedActor()?.isOwner;
    for (const button of content.querySelectorAll(".card-buttons button")) {
      button.hidden = !canUse;
      button.addEventListener("click", (event) => {
        this.getAssociatedActivity()?.chatActions[button.dataset.action]?.[1](event, this);
      });
    }
  }

  _renderTargets(content) {
    const visibility = game.user.isGM ? "all" : game.settings.get("dnd5e", "attackRollVisibility");
    const targets = getMessageField(this, "targets") ?? [];
    if (visibility === "none" || !targets.length) return;
    const [roll] = this.rolls;
    const rows = targets.map(({ name, actor, uuid = actor, ac }) => {
      // A null AC compares as 0, so in 5.3 total cover shows as a hit.
      const miss = (IS_DND5E_6 && ac === null) || (!roll.isCritical && (roll.isFumble || roll.total < ac));
      return `<li class="target ${miss ? "miss" : "hit"}" data-uuid="${uuid}" data-miss="${miss}">
        <div class="name">${escapeHTML(name)}</div>${visibility === "all" ? `<div class="ac">${ac ?? "∞"}</div>` : ""}</li>`;
    });
    content.append(
      parseHTML(
        `<div class="card-tray targets-tray"><ul class="unlist evaluation">${rows.join("")}</ul></div>`,
      ),
    );
  }
}
