/** The form that prepares a creature, for the console and for Foundry. Load `creature/form.css` with it. */

/** @import * as P from "../../types/protocol.js" */
/** @import { SocketClient } from "../socket-client.mjs" */
import { createBodyDiagram } from "../body-diagram.mjs";
import { h } from "../dom.mjs";
import { createSlug, generateId } from "../ids.mjs";
import { RequestError } from "../socket-client.mjs";
import { renderBodyPanel, renderStatsPanel } from "./body-panel.mjs";
import { mergeEdits, setField } from "./draft.mjs";
import { capitalize, createButton, createSelectField, createTextField } from "./fields.mjs";
import { CreatureError, parseCreatureFile, serializeCreatureFile, validateCorrectionSize } from "./file.mjs";
import { renderPartPanel } from "./part-panel.mjs";

const MAX_CUSTOM_PARTS = 20;
const MAX_CHANGED_PARTS = 100;

/**
 * @typedef {object} FormCreature
 * @property {string} name
 * @property {() => P.Sheet | string} getReference Returns its current sheet, or its id.
 *
 * @typedef {object} CreatureFormOptions
 * @property {FormCreature} creature
 * @property {FormCreature[]} copyTargets
 * @property {P.ItemReference[]} [items] The actor's items and activities, if the host can list them.
 * @property {SocketClient["request"]} request
 * @property {(key: string, values?: Record<string, string | number>) => string} translate Reads the form's catalog group.
 * @property {(id: string) => string} getPlanLabel
 * @property {(error: unknown) => string} describeError
 * @property {() => unknown} onClose
 */

export class CreatureForm {
  element = h("form", { class: "cs-creature", autocomplete: "off" });
  #bodyPanel = h("div", { class: "cs-stack" });
  #diagram = h("div", { class: "cs-stack" });
  #partPanel = h("div", { class: "cs-stack" });
  #statsPanel = h("div", { class: "cs-stack" });
  #message = h("p", { class: "cs-message", role: "status" });
  /** @type {string | undefined} */
  #selectedPartId;
  /** The stored correction from which `draft` started. */
  #base;
  #isBusy = false;
  #refreshCount = 0;

  /** Fetch the creature's preparation and create its form. @param {CreatureFormOptions} options */
  static async load(options) {
    const reply = await options.request({
      type: "get-preparation",
      creature: options.creature.getReference(),
    });
    return new CreatureForm(options, reply.preparation);
  }

  /** @param {CreatureFormOptions} options @param {P.PreparationView} view */
  constructor(options, view) {
    this.options = options;
    this.t = options.translate;
    this.view = view;
    this.#base = view.correction;
    this.draft = structuredClone(view.correction);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#runAction(() => this.#saveDraft());
    };
    this.element.append(
      this.#bodyPanel,
      h(
        "div",
        { class: "cs-columns" },
        h("div", { class: "cs-stack" }, this.#diagram, this.#renderAddRow()),
        this.#partPanel,
      ),
      this.#statsPanel,
      this.#renderTransferRow(),
      this.#renderFooter(),
    );
    this.#renderAllPanels();
  }

  /** Change the draft without rendering, for a field that no other depends on.
   * @param {string[]} path @param {unknown} value */
  setField(path, value) {
    setField(this.draft, path, value);
  }

  /** Change the draft, and render the body that results. @param {string[]} path @param {unknown} value */
  applyEdit(path, value) {
    this.setField(path, value);
    this.refreshView();
  }

