// Helpers shared by the self-test and by the steps that system adapters add to it.
/** @import * as P from "../../types/protocol.js" */
import { TEST_DOCUMENT_ID } from "../core/ids.mjs";
import { t } from "../foundry/dom.mjs";

const STEP_TIMEOUT_MS = 20_000;
const POLL_INTERVAL_MS = 20;

/** Thrown by a step that cannot run in this world. */
export class SkipStepError extends Error {}

/** Throw unless `actual` and `expected` have the same JSON. @param {unknown} actual @param {unknown} expected */
export function assertEqual(actual, expected) {
  const values = { found: JSON.stringify(actual), wanted: JSON.stringify(expected) };
  if (values.found !== values.wanted) throw new Error(t("SelfTest.Differs", values));
}

/** Wait for `result`, and reject if it takes longer than a step may. @param {unknown} result */
export function withTimeout(result) {
  const error = new Error(t("SelfTest.Timeout", { seconds: STEP_TIMEOUT_MS / 1000 }));
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(error), STEP_TIMEOUT_MS);
    Promise.resolve(result)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Poll `predicate` until it is truthy, or a step's timeout elapses. @param {() => unknown} predicate */
export async function waitUntil(predicate) {
  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  const result = new Promise((resolve) => {
    timer = setInterval(() => predicate() && resolve(undefined), POLL_INTERVAL_MS);
  });
  await withTimeout(result).finally(() => clearInterval(timer));
}

/** Create an effect with one change of each kind that a wound can make. @param {string} name @returns {P.PublicEffect} */
export const createTestWound = (name) => ({
  id: TEST_DOCUMENT_ID,
  key: "scratch",
  name,
  description: name,
  statuses: ["deafened"],
  speed: { walk: -10 },
  ac: -2,
  modifiers: [{ label: name, rule: { kind: "modifier", rolls: ["save"], abilities: ["str"] } }],
});
