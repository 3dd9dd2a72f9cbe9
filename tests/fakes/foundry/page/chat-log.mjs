export class ChatLog extends foundry.applications.api.ApplicationV2 {
  static DEFAULT_OPTIONS = {
    id: "chat",
    tag: "section",
    classes: ["chat-sidebar"],
    window: { frame: false },
  };

  /** Resolves when the render queue is empty. Messages render serially, after the hooks of their write. */
  idle = Promise.resolve();

  async _renderHTML() {
    return '<div class="chat-scroll"><ol class="chat-log plain themed theme-light"></ol></div>';
  }

  _replaceHTML(html, content) {
    content.innerHTML = html;
  }

  async _onRender() {
    for (const message of game.messages) this.postOne(message);
    await this.idle;
  }

  #findMessageElement(id) {
    return this.element.querySelector(`.message[data-message-id="${id}"]`);
  }

  #enqueue(job) {
    this.idle = this.idle.then(job).catch(reportError);
    return this.idle;
  }

  postOne(message) {
    return this.updateMessage(message);
  }

  updateMessage(message) {
    return this.#enqueue(async () => {
      if (!message.visible) return this.#findMessageElement(message.id)?.remove();
      const element = await message.renderHTML();
      const existing = this.#findMessageElement(message.id);
      if (existing) return existing.replaceWith(element);
      this.element.querySelector(".chat-log").append(element);
      return this.scrollBottom();
    });
  }

  deleteMessage(id) {
    return this.#enqueue(() => this.#findMessageElement(id)?.remove());
  }

  async scrollBottom() {
    const scrollContainer = this.element.querySelector(".chat-scroll");
    scrollContainer.scrollTop = scrollContainer.scrollHeight;
  }
}
