/** The Stream tab: the overlay's preview and appearance, the delay, links, private incidents and exports. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import {
  bindAutoSave,
  renderButton,
  renderCheckbox,
  renderNumberInput,
  renderSelect,
} from "../ui/controls.mjs";
import {
  formatTimestamp,
  renderChip,
  renderEmptyState,
  renderFieldGrid,
  renderSection,
} from "../ui/layout.mjs";
import { renderExportsSection } from "./exports.mjs";
import { getViewerUrl, renderLinksSection } from "./links.mjs";
import { renderRemoteControlSection } from "./remote-control.mjs";

/** The length of YouTube's longest video. An older mark belongs to an earlier recording. */
const MAX_RECORDING_SECONDS = 12 * 3600;

export function renderStreamTab() {
  return h(
    "div.columns",
    {},
    h("div.stack.roomy", {}, renderPreviewSection(), renderAppearanceSection(), renderExportsSection()),
    h(
      "div.stack.roomy",
      {},
      renderLinksSection(),
      renderPublicationSection(),
      renderPrivateIncidentsSection(),
      renderRemoteControlSection(),
    ),
  );
}

/** @param {Exclude<keyof P.StreamSettings, "blank">} name */
const bindSetting = (name) =>
  bindAutoSave(table.stream[name], (value) => table.send({ type: "configure-stream", [name]: value }));

/** @param {"layout" | "position" | "theme" | "tone"} name */
const renderSettingSelect = (name) =>
  renderSelect(t(`stream.${name}`), name, getTextGroup(`stream.${name}s`), bindSetting(name));

function renderPreviewSection() {
  const { blank } = table.stream;
  const src = getViewerUrl("overlay?preview");
  const blankButton = renderButton(
    t(blank ? "stream.unblank" : "stream.blank"),
    () => table.send({ type: "blank", on: !blank }),
    {
      class: blank ? "primary" : "danger",
    },
  );
  return renderSection(
    t("stream.preview"),
    { class: "panel", tools: [blank && renderChip(t("stream.blanked"), "warn"), blankButton] },
    src
      ? h("iframe.stage", { key: src, src, title: t("stream.preview") })
      : renderEmptyState(t("stream.no-preview")),
  );
}

function renderAppearanceSection() {
  const scaleProps = { ...bindSetting("scale"), min: 0.5, max: 2, step: 0.05, required: true };
  return renderSection(
    t("stream.look"),
    { class: "panel" },
    renderFieldGrid(
      renderSettingSelect("layout"),
      renderSettingSelect("position"),
      renderSettingSelect("theme"),
      renderNumberInput(t("stream.scale"), "scale", scaleProps),
    ),
  );
}

function renderPublicationSection() {
  const delayProps = { ...bindSetting("delay"), min: 0, max: 3600, step: "any", required: true };
  return renderSection(
    t("stream.air"),
    { class: "panel" },
    renderFieldGrid(renderNumberInput(t("stream.delay"), "delay", delayProps), renderSettingSelect("tone")),
    h("p.quiet", {}, t("stream.delay-hint")),
    renderCheckbox(t("stream.whole-fight"), "whole_fight", bindSetting("whole_fight")),
    renderRecordingMark(),
  );
}

function renderRecordingMark() {
  const mark = table.marks.filter(({ at }) => at > Date.now() / 1000 - MAX_RECORDING_SECONDS).at(-1);
  const addMark = () => table.send({ type: "mark" });
  if (!mark)
    return h(
      "div.row",
      {},
      renderButton(t("stream.mark"), addMark),
      h("p.quiet.grow", {}, t("stream.mark-hint")),
    );
  return h(
    "div.stack",
    {},
    h("p", {}, t("stream.marked", { when: formatTimestamp(mark.at) })),
    h(
      "div.row",
      {},
      renderButton(t("stream.remove-mark"), () => table.send({ type: "remove-mark", mark: mark.id }), {
        class: "small",
      }),
      renderButton(t("stream.new-mark"), addMark, { class: "small" }),
    ),
  );
}

/** @param {P.IncidentView} incident */
const revealIncident = ({ id, revision }) => table.send({ type: "reveal", incident: id, revision });

function renderPrivateIncidentsSection() {
  const privateIncidents = [...table.incidents.values()]
    .filter((incident) => incident.private && !["undone", "missing"].includes(incident.status))
    .filter(({ kind, outcome }) => kind === "shot" || outcome.impacts[0]?.inflicted?.length)
    .sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
  const rows = privateIncidents.map((incident) =>
    h(
      "div.row",
      { key: incident.id, role: "group", "aria-label": incident.text },
      h("p.grow", {}, incident.text),
      renderButton(t("verbs.reveal"), () => revealIncident(incident), { class: "small" }),
    ),
  );
  return renderSection(
    t("stream.secrets"),
    { class: "panel" },
    rows,
    h("p.quiet", {}, t("stream.secrets-hint")),
  );
}
