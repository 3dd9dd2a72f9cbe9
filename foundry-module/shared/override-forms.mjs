/**
 * The amend and ruling forms: their field descriptors, and the conversion of submitted values to commands.
 * The console and the chat card each supply a `FormText` and render the descriptors.
 */

/** @import * as P from "../types/protocol.js" */
/** @import { AmendChanges } from "./overrides.mjs" */
import { createSlug } from "./ids.mjs";

/**
 * @typedef {Record<string, string>} FormValues Values by field name. An unchecked checkbox is absent.
 *
 * @typedef {{ type: "select", name: string, label: string, options: Record<string, string>, value?: string }} SelectField
 * @typedef {object} InputField
 * @property {"number" | "text" | "checkbox"} type
 * @property {string} name
 * @property {string} label
 * @property {Record<string, string | number | boolean | null | undefined>} attributes HTML attributes.
 * @typedef {SelectField | InputField} Field
 * @typedef {{ type: "fieldset", label: string, fields: Field[] }} Fieldset
 */

/**
 * The localized text of both forms. Each set of options maps values to labels.
 * @typedef {object} FormText
 * @property {Record<"result" | "part" | "ac" | "damage" | "multiplier" | "wound" | "penalty" | "save"
 *   | "save_advantage" | "duration" | "action_ends" | "name" | "veto" | "keep", string>} labels By field name.
 * @property {string} unchangedOption
 * @property {string} durationPlaceholder
 * @property {Record<string, string>} resultOptions For `""` (unchanged), `miss`, `hit` and `critical`.
 * @property {Record<string, string>} abilityOptions
 * @property {Record<string, string>} actionEndsOptions For `null`, `true` and `false`.
 * @property {(current: number) => Record<string, string>} getMultiplierOptions For values such as `x0.5`. The
 *   prefix stops an object from reordering integer keys.
 * @property {(text: string) => string} capitalize
 */

const MAX_NAME_LENGTH = 200;
const MAX_PRESET_ID_LENGTH = 60;

/** The values that the server omits from a ruling. @type {Required<P.Ruling>} */
const DEFAULT_RULING = {
  type: "ruling",
  wound: "other",
  penalty: -2,
  save: "con",
  save_advantage: false,
  duration: null,
  action_ends: null,
  name: "",
  text: "",
  part: null,
  veto: false,
};

/** The answer that turns a proposal into an ordinary attack. @type {P.Ruling} */
export const VETO_RULING = { type: "ruling", veto: true };

/**
 * Describe the amend form of an incident of `kind`.
 * @param {P.IncidentView["kind"]} kind @param {P.FactSheet} facts @param {FormText} formText
 */
export function describeAmendForm(kind, facts, formText) {
  return {
    shotFields: kind === "shot" ? describeShotFields(facts, formText) : [],
    answerFields: facts.answers.flatMap((fact, index) => describeAnswerField(fact, index, formText) ?? []),
  };
}

/** Describe the form that answers `proposal`. @param {P.Proposal} proposal @param {FormText} formText */
export function describeRulingForm(proposal, formText) {
  const keepField = describeInput("checkbox", "keep", formText.labels.keep);
  return [...describeRulingFields(proposal, proposal.default, formText), keepField];
}

/**
 * Convert the amend form's `values` to an amend. Only values that differ from `facts` are included, so that
 * the server recomputes the rest.
 * @param {FormValues} values @param {P.FactSheet} facts
 */
export function parseAmendForm(values, facts) {
  /** @type {AmendChanges} */
  const changes = {};
  if (values.result) changes.hit = values.result !== "miss";
  if (changes.hit) changes.critical = values.result === "critical";
  if (values.part) changes.part = values.part;
  if (values.ac && Number(values.ac) !== facts.ac) changes.ac = Number(values.ac);
  if (values.damage && Number(values.damage) !== facts.damage) changes.damage = Number(values.damage);
  const multiplier = Number(values.multiplier?.slice(1) ?? 1);
  if (multiplier !== (facts.multiplier ?? 1)) changes.multiplier = multiplier;
  for (const [index, { key, answer }] of facts.answers.entries()) {
    const changedAnswer = parseChangedAnswer(answer, index, values);
    if (changedAnswer) changes.answers = { ...changes.answers, [key]: changedAnswer };
  }
  return changes;
}

/**
 * Convert the ruling form's `values` to the fields of an `answer` command. A preset needs a name for the
 * players' picker, which defaults to the text of the proposal.
 * @param {FormValues} values @param {P.Proposal} proposal
 * @returns {{ answer: P.Ruling, keep_as?: string }}
 */
export function parseRulingForm(values, proposal) {
  const suggestedRuling = { ...proposal.default, veto: false };
  const answer = parseChangedRuling(values, suggestedRuling) ?? suggestedRuling;
  if (!values.keep) return { answer };
  const name = values.name || proposal.words.slice(0, MAX_NAME_LENGTH).toWellFormed();
  const presetId = createSlug(name).slice(0, MAX_PRESET_ID_LENGTH).toWellFormed();
  return { answer: { ...answer, name }, keep_as: presetId };
}

