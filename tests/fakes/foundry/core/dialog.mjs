import { ApplicationV2 } from "./application.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { cleanHTML, parseHTML } from "./html.mjs";
import { escapeHTML } from "./utils.mjs";

export class DialogV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = {
    id: "dialog-{id}",
    classes: ["dialog"],
    tag: "dialog",
    form: { closeOnSubmit: true },
  };

  _initializeApplicationOptions(callerOptions) {
    const options = super._initializeApplicationOptions(callerOptions);
    const { buttons, content = "" } = options;
    if (!buttons?.length) throw new Error("You must define at least one entry in options.buttons");
    // An element is not sanitized, but only its markup is used, so its listeners are lost.
    options.content = typeof content === "string" ? cleanHTML(content) : content.innerHTML;
    options.buttons = Object.fromEntries(buttons.map((button) => [button.action, button]));
    for (const { action } of buttons) options.actions[action] = this.constructor._onClickButton;
    return options;
  }

  async _renderHTML() {
    const buttons = Object.values(this.options.buttons);
    const defaultButton = buttons.find((button) => button.default) ?? buttons[0];
    const html = buttons.map(
      (button) => `<button type="${button.type ?? "submit"}" data-action="${escapeHTML(button.action)}"
        class="${button.class ?? ""}" ${button === defaultButton ? "autofocus" : ""} ${button.disabled ? "disabled" : ""}>
        <span>${escapeHTML(game.i18n.localize(button.label))}</span></button>`,
    );
    const form = parseHTML(`<form class="dialog-form standard-form">
      <div class="dialog-content standard-form">${this.options.content}</div>
      <footer class="form-footer">${html.join("")}</footer></form>`);
    form.addEventListener("submit", (event) => this._onSubmit(event.submitter, event));
    return form;
  }

  _replaceHTML(form, content) {
    content.replaceChildren(form);
  }

  static _onClickButton(event, target) {
    this._onSubmit(target, event);
  }

  /** Submit the result of the button's callback, or the button's action if that result is nullish. */
  async _onSubmit(target, event) {
    event.preventDefault();
    const button = this.options.buttons[target?.dataset.action];
    const result = (await button?.callback?.(event, target, this)) ?? button?.action;
    await this.options.submit?.(result, this);
    return this.options.form.closeOnSubmit ? this.close({ submitted: true }) : this;
  }

  static wait({ rejectClose = false, close, render, ...config } = {}) {
    return new Promise((resolve, reject) => {
      const submit = async (result, dialog) => {
        await config.submit?.(result, dialog);
        resolve(result);
      };
      const dialog = new this({ ...config, submit });
      dialog.addEventListener("render", (event) => render?.(event, dialog));
      dialog.addEventListener("close", (event) => {
        const result = close?.(event, dialog);
        if (rejectClose) reject(new Error("Dialog was dismissed without pressing a button."));
        else resolve(result ?? null);
      });
      dialog.render({ force: true }).catch(reject);
    });
  }

  static confirm({ yes, no, buttons = [], ...config } = {}) {
    const yesNoButtons = [
      { action: "yes", label: "Yes", callback: () => true, ...yes },
      { action: "no", label: "No", default: true, callback: () => false, ...no },
    ];
    return this.wait({ position: { width: 400 }, ...config, buttons: [...yesNoButtons, ...buttons] });
  }

  static prompt({ ok, buttons = [], ...config } = {}) {
    const okButton = { action: "ok", label: "Confirm", default: true, ...ok };
    return this.wait({ position: { width: 400 }, ...config, buttons: [okButton, ...buttons] });
  }

  static input({ ok, ...config } = {}) {
    const callback = (_event, button) => new FormDataExtended(button.form).object;
    return this.prompt({ ...config, ok: { callback, ...ok } });
  }

  static async query(user, type, config = {}) {
    const recipient = game.users.get(user.id ?? user, { strict: true });
    return recipient.isSelf ? this[type](config) : recipient.query("dialog", { type, config });
  }
}
