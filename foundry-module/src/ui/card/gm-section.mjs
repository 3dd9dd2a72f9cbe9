// The GM-only section of a card: the open prompt, the current wounds and the resolution steps.
/** @import * as P from "../../../types/protocol.js" */
/** @import { Bridge } from "../../bridge.mjs" */
/** @import { Request } from "../../../shared/socket-client.mjs" */
import { showRequestError } from "../../bridge.mjs";
import { getPromptId } from "../../core/ids.mjs";
import { getActorByUuid, getMessageById } from "../../foundry/documents.mjs";
import { createButton, h, showNotification, t } from "../../foundry/dom.mjs";
import { getSystemAdapter } from "../../foundry/system-adapter.mjs";
import { startTreatment } from "../../services/treatment.mjs";
import { openHpCheckWindow } from "../hp-check-window.mjs";
import { renderPartHp } from "../part-hp.mjs";
import { renderAnswerButtons, renderQuestion } from "../question.mjs";
import { getControlledActor } from "../token-tools.mjs";
import { renderExtraRolls } from "./extra-rolls.mjs";
import { renderOverrideButtons } from "./override-buttons.mjs";
import { renderRulingControls } from "./ruling-window.mjs";
import { renderReasonInput, renderReplayNotes } from "./send-override.mjs";

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {Set<string>} expandedIds */
export function renderGmSection(bridge, incident, expandedIds) {
  const { id, text, prompt, working, outcome } = incident;
  const woundIds = outcome.impacts.flatMap(({ inflicted = [], changed = [], bled = {} }) => [
    ...[...inflicted, ...changed].map((wound) => wound.id),
    ...Object.keys(bled),
  ]);
  const wounds =
    bridge.table.creatures.get(incident.target)?.wounds.filter((wound) => woundIds.includes(wound.id)) ?? [];
  const ontoggle = () => {
    expandedIds[details.open ? "add" : "delete"](id);
  };
  const reasonField = renderReasonInput();
  const details = h(
    "details",
    { open: expandedIds.has(id), ontoggle },
    h("summary", {}, t("Card.Working")),
    h(
      "ol",
      { class: "cs-working" },
      working.map((line) => h("li", {}, line)),
    ),
    reasonField,
  );
  return h(
    "section",
    { class: "cs-gm" },
    h("span", { class: "cs-gm-label" }, t("Card.GmOnly")),
    text !== incident.public.text && h("p", {}, text),
    prompt &&
      prompt.to !== "host" &&
      renderQuestion(prompt.text, renderPromptControls(bridge, incident, prompt)),
    renderReplayNotes(incident),
    wounds.map((wound) => renderWound(bridge, incident, wound)),
    renderPartHp(bridge, incident),
    renderOverflowNote(incident),
    renderExtraRolls(bridge, incident, () => reasonField.value),
    renderOverrideButtons(bridge, incident, () => reasonField.value),
    details,
  );
}

/** @param {Bridge} bridge @param {Request} command */
const sendCommand = ({ client }, command) => client.request(command).catch(showRequestError);

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {P.Prompt} prompt */
function renderPromptControls(bridge, incident, prompt) {
  const { question, key } = prompt;
  /** @param {P.AnswerPrompt["answer"]} answer */
  const sendAnswer = (answer) => sendCommand(bridge, { type: "answer", incident: incident.id, key, answer });

  if (question.type === "damage") {
    const attackMessage = getMessageById(incident.message);
    const critical = Boolean(question.critical);
    const rollDamage = async () =>
      (attackMessage && (await getSystemAdapter().rollAttackDamage(attackMessage, critical))) ||
      showNotification("warn", t("Card.CannotRoll"));
    return [
      createButton(t("Card.Roll"), rollDamage, true),
      renderNumberEntry(t("Card.Type"), t("Card.Damage"), "", (amount) =>
        sendAnswer({
          type: "blow",
          parts: [{ amount, ...getSystemAdapter().readDamageType(attackMessage) }],
          critical,
        }),
      ),
      createButton(t("Card.Drop"), () => sendCommand(bridge, { type: "drop", incident: incident.id })),
    ];
  }
  if (question.type === "proposal") return renderRulingControls(bridge, incident.id, prompt, question);
  if (question.type === "hp-check") return [createButton(t("HpCheck.open"), openHpCheckWindow, true)];
  if (question.type === "regeneration") {
    /** @param {number} amount */
    const confirmRegeneration = (amount) => sendAnswer({ type: "figure", amount });
    return [
      renderNumberEntry(t("Card.Regenerate"), t("Card.HitPoints"), question.usual || "", confirmRegeneration),
      createButton(t("Card.NotThisTurn"), () => confirmRegeneration(0)),
    ];
  }
  const playerPrompt = {
    ...prompt,
    id: getPromptId(bridge.table.id, incident),
    secret: Boolean(incident.private),
  };
  return renderAnswerButtons(playerPrompt, (option) =>
    sendAnswer(option === null ? null : { type: "picked", option }),
  );
}

/** Render a number input with a submit button.
 * @param {string} buttonLabel @param {string} label
 * @param {number | ""} value @param {(amount: number) => unknown} onSubmit */
function renderNumberEntry(buttonLabel, label, value, onSubmit) {
  const submitButton = createButton(
    buttonLabel,
    () => input.reportValidity() && onSubmit(input.valueAsNumber),
  );
  /** @param {Event} event */
  const onkeydown = (event) =>
    event instanceof KeyboardEvent && event.key === "Enter" && submitButton.click();
  const limits = { min: 0, max: 1_000_000, step: 1, required: true };
  const input = h("input", {
    type: "number",
    value,
    placeholder: label,
    "aria-label": label,
    ...limits,
    onkeydown,
  });
  return h("span", { class: "cs-entry" }, input, submitButton);
}

/** @param {Bridge} bridge @param {P.IncidentView} incident @param {P.WoundView} wound */
function renderWound(bridge, incident, { effect, name, left, seconds_left, cures, treatable }) {
  const durationText = seconds_left ? t("Card.Left", { left: left ?? "" }) : left || t("Card.UntilCured");
  const areCuresPublic = incident.public.wounds?.some((wound) => wound.cures === cures);
  const isOnlyWound = incident.public.wounds?.length === 1 && incident.public.wounds[0].name === name;
  function treatWound() {
    const [target, helper] = [getActorByUuid(incident.target), getControlledActor()];
    return target && helper
      ? startTreatment(bridge, helper, target, effect)
      : showNotification("warn", t("Card.SelectHelper"));
  }
  return h(
    "div",
    { class: "cs-standing" },
    h("header", {}, !isOnlyWound && h("strong", {}, name), h("span", { class: "cs-when" }, durationText)),
    cures && !areCuresPublic && h("p", { class: "cs-small" }, t("Card.Cures", { cures })),
    treatable && createButton(t("Card.Treat"), treatWound),
  );
}

/** Render the game system's rule for damage beyond 0 HP, if it has a note.
 * @param {P.IncidentView} incident */
function renderOverflowNote({ outcome: { overflow }, status }) {
  const messageKey = getSystemAdapter().getOverflowMessageKey();
  if (!messageKey || !overflow || !["open", "held", "done"].includes(status)) return null;
  return h("p", { class: "cs-effect" }, t(messageKey, { overflow }));
}