/**
 * @param {InputField["type"]} type @param {string} name @param {string} label
 * @param {InputField["attributes"]} attributes
 * @returns {Field}
 */
const describeInput = (type, name, label, attributes = {}) => ({ type, name, label, attributes });

/**
 * @param {string} name @param {string} label @param {Record<string, string>} options @param {string} [value]
 * @returns {Field}
 */
const describeSelect = (name, label, options, value) => ({ type: "select", name, label, options, value });

/** @param {number} index */
const getAnswerFieldName = (index) => `answer-${index}`;

/** @param {P.Rolled | P.Figure} answer */
const getAnswerValue = (answer) => (answer.type === "rolled" ? answer.total : answer.amount);

/** @param {P.FactSheet} facts @param {FormText} formText */
function describeShotFields({ parts = {}, ac, damage, multiplier = 1 }, formText) {
  const { labels, unchangedOption, resultOptions, getMultiplierOptions, capitalize } = formText;
  const partOptions = Object.fromEntries(Object.entries(parts).map(([id, name]) => [id, capitalize(name)]));
  return [
    describeSelect("result", labels.result, resultOptions),
    describeSelect("part", labels.part, { "": unchangedOption, ...partOptions }),
    describeInput("number", "ac", labels.ac, { value: ac }),
    describeInput("number", "damage", labels.damage, { value: damage, min: 0 }),
    describeSelect("multiplier", labels.multiplier, getMultiplierOptions(multiplier), `x${multiplier}`),
  ];
}

/**
 * Describe the field of one recorded answer. Returns null for the damage roll, which is among the shot fields.
 * @param {P.Fact} fact @param {number} index @param {FormText} formText
 * @returns {Field | Fieldset | null}
 */
function describeAnswerField({ text: label, question, answer }, index, formText) {
  if (question.type === "proposal" && answer.type === "ruling") {
    const vetoField = describeInput("checkbox", "veto", formText.labels.veto, {
      checked: Boolean(answer.veto),
    });
    return {
      type: "fieldset",
      label,
      fields: [...describeRulingFields(question, answer, formText), vetoField],
    };
  }
  const name = getAnswerFieldName(index);
  if (question.type === "choice" && answer.type === "picked") {
    return describeSelect(name, label, question.options, answer.option);
  }
  if (answer.type !== "rolled" && answer.type !== "figure") return null;
  return describeInput("number", name, label, { value: getAnswerValue(answer), required: true });
}

/** @param {P.Proposal} proposal @param {P.Ruling} ruling @param {FormText} formText */
function describeRulingFields({ wounds }, ruling, formText) {
  const { labels, abilityOptions, actionEndsOptions, durationPlaceholder } = formText;
  const { wound, penalty, save, save_advantage, duration, action_ends, name } = {
    ...DEFAULT_RULING,
    ...ruling,
  };
  return [
    describeSelect("wound", labels.wound, wounds, wound),
    describeInput("number", "penalty", labels.penalty, { value: penalty, min: -30, max: 0, required: true }),
    describeSelect("save", labels.save, abilityOptions, save),
    describeInput("checkbox", "save_advantage", labels.save_advantage, { checked: save_advantage }),
    describeInput("text", "duration", labels.duration, { value: duration, placeholder: durationPlaceholder }),
    describeSelect("action_ends", labels.action_ends, actionEndsOptions, String(action_ends)),
    describeInput("text", "name", labels.name, { value: name, maxlength: MAX_NAME_LENGTH }),
  ];
}

/**
 * Return the answer in `values` that replaces `answer`, or null if it is unchanged.
 * @param {P.Fact["answer"]} answer @param {number} index @param {FormValues} values
 * @returns {P.Fact["answer"] | null}
 */
function parseChangedAnswer(answer, index, values) {
  if (answer.type === "ruling") return parseChangedRuling(values, answer);
  const value = values[getAnswerFieldName(index)];
  if (!value || answer.type === "blow") return null;
  if (answer.type === "picked") return value === answer.option ? null : { type: "picked", option: value };
  if (Number(value) === getAnswerValue(answer)) return null;
  if (answer.type === "figure") return { type: "figure", amount: Number(value) };
  return { type: "rolled", total: Number(value), ability: answer.ability };
}

/**
 * Return the ruling in `values`, or null if it equals `original`.
 * @param {FormValues} values @param {P.Ruling} original
 * @returns {P.Ruling | null}
 */
function parseChangedRuling(values, original) {
  const before = { ...DEFAULT_RULING, ...original };
  const after = {
    ...before,
    wound: values.wound,
    penalty: Number(values.penalty),
    save: /** @type {typeof before.save} */ (values.save),
    save_advantage: "save_advantage" in values,
    duration: values.duration || null,
    action_ends: JSON.parse(values.action_ends),
    name: values.name,
    veto: "veto" in values,
  };
  return JSON.stringify(after) === JSON.stringify(before) ? null : after;
}
