/** Lays out the setup checklist. A step is expanded until it is done or skipped. */

/** @import * as P from "protocol" */
/** @import { Step } from "./steps.mjs" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { openScreen } from "../ui/render-loop.mjs";
import { buildSteps } from "./steps.mjs";

/** The finished steps that the user has expanded or is editing. @type {Set<string>} */
const expandedStepIds = new Set();

/** @param {Step} step */
const getSkipKey = ({ id }) => `called-shots ${location.pathname} ${table.id} skip ${id}`;

/** @param {Step} step */
const isFinished = (step) => step.isDone || localStorage.getItem(getSkipKey(step)) !== null;

/** @param {P.Setup} setup */
export function renderChecklist(setup) {
  const steps = buildSteps(setup);
  const finishedCount = steps.filter(isFinished).length;
  const nextStep = steps.find((step) => !isFinished(step));
  const stage = nextStep ? "welcome" : "ready";
  return h(
    "section.panel.checklist",
    { tabindex: -1, "aria-label": t("home.checklist") },
    h(
      "div.intro",
      {},
      h("img", { src: "pages/icon.svg", alt: "", width: 64 }),
      h(
        "div.stack.grow",
        {},
        h("h2", {}, t(`home.${stage}`)),
        h("p", {}, t(`home.${stage}-hint`)),
        h(
          "div.row",
          {},
          h("progress.grow", { max: steps.length, value: finishedCount, "aria-label": t("home.checklist") }),
          h("span.quiet", {}, t("home.progress", { done: finishedCount, total: steps.length })),
          !nextStep && renderButton(t("home.play"), () => openScreen({ tab: "fight" }), { class: "primary" }),
        ),
      ),
    ),
    h(
      "ol",
      {},
      steps.map((step, index) => renderStep(step, index + 1, step === nextStep)),
    ),
  );
}

/** @param {Step} step @param {number} number @param {boolean} isNext */
function renderStep(step, number, isNext) {
  const { id, isDone, problem } = step;
  const title = t(`home.${id}.title`);
  const isCollapsible = isFinished(step);
  const isExpanded = !isCollapsible || expandedStepIds.has(id);
  const state = problem ? "failed" : isDone ? "done" : isCollapsible ? "skipped" : "open";
  const toggleStep = () => expandedStepIds.delete(id) || expandedStepIds.add(id);
  const skipStep = () => localStorage.setItem(getSkipKey(step), "");
  return h(
    "li",
    {
      key: id,
      "aria-label": title,
      "aria-current": isNext ? "step" : undefined,
      "data-state": state,
      onchange: () => void expandedStepIds.add(id),
    },
    h(
      "span.marker",
      { role: "img", "aria-label": t(`home.states.${state}`) },
      { failed: "!", done: "✓", skipped: "–", open: number }[state],
    ),
    h(
      "div.stack",
      {},
      h(
        "div.row.heading",
        {},
        h(
          "div.row.grow.step-title",
          {},
          h("h3", {}, title),
          h("span.quiet", {}, isDone ? step.doneText : isCollapsible && t("home.states.skipped")),
        ),
        isCollapsible
          ? renderButton(t(isExpanded ? "home.hide" : "home.show"), toggleStep, {
              class: "plain small",
              "aria-expanded": isExpanded,
            })
          : step.isOptional && renderButton(t("home.skip"), skipStep, { class: "plain small" }),
      ),
      problem && h("p.note.warn", { role: "status" }, problem),
      isExpanded && step.renderBody(isNext ? "primary" : ""),
    ),
  );
}
