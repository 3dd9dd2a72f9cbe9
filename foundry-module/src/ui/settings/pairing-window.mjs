import { RequestError } from "../../../shared/socket-client.mjs";
import { getStatusHint } from "../../bridge.mjs";
import { DEFAULT_ADDRESS } from "../../core/discovery.mjs";
import { isLocalNetworkDenied, isMixedContent } from "../../core/network-policy.mjs";
import { pairWithServer, parseSocketAddress } from "../../core/pairing.mjs";
import { createButton, createFooter, createFormField, createSubmitButton, h, t } from "../../foundry/dom.mjs";
import { getCredentials, identifyWorld, storeMenu, storePairing } from "../../foundry/settings.mjs";
import { SettingsWindow } from "../window.mjs";
import { RulesWindow } from "./rules-window.mjs";

export class PairingWindow extends SettingsWindow {
  /** @override */
  static key = "Pairing";

  /** @override */
  static DEFAULT_OPTIONS = {
    id: "called-shots-pairing",
    window: { title: "CALLEDSHOTS.Pairing.Title" },
    position: { width: 460 },
  };

  // The inputs persist across renders, so that a status change does not clear them.
  #address = h("input", {
    type: "text",
    name: "address",
    value: getCredentials()?.address ?? DEFAULT_ADDRESS,
  });
  #code = h("input", { type: "text", name: "code", autocomplete: "off", required: true });
  #errorMessage = h("p", { class: "cs-warning", role: "alert" });
  #progress = h("p", { class: "hint", role: "status" });
  /** The address and code of the attempt in progress, or "". */
  #pendingInput = "";
  #status = h("div");
  #actions = createFooter();

  /** @override */
  async renderContent() {
    this.updateStatus();
    return [
      this.#status,
      createFormField(t("Pairing.Address"), this.#address),
      createFormField(t("Pairing.Code"), this.#code, t("Pairing.CodeHint")),
      this.#progress,
      this.#errorMessage,
      this.#actions,
    ];
  }

  /** @override */
  async _onRender() {
    this.#code.focus();
  }

  updateStatus() {
    const { status, client } = this.bridge;
    this.#status.replaceChildren(
      h("p", { class: "cs-status", "data-status": status }, h("strong", {}, t(`Status.${status}.Name`))),
      h("p", { class: "hint" }, getStatusHint(status)),
    );
    this.#actions.replaceChildren(
      createSubmitButton(t("Pairing.Pair")),
      ...(client.session
        ? [createButton(t("Rules.Open"), () => new RulesWindow().render({ force: true }))]
        : []),
      ...(status === "unpaired" ? [] : [createButton(t("Pairing.Forget"), unpair)]),
    );
  }

  /** @override */
  async submitForm() {
    const input = `${this.#address.value} ${this.#code.value}`;
    // A code works once, so a second press during the browser's prompt would report a wrong code.
    if (input === this.#pendingInput) return;
    this.#showOutcome(input, "");
    let errorMessage = "";
    try {
      errorMessage = await this.#pair();
    } finally {
      if (input === this.#pendingInput) this.#showOutcome("", errorMessage);
    }
  }

  /** @param {string} pendingInput @param {string} errorMessage */
  #showOutcome(pendingInput, errorMessage) {
    this.#pendingInput = pendingInput;
    this.#progress.textContent = pendingInput && t("Pairing.Waiting");
    this.#errorMessage.textContent = errorMessage;
  }

  /** Pair with the entered address and code, and close the window. Returns an error message, or "" on success. */
  async #pair() {
    const address = parseSocketAddress(this.#address.value);
    if (!address) return t("Pairing.Problem.address");
    if (this.bridge.missingCapabilities.length) return t("Status.unsupported.Hint");
    if (isMixedContent(address, location)) return t("Status.blocked.Hint");
    try {
      const request = {
        code: this.#code.value.trim(),
        device: t("Pairing.Device", { name: game.user.name }),
        language: game.i18n.lang,
      };
      const pairing = await pairWithServer(address, { ...request, world: await identifyWorld() });
      await storePairing(pairing);
      await this.close();
      return "";
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.code === "down" && (await isLocalNetworkDenied(address)))
        return getStatusHint("denied", address);
      const key = `Pairing.Problem.${error.code}`;
      return game.i18n.has(`CALLEDSHOTS.${key}`) ? t(key) : error.message;
    }
  }
}

/** Remove the pairing, and the aim menu so that players cannot aim in vain. Another paired tab restores it. */
async function unpair() {
  await storePairing(undefined);
  await storeMenu(null);
}
