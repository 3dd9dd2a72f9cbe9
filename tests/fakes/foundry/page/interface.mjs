// The panels around the chat log. Each render replaces a panel's content, including what a module added.
import { ChatLog } from "./chat-log.mjs";
import { SettingsConfig } from "./settings-config.mjs";

const { escapeHTML } = foundry.utils;

const renderButton = (action, label, attributes = "") =>
  `<button type="button" data-action="${action}" ${attributes}>${escapeHTML(label)}</button>`;

class Panel extends foundry.applications.api.ApplicationV2 {
  static DEFAULT_OPTIONS = { tag: "aside", window: { frame: false } };

  _replaceHTML(html, content) {
    content.innerHTML = html;
  }
}

class Players extends Panel {
  static DEFAULT_OPTIONS = { id: "players" };

  async _renderHTML() {
    const renderRow = (user) => `<li class="player ${user.isSelf ? "self" : ""}" data-user-id="${user.id}">
      <span class="player-name">${escapeHTML(user.name)}${user.isGM ? " [GM]" : ""}</span></li>`;
    const rows = game.users.filter((user) => user.active).map(renderRow);
    return `<div id="players-active"><ol class="players-list plain">${rows.join("")}</ol>
      <div id="performance-stats"></div></div>`;
  }
}

class SceneNavigation extends Panel {
  static DEFAULT_OPTIONS = {
    id: "scene-navigation",
    tag: "nav",
    actions: {
      viewScene: (_event, { dataset }) => game.scenes.get(dataset.sceneId).view(),
      openSettings: () => game.settings.sheet.render(true),
    },
  };

  async _renderHTML() {
    const renderTab = (scene) =>
      renderButton("viewScene", scene.name, `data-scene-id="${scene.id}" aria-pressed="${scene.isView}"`);
    return game.scenes.map(renderTab).join("") + renderButton("openSettings", "Game Settings");
  }
}

class CombatTracker extends Panel {
  static DEFAULT_OPTIONS = { id: "combat" };

  async _renderHTML() {
    const { combat } = game;
    const clock = `<p class="hint">World time: ${game.time.worldTime} s</p>`;
    if (!combat) return `<h3>No encounter</h3>${clock}`;
    const renderRow = (
      combatant,
    ) => `<li class="combatant ${combatant === combat.combatant ? "active" : ""}" data-combatant-id="${combatant.id}">
      ${escapeHTML(combatant.name)}<span>${combatant.initiative ?? ""}</span></li>`;
    const gmControls = {
      previousRound: "«",
      previousTurn: "‹",
      nextTurn: "›",
      nextRound: "»",
      endCombat: "End",
    };
    let controls = combat.combatant?.isOwner ? { nextTurn: "End Turn" } : {};
    if (game.user.isGM) controls = combat.started ? gmControls : { startCombat: "Begin Combat" };
    return `<h3>Round ${combat.round}</h3>${clock}
      <ol class="combat-tracker plain">${combat.turns
        .filter((combatant) => combatant.visible)
        .map(renderRow)
        .join("")}</ol>
      <nav class="combat-controls flexrow">${Object.entries(controls)
        .map((entry) => renderButton(...entry))
        .join("")}</nav>`;
  }

  _onClickAction(_event, { dataset }) {
    game.combat[dataset.action]?.();
  }
}

/** Replaces the canvas. Unlike Foundry, it shows HP and speed to every user. */
class Board extends Panel {
  static DEFAULT_OPTIONS = {
    id: "board",
    tag: "div",
    actions: {
      target(event, { dataset }) {
        const token = canvas.tokens.get(dataset.tokenId);
        token.setTarget(!token.isTargeted, { releaseOthers: !event.shiftKey });
      },
      control: (_event, target) => canvas.tokens.get(target.closest(".token").dataset.tokenId).control(),
    },
  };

  async _renderHTML() {
    return canvas.tokens.placeables
      .filter((token) => token.isVisible && token.actor)
      .map(Board.#renderToken)
      .join("");
  }

  static #renderToken({ id, name, actor, controlled, isTargeted, isOwner, document }) {
    const genericAttributes = {
      hp: { ...actor.system.hp, effectiveMax: actor.system.hp?.max },
      movement: { walk: "", units: "" },
    };
    const { hp, movement } = actor.system.attributes ?? genericAttributes;
    const classes = [isTargeted && "targeted", controlled && "controlled", document.hidden && "unseen"];
    const renderIcon = (effect) =>
      `<li><img src="${escapeHTML(effect.img)}" alt="">${escapeHTML(effect.name)}</li>`;
    return `<div class="token ${classes.filterJoin(" ")}" data-action="target" data-token-id="${id}">
      <h3 class="name">${escapeHTML(name)}</h3>
      <meter value="${hp.value}" max="${hp.effectiveMax}"></meter>
      <p><span class="hp">${hp.value} / ${hp.effectiveMax}${hp.temp ? ` +${hp.temp}` : ""}</span> HP ·
        <span class="speed">${(movement.speeds ?? movement).walk} ${movement.units}</span></p>
      <ul class="effects plain">${actor.appliedEffects
        .filter(({ img, _hasTokenIcon }) => img && _hasTokenIcon)
        .map(renderIcon)
        .join("")}</ul>
      ${isOwner ? renderButton("control", "Select") : ""}</div>`;
  }
}

/** Replaces the actor sheet of the controlled token, or of the user's character. */
class Hotbar extends Panel {
  static DEFAULT_OPTIONS = {
    id: "hotbar",
    actions: { use: (event, { dataset }) => fromUuidSync(dataset.uuid).use({ event }) },
  };

  async _renderHTML() {
    const actor = canvas.tokens.controlled[0]?.actor ?? game.user.character;
    const items = actor?.items.filter((item) => item.system.activities?.size) ?? [];
    return items.map((item) => renderButton("use", item.name, `data-uuid="${item.uuid}"`)).join("");
  }
}

export async function renderInterface() {
  game.settings.sheet = new SettingsConfig();
  Object.assign(ui, { chat: new ChatLog(), players: new Players(), nav: new SceneNavigation() });
  Object.assign(ui, { combat: new CombatTracker(), hotbar: new Hotbar() });
  const reactivePanels = [ui.nav, ui.combat, ui.hotbar, new Board()];
  await Promise.all([ui.chat, ui.players, ...reactivePanels].map((app) => app.render({ force: true })));
  addEventListener("fake-foundry:change", () => {
    for (const app of reactivePanels) app.render();
  });
}
