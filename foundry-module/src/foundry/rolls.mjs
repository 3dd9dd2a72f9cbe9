// Helpers for Foundry's core rolls. Faces and formulas are truncated to the protocol's limits.
import { MODULE_ID } from "../core/ids.mjs";

/** @param {Roll[]} rolls */
export const getDieFaces = (rolls) =>
  rolls
    .flatMap(({ dice }) => dice.flatMap(({ results }) => results.map(({ result }) => Math.abs(result))))
    .slice(0, 1000);

/** @param {Roll[]} rolls */
export const joinFormulas = (rolls) =>
  rolls
    .map(({ formula }) => formula)
    .join(" + ")
    .slice(0, 500);

/**
 * Build the flags of a roll that answers `promptId`. Any tab can then see from the chat log that it was rolled.
 * @param {string} promptId @returns {{ [MODULE_ID]: MessageFlags }}
 */
export const buildAnswerFlags = (promptId) => ({ [MODULE_ID]: { kind: "answer", prompt: promptId } });
