// The GM's open HP checks. They have their own window, as an incident's card may be deleted or out of view.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { parseHpCheckForm, renderHpCheckFields } from "../../shared/hp-check-form.mjs";
import { getReplayNotes } from "../../shared/overrides.mjs";
import { showRequestError } from "../bridge.mjs";
import { createButton, createSubmitButton, h, showNotification, t } from "../foundry/dom.mjs";
import { readFormValues } from "./form-window.mjs";
import { ElementWindow } from "./window.mjs";

const WINDOW_ID = "called-shots-hp-check";

/** The form of each open check, by incident id and prompt key. It is kept to preserve unsaved input.
 * @type {Map<string, HTMLElement>} */
let forms = new Map();
/** @type {HpCheckWindow | undefined} */
let hpCheckWindow;

class HpCheckWindow extends ElementWindow {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: WINDOW_ID,
    window: { title: "CALLEDSHOTS.HpCheck.title" },
    position: { width: 440, top: 80 },
  };

  /** @override */
  async renderContent() {
    return [...forms.values()];
  }
}

export function openHpCheckWindow() {
  hpCheckWindow ??= new HpCheckWindow();
  return hpCheckWindow.render({ force: true });
}

/** Open the window for each new check, and show a button that reopens it while any check is open.
 * @param {Bridge} bridge */
export function registerHpCheckWindow(bridge) {
  const reopenButton = createButton(t("HpCheck.pending"), openHpCheckWindow);
  reopenButton.id = `${WINDOW_ID}-button`;
  const showReopenButton = () => document.getElementById("called-shots-status")?.after(reopenButton);
  Hooks.on("renderPlayers", () => void (forms.size && queueMicrotask(showReopenButton)));
  bridge.table.subscribe(() => {
    const previousForms = forms;
    forms = new Map();
    let hasNewCheck = false;
    for (const incident of bridge.table.incidents.values()) {
      const { id, prompt } = incident;
      if (prompt?.question.type !== "hp-check") continue;
      const key = `${id} ${prompt.key}`;
      forms.set(key, previousForms.get(key) ?? renderForm(bridge, incident, prompt, prompt.question));
      // Updated totals do not reopen a window that the GM has closed.
      hasNewCheck ||= !previousForms.has(key) && !prompt.question.refresh_count;
    }
    if (forms.size === previousForms.size && [...forms.keys()].every((key) => previousForms.has(key))) return;
    if (!forms.size) {
      reopenButton.remove();
      return void hpCheckWindow?.close({ animate: false });
    }
    showReopenButton();
    if (hasNewCheck || hpCheckWindow?.rendered) openHpCheckWindow();
  });
}

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {P.Prompt} prompt @param {P.HpCheck} check */
function renderForm({ client }, { id, text }, prompt, check) {
  const confirmButton = createSubmitButton(t("Card.Confirm"));
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    confirmButton.disabled = true;
    const answer = parseHpCheckForm(readFormValues(form));
    const reply = await client
      .request({ type: "answer", incident: id, key: prompt.key, answer })
      .catch(showRequestError);
    confirmButton.disabled = false;
    const notes = reply ? getReplayNotes(reply) : [];
    if (notes.length) showNotification("warn", notes, { permanent: true });
  }
  const cancelOverride = () => client.request({ type: "drop", incident: id }).catch(showRequestError);
  const form = h(
    "form",
    { class: "cs-hp-check-form", onsubmit },
    h("p", { class: "cs-small" }, text),
    h("p", {}, prompt.text),
    renderHpCheckFields(check, h, (key, values) => t(`HpCheck.${key}`, values)),
    h("p", { class: "hint" }, t("HpCheck.hint")),
    h("div", { class: "cs-buttons" }, confirmButton, createButton(t("HpCheck.cancel"), cancelOverride)),
  );
  return form;
}
