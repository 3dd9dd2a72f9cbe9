/** The steps of the setup checklist. */

/** @import * as P from "protocol" */
/** @import { Child } from "../../lib/dom.mjs" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderRulebookSelect } from "../settings/rules.mjs";
import { copyOverlayLink, getViewerUrl, removeTokenIfRevoked } from "../stream/links.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { showToast } from "../ui/popups.mjs";
import { openScreen } from "../ui/render-loop.mjs";
import { openDiagnosticsDialog } from "./diagnostics.mjs";
import { renderCopyField, renderFoundryCode } from "./pairing-code.mjs";
import { openPracticeTable } from "./setup-state.mjs";

/**
 * @typedef {object} Step
 * @property {string} id Its key under `home` in the catalog.
 * @property {boolean} isDone
 * @property {string} doneText
 * @property {string} [problem] What has failed, and its remedy.
 * @property {boolean} [isOptional]
 * @property {(buttonClass: string) => Child} renderBody `buttonClass` is for the step's main button.
 */

const RECOMMENDED_RULEBOOK_ID = "balanced";

/** Whether the module was installed from this page, after which Foundry must restart. */
let isRestartPending = false;

/** @param {P.Setup} setup @returns {Step[]} */
export const buildSteps = (setup) =>
  [buildInstallStep, buildPairStep, buildRulesStep, buildRehearsalStep, buildOverlayStep].map((build) =>
    build(setup),
  );

export const watchInstallation = () =>
  table.isHost ? table.watchQuery({ type: "get-installation" }).reply : undefined;

export async function installModule() {
  await table.send({ type: "install-module" });
  isRestartPending = true;
  table.invalidateQueries();
  showToast(t("home.install.installed"), "good");
}

/** Return the text about a connected module of another version, if there is one. @param {P.Setup} setup */
export function describeModuleMismatch({ module_status }) {
  if (!module_status || module_status === "current") return "";
  return t(`home.install.${module_status === "older" && isRestartPending ? "restart" : module_status}`);
}

/** @param {P.Setup} setup */
export const isUpdateOffered = (setup) =>
  setup.module_status === "older" && !isRestartPending && Boolean(watchInstallation()?.directory);

/** @param {P.Setup} setup @returns {Step} */
function buildInstallStep(setup) {
  const { directory, status, problem: searchProblem } = watchInstallation() ?? {};
  // A connected module takes precedence, because it may run on another machine than the directory's.
  const activeStatus = setup.module_status ?? status;
  const isDone = activeStatus ? activeStatus === "current" : setup.is_paired;
  const localProblem = status && status !== "current" ? t(`home.install.${status}`) : searchProblem;
  const zipUrl = new URL("foundry/module.zip", location.href).href;
  /** @param {string} className */
  const renderManualRoutes = (className) => [
    h(
      "div.row",
      {},
      h(
        "a.button",
        { href: zipUrl, download: "called-shots-bridge.zip", class: className },
        t("home.install.zip"),
      ),
      h("span.quiet.grow", {}, t("home.install.zip-hint")),
    ),
    h("p.quiet", {}, t("home.install.manifest-hint")),
    h("div.copy-fields", {}, renderCopyField(t("index.manifest-url"), zipUrl.replace(/zip$/, "json"))),
  ];
  return {
    id: "install",
    isDone,
    doneText: t("home.install.done"),
    problem: isDone ? "" : describeModuleMismatch(setup) || localProblem,
    renderBody: (buttonClass) =>
      directory
        ? [
            h("p", {}, t("home.install.found"), " ", h("code", {}, directory)),
            h(
              "div.row",
              {},
              renderButton(
                t(`home.install.${activeStatus === "older" ? "update" : status ? "again" : "action"}`),
                installModule,
                { class: buttonClass },
              ),
            ),
            h(
              "details",
              {},
              h("summary", {}, t("home.install.elsewhere")),
              h("div.stack", {}, renderManualRoutes("")),
            ),
          ]
        : [table.isHost && h("p", {}, t("home.install.not-found")), renderManualRoutes(buttonClass)],
  };
}

/** @param {P.Setup} setup @returns {Step} */
function buildPairStep({ is_paired, has_world, is_practice, has_failed_pairing }) {
  const problemKey = has_failed_pairing ? "wrong-code" : has_world && "revoked";
  return {
    id: "pair",
    isDone: is_paired,
    doneText: t(table.isFoundryOnline ? "home.pair.online" : "home.pair.offline"),
    problem: !is_paired && problemKey ? t(`home.pair.${problemKey}`) : "",
    renderBody: () =>
      is_practice && !table.isHost
        ? h("p", {}, t("home.needs-host"))
        : [
            h("p", {}, t(is_paired ? "home.pair.another" : "home.pair.how")),
            renderFoundryCode(`${is_paired} ${has_failed_pairing}`),
            table.isHost &&
              h(
                "div",
                {},
                renderButton(t("home.pair.trouble"), openDiagnosticsDialog, { class: "plain small" }),
              ),
          ],
  };
}

/** @param {P.Setup} setup @returns {Step} */
function buildRulesStep({ has_chosen_rules, is_practice }) {
  const confirmRules = () => table.send({ type: "configure", rules: table.settings.rules });
  return {
    id: "rules",
    isDone: has_chosen_rules,
    doneText: table.rulebook?.name ?? "",
    renderBody: (buttonClass) => [
      h("p", {}, t("home.rules.recommendation")),
      h(
        "div.row.rules-choice",
        {},
        h("div.grow", {}, renderRulebookSelect(RECOMMENDED_RULEBOOK_ID)),
        !has_chosen_rules && renderButton(t("home.rules.action"), confirmRules, { class: buttonClass }),
        renderButton(t("home.rules.options"), () => openScreen({ tab: "settings" })),
      ),
      h("p", {}, table.rulebook?.summary),
      is_practice && h("p.quiet", {}, t("home.rules.practice")),
    ],
  };
}

/** @param {P.Setup} setup @returns {Step} */
function buildRehearsalStep({ has_rehearsed, has_world }) {
  return {
    id: "rehearse",
    isDone: has_rehearsed,
    doneText: t("home.rehearse.done"),
    isOptional: true,
    renderBody(buttonClass) {
      if (!table.isHost && has_world) return h("p", {}, t("home.needs-host"));
      const takeOwnShots = () => (table.isHost ? openPracticeTable(false) : openScreen({ tab: "practice" }));
      return [
        table.isHost && h("p", {}, t("home.rehearse.how")),
        h(
          "div.row",
          {},
          table.isHost &&
            renderButton(t("home.rehearse.action"), () => openPracticeTable(true), { class: buttonClass }),
          renderButton(t("home.rehearse.own"), takeOwnShots),
        ),
      ];
    },
  };
}

/** @param {P.Setup} setup @returns {Step} */
function buildOverlayStep({ has_overlay, is_practice }) {
  return {
    id: "overlay",
    isDone: has_overlay,
    doneText: t("home.overlay.done"),
    isOptional: true,
    renderBody(buttonClass) {
      removeTokenIfRevoked();
      const href = getViewerUrl("overlay");
      return [
        h("p", {}, t("home.overlay.how")),
        h(
          "div.row",
          {},
          renderButton(t("home.overlay.action"), copyOverlayLink, { class: buttonClass }),
          href && h("a", { href, target: "_blank" }, t("home.overlay.open")),
        ),
        href && !has_overlay && h("p.quiet", {}, t("home.overlay.waiting")),
        is_practice && h("p.quiet", {}, t("home.overlay.practice")),
      ];
    },
  };
}
