// The card that is stored in the chat log. It is built only from the incident's public view.
/** @import * as P from "../../../types/protocol.js" */
import { deriveId } from "../../core/ids.mjs";
import { capitalize, h, t } from "../../foundry/dom.mjs";

/** @param {string} tableId @param {string} incidentId */
export const getCardId = (tableId, incidentId) => deriveId("card", tableId, incidentId);

/** @param {P.PublicIncident | null} view Null for an incident that players must not see. */
export function renderPublicCard(view) {
  if (!view)
    return h("div", { class: "called-shots cs-card" }, h("p", { class: "cs-secret" }, t("Card.Private")));
  const { kind, status, result, attack, damage, saves = [], wounds = [], ended = [] } = view;
  const state = ["undone", "dropped", "missing", "lapsed"].includes(status) ? status : result;
  return h(
    "div",
    { class: "called-shots cs-card", "data-result": state },
    h(
      "header",
      {},
      h("strong", { class: "cs-title" }, view.part_name ? capitalize(view.part_name) : view.target),
      state && h("span", { class: "cs-badge" }, t(`Card.State.${state}`)),
    ),
    h("p", {}, view.text),
    kind === "shot" &&
      h(
        "ul",
        { class: "cs-figures" },
        attack && renderStatistic(t("Card.Attack"), attack.total),
        typeof damage === "number" && renderStatistic(t("Card.Damage"), damage),
        saves.map(({ text, passed }) => h("li", { class: passed ? "cs-passed" : "cs-failed" }, text)),
      ),
    wounds
      .filter(({ text, cures, lasting }) => kind !== "shot" || text || cures || lasting) // or the summary says it all
      .map((wound) => renderWound(wound, view.target)),
    ended.map(({ name }) => h("p", { class: "cs-ended" }, t("Card.Ended", { wound: name }))),
  );
}

/** @param {string} label @param {number} value */
const renderStatistic = (label, value) => h("li", {}, label, " ", h("strong", {}, value));

/** @param {P.PublicWound} wound @param {string} target */
function renderWound({ name, bearer, text, duration, cures, lasting }, target) {
  return h(
    "div",
    { class: "cs-wound" },
    h(
      "header",
      {},
      h("strong", {}, bearer === target ? name : t("Card.Bystander", { name: bearer, wound: name })),
      h("span", { class: "cs-when" }, duration || (lasting && t("Card.Lasting"))),
    ),
    text && h("p", {}, capitalize(text)),
    cures && h("p", { class: "cs-small" }, t("Card.Cures", { cures })),
  );
}
