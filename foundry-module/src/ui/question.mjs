// The controls of a prompt, for the player and for a GM who answers on their behalf.
/** @import * as P from "../../types/protocol.js" */

import { getActorByUuid } from "../foundry/documents.mjs";
import { capitalize, createButton, h, t } from "../foundry/dom.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

/** @param {string} text @param {HTMLElement[]} controls */
export function renderQuestion(text, controls) {
  return h("div", { class: "cs-question" }, h("p", {}, text), h("div", { class: "cs-buttons" }, controls));
}

/**
 * @param {PlayerPrompt} prompt
 * @param {(option: string | null) => unknown} onPick Called with an option, or with null for the default.
 * @returns {HTMLElement[]}
 */
export function renderAnswerButtons({ id, question, creature, secret }, onPick) {
  const actor = getActorByUuid(creature);
  if (actor && (question.type === "save" || question.type === "check")) {
    const system = getSystemAdapter();
    /** The lease holder reads the answer from the roll's chat message. @param {string} [ability] */
    const createRollHandler = (ability) => (/** @type {Event} */ event) =>
      system.rollSaveOrCheck(actor, question, {
        prompt: id,
        secret: secret || !actor.hasPlayerOwner,
        ability,
        event,
      });
    if (question.type === "check")
      return [
        createButton(
          t("Ask.Roll", { name: system.getLabel("skills", question.skill) }),
          createRollHandler(),
          true,
        ),
      ];
    return question.abilities.map((ability, index) =>
      createButton(
        t("Ask.Roll", { name: system.getLabel("abilities", ability) }),
        createRollHandler(ability),
        index === 0,
      ),
    );
  }
  if (question.type === "choice") {
    return Object.entries(question.options).map(([option, label]) =>
      createButton(capitalize(label), () => onPick(option), option === question.default),
    );
  }
  return [createButton(t("Ask.Default"), () => onPick(null), true)];
}
