// A player's open prompts. They have their own window, as a card may be private or scrolled out of view.
import { getGmUserIds, getMessageFlags } from "../foundry/documents.mjs";
import { h, t } from "../foundry/dom.mjs";
import { onSocketMessage, sendSocketMessage } from "../foundry/socket.mjs";
import { renderAnswerButtons, renderQuestion } from "./question.mjs";
import { ElementWindow } from "./window.mjs";

class PromptWindow extends ElementWindow {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-asks",
    window: { title: "CALLEDSHOTS.Title" },
    position: { width: 360, top: 80 },
  };

  /** @type {PlayerPrompt[]} */
  #prompts = [];

  /** Reopens the window after the player has closed it. It is hidden while no prompt is open. */
  reopenButton = h(
    "button",
    {
      type: "button",
      id: "called-shots-reopen",
      class: "cs-status",
      "data-status": "asking",
      hidden: true,
      onclick: () => this.showPrompts(this.#prompts),
    },
    t("Ask.Reopen"),
  );

  /** @param {PlayerPrompt[]} prompts */
  showPrompts(prompts) {
    this.#prompts = prompts;
    this.reopenButton.hidden = !prompts.length;
    return prompts.length ? this.render({ force: true }) : this.close({ animate: false });
  }

  /** @param {string} promptId */
  removePrompt(promptId) {
    if (this.#prompts.some(({ id }) => id === promptId))
      this.showPrompts(this.#prompts.filter(({ id }) => id !== promptId));
  }

  /** @override */
  async renderContent() {
    const blocks = this.#prompts.map((prompt) =>
      renderQuestion(
        prompt.text,
        renderAnswerButtons(prompt, (option) =>
          sendSocketMessage({ type: "pick", prompt: prompt.id, option }, getGmUserIds()),
        ),
      ),
    );
    return [...blocks, h("p", { class: "hint" }, t("Ask.TimeOut"))];
  }
}

export function registerPromptWindow() {
  const promptWindow = new PromptWindow();
  onSocketMessage("asks", (payload, sender) => sender.isGM && promptWindow.showPrompts(payload.asks));

  /** @param {HTMLElement | null | undefined} players */
  const addReopenButton = (players) =>
    (players?.querySelector("#players-active") ?? players)?.append(promptWindow.reopenButton);
  Hooks.on("renderPlayers", (_app, element) => addReopenButton(element));
  addReopenButton(ui.players?.element);

  // Remove the prompt without waiting for the server, which may be down.
  Hooks.on("createChatMessage", (message) => {
    const flags = getMessageFlags(message);
    if (flags?.kind === "answer" && message.isAuthor) promptWindow.removePrompt(flags.prompt);
  });

  // The lease holder replies with this tab's prompts and an aim menu for its scene.
  const announcePresence = () => sendSocketMessage({ type: "here" }, getGmUserIds());
  Hooks.on("canvasReady", announcePresence);
  announcePresence();
}
