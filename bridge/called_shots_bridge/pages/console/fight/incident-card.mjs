/** The card of one incident: its summary, its resolution steps and the GM's actions. */

/** @import * as P from "protocol" */
import { getAvailableOverrides } from "../../../shared/overrides.mjs";
import { h } from "../../lib/dom.mjs";
import { getLabel, t } from "../../lib/i18n.mjs";
import { renderButton } from "../ui/controls.mjs";
import { formatTimestamp, renderChip, renderList } from "../ui/layout.mjs";
import { openAmendDialog } from "./amend-dialog.mjs";
import { renderPrompt } from "./prompt.mjs";
import { confirmOverride, renderQuickAmends, renderReplayNotes, sendOverride } from "./send-override.mjs";

/** Whether the GM has expanded or collapsed the steps, by incident id. @type {Map<string, boolean>} */
const expansionOverrides = new Map();

/** @param {P.IncidentView} incident @param {boolean} isExpandedByDefault
 * @param {import("../../lib/dom.mjs").Child} hpChange What it did to one creature's HP. */
export function renderIncidentCard(incident, isExpandedByDefault = false, hpChange = null) {
  const { id, kind, status, text, at, outcome, prompt, held = [], working } = incident;
  const result = outcome.critical && outcome.hit ? "critical" : outcome.hit === false ? "miss" : undefined;
  const hasSteps = working.length > 0;
  const isExpanded = hasSteps && (expansionOverrides.get(id) ?? isExpandedByDefault);
  const toggleButton =
    hasSteps &&
    renderButton(t("card.working"), () => expansionOverrides.set(id, !isExpanded), {
      class: "plain fold",
      "aria-expanded": isExpanded,
    });
  return h(
    "article.card",
    {
      key: id,
      "aria-label": text,
      "data-incident": id,
      "data-kind": kind,
      "data-status": status,
      "data-result": result,
    },
    h(
      "div.row.top-line",
      {},
      h("p.grow.told", {}, text),
      at ? h("time.quiet", {}, formatTimestamp(at)) : null,
    ),
    hpChange,
    renderReplayNotes(incident),
    held.length > 0 && h("div.note.warn", {}, h("strong", {}, t("card.held")), renderList(held)),
    prompt && renderPrompt(incident, prompt),
    h(
      "div.row.foot",
      {},
      h("div.row.grow", {}, toggleButton, renderChips(incident)),
      h("div.row", {}, renderActions(incident)),
    ),
    isExpanded && h("div.stack.working", {}, renderList(working), renderQuickAmends(incident)),
  );
}

/** @param {P.IncidentView} incident */
function renderChips({
  status,
  outcome,
  returned,
  hp_lost = 0,
  hp_healed = 0,
  overrides = [],
  private: isPrivate,
}) {
  const lastOverride = overrides.at(-1);
  const isInEffect = status !== "undone";
  return [
    ["dropped", "missing", "lapsed"].includes(status) && renderChip(t(`status.${status}`), "warn"),
    isInEffect && outcome.hit && outcome.critical && renderChip(t("card.critical"), "bad"),
    returned && renderChip(t("card.returned"), "warn"),
    hp_lost > 0 && renderChip(t("card.lost", { hp: hp_lost })),
    hp_healed > 0 && renderChip(t("card.healed", { hp: hp_healed }), "good"),
    lastOverride &&
      renderChip(
        t("card.override", {
          verb: getLabel("overrides", lastOverride.kind),
          when: formatTimestamp(lastOverride.at),
        }),
        "warn",
      ),
    isPrivate && renderChip(t("card.private")),
  ];
}

/** @param {P.IncidentView} incident */
function renderActions(incident) {
  const available = getAvailableOverrides(incident);
  /** @param {string} verb @param {() => unknown} action */
  const renderAction = (verb, action, className = "plain") =>
    renderButton(t(`verbs.${verb}`), action, { key: verb, class: className });
  const approve = () => sendOverride({ type: "approve" }, incident);
  return [
    available.relent && renderAction("relent", approve),
    available.reveal && renderAction("reveal", () => sendOverride({ type: "reveal" }, incident)),
    available.amend && renderAction("amend", () => openAmendDialog(incident.id)),
    available.undo && renderAction("undo", () => confirmOverride("undo", incident)),
    available.redo && renderAction("redo", () => confirmOverride("redo", incident)),
    incident.status === "held" && [
      renderAction("veto", () => sendOverride({ type: "veto" }, incident), "danger"),
      renderAction("approve", approve, "primary"),
    ],
  ];
}
