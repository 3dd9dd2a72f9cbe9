/** Which GM overrides apply to an incident, for the console and the chat card. */

/** @import * as P from "../types/protocol.js" */

/**
 * @typedef {Omit<P.Amend, "type" | "id" | "incident" | "revision">} AmendChanges
 * @typedef {{ type: "approve" | "veto" | "undo" | "redo", reason?: string } | AmendChanges & { type: "amend" }} Override
 */

const REACTION_AMENDS = { shield: { ac_bonus: 5 }, resist: { pass_save: true } };

/** @param {P.IncidentView} incident */
export function getAvailableOverrides({
  status,
  kind,
  outcome,
  prompt,
  approvable,
  returned,
  private: isPrivate,
}) {
  const hasFacts = kind === "shot" || Boolean(outcome.working?.some(({ roll }) => roll));
  return {
    relent: status === "done" && Boolean(approvable),
    reveal: status === "done" && Boolean(isPrivate),
    amend: hasFacts && !["undone", "missing"].includes(status) && prompt?.question.type !== "hp-check",
    undo: ["done", "dropped"].includes(status),
    redo: status === "undone" && !returned,
  };
}

/** Return the replay notes of the incident that a command advanced. @param {P.Ok} reply */
export const getReplayNotes = ({ incident, update }) =>
  update?.incidents?.find(({ id }) => id === incident)?.replay_notes ?? [];

/**
 * Return the one-click amends that apply to `incident`, each with the name of its catalog entry.
 * @param {P.IncidentView} incident
 * @returns {[string, AmendChanges][]}
 */
export function getQuickAmends({ status, prompt, reactions = [], outcome: { hit, rolled_damage } }) {
  if (!hit || !["open", "held", "done"].includes(status) || prompt?.question.type === "hp-check") return [];
  /** @type {[string, AmendChanges][]} */
  const amends = reactions.map((name) => [name, REACTION_AMENDS[name]]);
  if (rolled_damage) amends.push(["half", { multiplier: 0.5 }], ["double", { multiplier: 2 }]);
  return amends;
}