  /** Render the server's view of the draft, unless a later request has superseded this one. */
  async refreshView() {
    const refreshCount = ++this.#refreshCount;
    try {
      const view = await this.#fetchView(this.draft);
      if (refreshCount !== this.#refreshCount) return;
      this.view = view;
      this.#showMessage("");
      this.#renderParts();
    } catch (error) {
      this.#showError(error);
    }
  }

  /** @param {string} id */
  removePart(id) {
    const custom = this.draft.custom ?? [];
    if (!custom.some((part) => part.id === id)) return this.applyEdit(["parts", id, "removed"], true);
    this.setField(
      ["custom"],
      custom.filter((part) => part.id !== id),
    );
    this.setField(["stats", "armour_at", id], undefined);
    this.applyEdit(["parts", id], undefined);
  }

  renderDiagram() {
    const { t, view, draft } = this;
    const parts = view.parts.map((part) => {
      const tag = part.removed ? "tag-removed" : part.secret ? "tag-secret" : undefined;
      const name = this.#getPartName(part);
      const isChanged = draft.parts?.[part.id] || draft.stats?.armour_at?.[part.id] !== undefined;
      /** @type {import("../body-diagram.mjs").DiagramPart["state"]} */
      const state = part.removed
        ? "destroyed"
        : isChanged && part.id !== this.#selectedPartId
          ? "hurt"
          : "whole";
      const armour = view.stat_choices.armour_at && draft.stats?.armour_at?.[part.id];
      return {
        ...part,
        state,
        name: tag ? t(tag, { name }) : name,
        label: part.covered ? "●" : armour?.toString(),
      };
    });
    const onSelect = (/** @type {string | undefined} */ id) => {
      if (this.element.reportValidity()) this.#selectedPartId = id;
      this.#renderParts();
    };
    replaceContent(this.#diagram, [
      createBodyDiagram({
        parts,
        plan: view.plan,
        counts: view.counts,
        title: t("diagram"),
        selected: this.#selectedPartId,
        onSelect,
      }),
      createSelectField(
        t("part"),
        [["", t("choose")], ...parts.map(({ id, name }) => [id, name])],
        this.#selectedPartId,
        onSelect,
      ),
    ]);
  }

