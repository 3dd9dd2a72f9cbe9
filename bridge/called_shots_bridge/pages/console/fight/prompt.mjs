/** An open prompt, with the controls for its type of question. */

/** @import * as P from "protocol" */
/** @typedef {(answerFields: Pick<P.AnswerPrompt, "answer" | "faces" | "keep_as">) => Promise<P.Ok>} SendAnswer */
import { parseHpCheckForm, renderHpCheckFields } from "../../../shared/hp-check-form.mjs";
import { describeRulingForm, parseRulingForm, VETO_RULING } from "../../../shared/override-forms.mjs";
import { getReplayNotes } from "../../../shared/overrides.mjs";
import { RequestError } from "../../../shared/socket-client.mjs";
import { h } from "../../lib/dom.mjs";
import { capitalize, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import {
  DICE_INPUT_PROPS,
  parseDieFaces,
  renderButton,
  renderForm,
  renderInput,
  renderNumberInput,
  renderSubmitButton,
} from "../ui/controls.mjs";
import { renderFieldGrid } from "../ui/layout.mjs";
import { showToast } from "../ui/popups.mjs";
import { scheduleRender } from "../ui/render-loop.mjs";
import { getFormText, renderFields } from "./override-fields.mjs";

// Update the countdowns.
setInterval(() => table.pendingIncidents.some(({ prompt }) => prompt?.due) && scheduleRender(), 1000);

/** @param {P.IncidentView} incident @param {P.Prompt} prompt */
export function renderPrompt({ id }, { key, question, to, text, due }) {
  /** @type {SendAnswer} */
  const sendAnswer = (answerFields) => table.send({ type: "answer", incident: id, key, ...answerFields });
  const secondsLeft = due && Math.max(0, Math.ceil(due - Date.now() / 1000));
  const dropPrompt = () => table.send({ type: "drop", incident: id });
  return h(
    "div.prompt.stack",
    { key, role: "group", "aria-label": text },
    h(
      "div",
      {},
      h("h3", {}, text),
      h("p.quiet", {}, t(`prompt.to.${to}`), due ? t("prompt.due", { seconds: secondsLeft ?? 0 }) : ""),
    ),
    renderAnswerControls(question, sendAnswer, dropPrompt),
    question.type !== "hp-check" &&
      renderButton(t("prompt.drop"), dropPrompt, {
        class: "plain small danger drop",
        title: t("prompt.drop-hint"),
      }),
  );
}

/** @param {P.Prompt["question"]} question @param {SendAnswer} sendAnswer @param {() => unknown} dropPrompt */
function renderAnswerControls(question, sendAnswer, dropPrompt) {
  switch (question.type) {
    case "choice":
      return renderChoiceButtons(question, sendAnswer);
    case "proposal":
      return renderRulingForm(question, sendAnswer);
    case "hp-check":
      return renderHpCheckForm(question, sendAnswer, dropPrompt);
    case "regeneration":
      return renderAmountForm(t("prompt.regains"), { value: question.usual }, sendAnswer);
    case "defences": {
      const rolledDamage = question.parts
        .map(({ amount, type = "" }) => `${amount} ${type}`.trim())
        .join(" + ");
      const calculateButton = renderButton(t("prompt.work-out"), () => sendAnswer({}));
      return renderAmountForm(
        t("prompt.dealt", { rolled: rolledDamage, multiplier: question.multiplier ?? 1 }),
        {},
        sendAnswer,
        calculateButton,
      );
    }
    case "damage": {
      const { parts, critical } = question;
      const formula = parts.map((part) => part.formula).join(" + ");
      const { type, properties } = parts[0] ?? {};
      return renderRollForm(formula, sendAnswer, (amount) => ({
        type: "blow",
        parts: [{ amount, type, properties }],
        critical,
      }));
    }
    default:
      return renderRollForm(question.formula, sendAnswer, (total) => ({ type: "rolled", total }));
  }
}

/** Render inputs for die faces or a total. If `formula` is empty, only a total is accepted.
 * @param {string} formula @param {SendAnswer} sendAnswer
 * @param {(total: number) => P.Rolled | P.Blow} buildAnswer */
function renderRollForm(formula, sendAnswer, buildAnswer) {
  return renderForm(
    {
      onSubmit: ({ shown: enteredFaces, total }) => {
        if (!enteredFaces && !total) throw new RequestError("invalid", t("prompt.type-first"));
        return sendAnswer(
          total ? { answer: buildAnswer(Number(total)) } : { faces: parseDieFaces(enteredFaces) },
        );
      },
    },
    renderFieldGrid(
      formula && renderInput(t("prompt.faces", { formula }), "shown", DICE_INPUT_PROPS),
      renderNumberInput(t(formula ? "prompt.or-total" : "prompt.total"), "total", { required: !formula }),
    ),
    h(
      "div.row",
      {},
      formula && renderButton(t("prompt.roll"), () => sendAnswer({}), { class: "primary" }),
      renderSubmitButton(t("prompt.use"), { class: !formula && "primary" }),
    ),
  );
}

/** @param {string} label @param {import("../../lib/dom.mjs").Props} props @param {SendAnswer} sendAnswer
 * @param {import("../../lib/dom.mjs").Child} extraControl */
function renderAmountForm(label, props, sendAnswer, extraControl = null) {
  return renderForm(
    { onSubmit: ({ amount }) => sendAnswer({ answer: { type: "figure", amount: Number(amount) } }) },
    renderNumberInput(label, "amount", { min: 0, required: true, ...props }),
    h("div.row", {}, renderSubmitButton(t("prompt.confirm")), extraControl),
  );
}

/** @param {P.HpCheck} check @param {SendAnswer} sendAnswer @param {() => unknown} cancelOverride */
function renderHpCheckForm(check, sendAnswer, cancelOverride) {
  return renderForm(
    {
      onSubmit: async (values) => {
        const notes = getReplayNotes(await sendAnswer({ answer: parseHpCheckForm(values) }));
        // The card of an old incident leaves the screen when it is no longer pending.
        if (notes.length) showToast(notes.join(" "), "warn");
      },
    },
    renderHpCheckFields(check, h, (key, values) => t(`hp-check.${key}`, values)),
    h("p.quiet", {}, t("hp-check.hint")),
    h(
      "div.row",
      {},
      renderSubmitButton(t("prompt.confirm")),
      renderButton(t("hp-check.cancel"), cancelOverride),
    ),
  );
}

/** @param {P.Choice} choice @param {SendAnswer} sendAnswer */
function renderChoiceButtons(choice, sendAnswer) {
  return h(
    "div.row.options",
    {},
    Object.entries(choice.options).map(([option, label]) =>
      renderButton(capitalize(label), () => sendAnswer({ answer: { type: "picked", option } }), {
        class: option === choice.default && "primary",
      }),
    ),
  );
}

/** @param {P.Proposal} proposal @param {SendAnswer} sendAnswer */
function renderRulingForm(proposal, sendAnswer) {
  return renderForm(
    { onSubmit: (values) => sendAnswer(parseRulingForm(values, proposal)) },
    proposal.advice?.map((advice) => h("p.note.warn", {}, advice)),
    renderFields(describeRulingForm(proposal, getFormText())),
    h(
      "div.row",
      {},
      renderSubmitButton(t("ruling.allow")),
      renderButton(t("ruling.veto"), () => sendAnswer({ answer: VETO_RULING })),
    ),
  );
}
