import assert from "node:assert/strict";
import { test } from "node:test";
import {
  describeAmendForm,
  describeRulingForm,
  parseAmendForm,
  parseRulingForm,
} from "../../../foundry-module/shared/override-forms.mjs";

const FORM_TEXT = { labels: {}, getMultiplierOptions: () => ({}), capitalize: (text) => text };
const PROPOSAL = {
  type: "proposal",
  words: "Cut the rope!",
  wounds: {},
  default: { type: "ruling", penalty: -4 },
};
const FACTS = {
  ac: 13,
  damage: 9,
  multiplier: 2,
  answers: [
    { key: "damage", question: { type: "damage" }, answer: { type: "blow" } },
    { key: "save", question: { type: "save" }, answer: { type: "rolled", total: 7, ability: "con" } },
    { key: "side", question: { type: "choice", options: {} }, answer: { type: "picked", option: "left" } },
    { key: "ruling", question: PROPOSAL, answer: PROPOSAL.default },
  ],
};

/** Return the values that a browser submits for `descriptors` if the user changes nothing. */
function getInitialValues(descriptors) {
  const entries = descriptors
    .flatMap((descriptor) => descriptor.fields ?? descriptor)
    .filter(({ type, attributes }) => type !== "checkbox" || attributes.checked)
    .map(({ name, value, attributes }) => [name, String(value ?? attributes?.value ?? "")]);
  return Object.fromEntries(entries);
}

const getInitialAmendValues = () =>
  getInitialValues(Object.values(describeAmendForm("shot", FACTS, FORM_TEXT)).flat());

test("an unedited amend form has no changes", () => {
  assert.deepEqual(parseAmendForm(getInitialAmendValues(), FACTS), {});
});

test("an amend contains only the edited fields", () => {
  const edits = {
    result: "critical",
    damage: "0",
    multiplier: "x0.5",
    "answer-1": "15",
    "answer-2": "right",
  };
  assert.deepEqual(parseAmendForm({ ...getInitialAmendValues(), ...edits }, FACTS), {
    hit: true,
    critical: true,
    damage: 0,
    multiplier: 0.5,
    answers: {
      save: { type: "rolled", total: 15, ability: "con" },
      side: { type: "picked", option: "right" },
    },
  });
});

test("only a shot has shot fields", () => {
  assert.deepEqual(describeAmendForm("turn", FACTS, FORM_TEXT).shotFields, []);
});

test("an unedited ruling form accepts the suggested ruling, and a preset is named after the request", () => {
  const values = getInitialValues(describeRulingForm(PROPOSAL, FORM_TEXT));
  const answer = { type: "ruling", penalty: -4, veto: false };
  assert.deepEqual(parseRulingForm(values, PROPOSAL), { answer });
  assert.deepEqual(parseRulingForm({ ...values, keep: "on" }, PROPOSAL), {
    answer: { ...answer, name: "Cut the rope!" },
    keep_as: "cut-the-rope",
  });
});