  /** @param {P.PreparedPart} part */
  #getPartName({ id, name }) {
    const customName = this.draft.custom?.find((part) => part.id === id)?.name;
    return capitalize(customName || this.draft.parts?.[id]?.name || name);
  }

  #renderAllPanels() {
    replaceContent(this.#bodyPanel, renderBodyPanel(this));
    replaceContent(this.#statsPanel, renderStatsPanel(this));
    this.#renderParts();
  }

  #renderParts() {
    const { view } = this;
    const part = view.parts.find(({ id }) => id === this.#selectedPartId);
    this.renderDiagram();
    replaceContent(
      this.#partPanel,
      part ? renderPartPanel(this, part) : [h("p", { class: "cs-hint" }, this.t("select-hint"))],
    );
    this.#bodyPanel
      .querySelector(".cs-unsure")
      ?.toggleAttribute("hidden", !view.unsure || Boolean(this.draft.plan));
    for (const input of this.#bodyPanel.querySelectorAll("input"))
      input.placeholder = String(view.counts[input.dataset.kind ?? ""] ?? 0);
  }

  #renderAddRow() {
    const field = createTextField(this.t("new-part"), "", () => {}, {
      placeholder: this.t("new-part-placeholder"),
    });
    const input = /** @type {HTMLInputElement} */ (field.lastElementChild);
    const addPart = () =>
      this.#runAction(async () => {
        await this.#addPart(input.value.trim());
        input.value = "";
      });
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // it would submit the form
      addPart();
    };
    return h("div", { class: "cs-row" }, field, createButton(this.t("add-part"), addPart));
  }

  /** @param {string} name */
  async #addPart(name) {
    const custom = this.draft.custom ?? [];
    const isSameName = (/** @type {string} */ other) => other.toLowerCase() === name.toLowerCase();
    if (!name) throw new CreatureError("no-name");
    if (this.view.parts.some((part) => !part.removed && isSameName(this.#getPartName(part))))
      throw new CreatureError("duplicate", { name });
    if (custom.length >= MAX_CUSTOM_PARTS)
      throw new CreatureError("custom-count", { limit: MAX_CUSTOM_PARTS });
    const kind = Object.keys(this.view.kinds).find((id) => isSameName(this.view.kinds[id])) ?? "other";
    // A random id reveals neither an earlier name nor the number of hidden parts.
    this.#selectedPartId = `part-${generateId()}`;
    this.setField(["custom"], [...custom, { id: this.#selectedPartId, kind, name, secret: true }]);
    await this.refreshView();
  }

  #renderTransferRow() {
    const { t } = this;
    const { copyTargets } = this.options;
    const fileInput = h("input", { type: "file", accept: ".json", hidden: true });
    fileInput.onchange = () => {
      const [file] = fileInput.files ?? [];
      fileInput.value = ""; // so that choosing the same file again fires the event
      if (file) this.#runAction(() => this.#importFile(file));
    };
    /** @type {FormCreature | undefined} */
    let copyTarget;
    const choices = copyTargets.map(({ name }, index) => [String(index), name]);
    const onSelect = (/** @type {string | undefined} */ index) => {
      copyTarget = copyTargets[Number(index)];
    };
    return h(
      "div",
      { class: "cs-row" },
      createButton(t("export"), () => this.element.reportValidity() && this.#exportFile()),
      createButton(t("import"), () => fileInput.click()),
      fileInput,
      createSelectField(t("copy-target"), [["", t("choose")], ...choices], "", onSelect),
      createButton(t("copy"), () => this.#runAction(() => this.#copyDraft(copyTarget))),
    );
  }

  #renderFooter() {
    const { t } = this;
    return h(
      "footer",
      {},
      this.#message,
      h(
        "div",
        { class: "cs-row" },
        createButton(t("reset"), () => this.#runAction(() => this.#replaceDraft({})), { class: "cs-reset" }),
        createButton(t("cancel"), this.options.onClose),
        h("button", { type: "submit", class: "primary cs-primary" }, t("save")),
      ),
    );
  }

  #exportFile() {
    const { name } = this.options.creature;
    const url = URL.createObjectURL(
      new Blob([serializeCreatureFile(name, this.draft)], { type: "application/json" }),
    );
    h("a", { href: url, download: `${createSlug(name)}.creature.json` }).click();
    setTimeout(() => URL.revokeObjectURL(url), 10_000);
  }

  /** @param {File} file */
  async #importFile(file) {
    try {
      await this.#replaceDraft(await parseCreatureFile(file));
    } catch (error) {
      const isRejected = error instanceof RequestError && ["malformed", "invalid"].includes(error.code);
      throw isRejected
        ? new CreatureError("content", { reason: error.message.replace("`draft", "`correction") })
        : error;
    }
    this.#showMessage(this.t("imported"));
  }

  /** @param {P.Correction} correction */
  async #replaceDraft(correction) {
    this.view = await this.#fetchView(correction);
    this.#refreshCount++;
    this.draft = structuredClone(this.view.correction);
    this.#renderAllPanels();
  }

  /** @param {FormCreature | undefined} target */
  async #copyDraft(target) {
    if (!target) throw new CreatureError("no-target");
    if (!this.element.reportValidity()) return;
    await this.#sendCorrection(target, this.draft);
    this.#showMessage(this.t("copied", { name: target.name }));
  }

  async #saveDraft() {
    const { correction } = await this.#fetchView();
    await this.#sendCorrection(this.options.creature, mergeEdits(this.#base, this.draft, correction));
    this.options.onClose();
  }

  /** @param {FormCreature} creature @param {P.Correction} correction */
  #sendCorrection(creature, correction) {
    validateLimits(correction);
    return this.options.request({
      type: "correct-body",
      creature: creature.getReference(),
      correction: Object.keys(correction).length ? correction : undefined,
    });
  }

  /** @param {P.Correction} [draft] */
  async #fetchView(draft) {
    if (draft) validateLimits(draft);
    const creature = this.options.creature.getReference();
    return (await this.options.request({ type: "get-preparation", creature, draft })).preparation;
  }

  /** Run `action` unless another is running, and display its error. @param {() => unknown} action */
  async #runAction(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#showMessage("");
    try {
      await action();
    } catch (error) {
      this.#showError(error);
    }
    this.#isBusy = false;
  }

  /** @param {unknown} error */
  #showError(error) {
    const isOwn = error instanceof CreatureError;
    this.#showMessage(
      isOwn ? this.t(`errors.${error.message}`, error.values) : this.options.describeError(error),
      true,
    );
  }

  /** @param {string} text */
  #showMessage(text, isError = false) {
    this.#message.textContent = text;
    this.#message.classList.toggle("cs-error", isError);
    if (text) this.#message.scrollIntoView({ block: "nearest" });
  }
}

/** @param {P.Correction} correction */
function validateLimits(correction) {
  validateCorrectionSize(correction);
  if (Object.keys(correction.parts ?? {}).length > MAX_CHANGED_PARTS)
    throw new CreatureError("part-count", { limit: MAX_CHANGED_PARTS });
}

/** Replace the children of `container`, and move the focus to the new control for the same field or part.
 * @param {HTMLElement} container @param {(Element | false | undefined)[]} children */
function replaceContent(container, children) {
  const getKey = (/** @type {Element} */ control) => control.getAttribute("data-part") ?? control.ariaLabel;
  const { activeElement } = container.ownerDocument;
  const focusedKey = activeElement && container.contains(activeElement) ? getKey(activeElement) : null;
  container.replaceChildren(...children.filter((child) => child instanceof Object));
  const controls = /** @type {HTMLElement[]} */ ([
    ...container.querySelectorAll("input, select, [data-part]"),
  ]);
  if (focusedKey) controls.find((control) => getKey(control) === focusedKey)?.focus({ preventScroll: true });
}
