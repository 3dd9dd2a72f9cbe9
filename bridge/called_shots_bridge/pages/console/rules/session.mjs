/** The state of one open draft: its data, its validation result and its odds. */

/** @import * as P from "protocol" */
/** @import { Draft, StoredDraft } from "./draft-storage.mjs" */
/** @import { Path, SchemaNode } from "./model.mjs" */
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { describeError } from "../ui/controls.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";
import { RulesError, sendRequest } from "./api.mjs";
import { deleteDraft, loadDraft, storeDraft } from "./draft-storage.mjs";
import { findControlPath, getValue, isEquivalent, setValue } from "./model.mjs";

/** @typedef {{ path: Path, message: string }} Problem */
/** @typedef {Record<string, Record<string, { name?: string, text: string }>>} EntryDescriptions */

/** Marks the key of a draft for a new house rule. The rest of the key is the id that it extends. */
export const NEW_PREFIX = "new:";
const DEBOUNCE_MS = 200;

export class EditorSession {
  /** @type {Problem | undefined} */
  error;
  /** Rules that are valid but can never take effect. @type {Problem[]} */
  warnings = [];
  /** Why the last save was refused, if the file changed on disk. */
  conflictMessage = "";
  /** The file that saving would write, as of the last valid edit. */
  fileText = "";
  /** @type {{ original: P.Odds, edited: P.Odds } | undefined} */
  odds;
  oddsError = "";
  attack = { body: "humanoid", ac: 15, hp: 58, bonus: 7, formula: "1d8+4", type: "slashing" };
  /** The paths of the expanded entries, joined with dots. @type {Set<string>} */
  expandedPaths = new Set();
  /** The search text of each top-level table. @type {Record<string, string>} */
  filters = {};

  #version = 0;
  #previewVersion = -1;
  #isRefreshing = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** Open the unsaved draft `key`, or else start one.
   * @param {string} key A house rule's id, or `NEW_PREFIX` and the id of any rulebook. */
  static async open(key) {
    const stored = loadDraft(key);
    const isNew = key.startsWith(NEW_PREFIX);
    const id = stored?.draft.extends ?? (isNew ? key.slice(NEW_PREFIX.length) : key);
    const reply = await sendRequest("open", { id, is_new: isNew || Boolean(stored) });
    const { data } = reply.draft;
    if (isNew) {
      // The default name ends in a parenthesis, which replaces that of the original name.
      data.name = t("editor.default-name", { name: reply.originalName.replace(/ \([^()]*\)$/, "") });
      if (id === table.settings.rules) Object.assign(data.options, table.settings.options);
    }
    return new EditorSession(key, reply, stored ?? { draft: reply.draft, savedData: structuredClone(data) });
  }

  /** @param {string} key
   * @param {{ schema: SchemaNode, entries: EntryDescriptions, bodies: string[],
   *   originalName: string }} reply
   * @param {StoredDraft} stored */
  constructor(key, { schema, entries, bodies, originalName }, { draft, savedData }) {
    this.key = key;
    this.schema = schema;
    this.entries = entries;
    this.bodies = bodies;
    this.originalName = originalName;
    /** @type {Draft} */
    this.draft = draft;
    this.savedData = savedData;
    this.refreshPreview();
  }

  get isNew() {
    return this.key.startsWith(NEW_PREFIX);
  }

  get hasUnsavedChanges() {
    return !isEquivalent(this.schema, this.draft.data, this.savedData);
  }

  get isPreviewCurrent() {
    return this.#previewVersion === this.#version;
  }

  /** @param {Path} path */
  getValue(path) {
    return getValue(this.draft.data, path);
  }

  /** @param {Path} path @param {unknown} value Undefined deletes the value. */
  setValue(path, value) {
    setValue(this.draft.data, path, structuredClone(value));
    this.schedulePreview();
    if (this.hasUnsavedChanges) storeDraft(this.key, { draft: this.draft, savedData: this.savedData });
    else deleteDraft(this.key);
  }

  schedulePreview() {
    this.#version++;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refreshPreview(), DEBOUNCE_MS);
    scheduleRender();
  }

  /** Validate the draft and compute its odds, with at most one request in flight. */
  async refreshPreview() {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    while (!this.isPreviewCurrent) {
      const version = this.#version;
      const isValid = await this.#validateDraft();
      scheduleRender();
      if (isValid && version === this.#version) await this.#fetchOdds();
      this.#previewVersion = version;
    }
    this.#isRefreshing = false;
    scheduleRender();
  }

  async #validateDraft() {
    try {
      const { text, entries, warnings } = await sendRequest("check", { draft: this.draft });
      Object.assign(this, { fileText: text, entries, error: undefined });
      this.warnings = warnings.map((/** @type {any} */ { field, message }) =>
        this.#locateProblem(field, message),
      );
    } catch (error) {
      if (error instanceof RulesError) this.error = this.#locateProblem(error.keyPath, error.message);
      else [this.error, this.oddsError] = [undefined, describeError(error)];
      return false;
    }
    return true;
  }

  async #fetchOdds() {
    try {
      this.odds = await sendRequest("odds", { draft: this.draft, attack: this.attack });
      this.oddsError = "";
    } catch (error) {
      this.oddsError = describeError(error);
    }
  }

  /** @param {string} field @param {string} message @returns {Problem} */
  #locateProblem(field, message) {
    const path = findControlPath(this.schema, this.draft.data, field);
    return { path, message: path.length ? message.replace(/^[^\s:]+: /, "") : message };
  }

  /** Save the draft, after which `key` is the id of its house rule. With `isCopy`, write a new file. */
  async saveDraft(isCopy = false) {
    const draft = structuredClone({ ...this.draft, file: isCopy ? null : this.draft.file });
    try {
      const { id } = await sendRequest("save", { draft });
      const saved = await sendRequest("open", { id });
      // An edit made during the requests stays as an unsaved change.
      const { data } = isEquivalent(this.schema, draft.data, this.draft.data) ? saved.draft : this.draft;
      deleteDraft(this.key);
      Object.assign(this, { key: id, savedData: saved.draft.data, conflictMessage: "" });
      this.draft = { ...saved.draft, data: structuredClone(data) };
      this.setValue(["name"], data.name);
    } catch (error) {
      if (!(error instanceof RulesError && error.code === "conflict")) throw error;
      this.conflictMessage = error.message;
    }
  }
}
