/** The Settings tab: rules, review and aiming permissions, and connections. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { getTextGroup, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { bindAutoSave, renderCheckbox, renderNumberInput, renderSelect } from "../ui/controls.mjs";
import { renderSection } from "../ui/layout.mjs";
import { renderDevicesSection, renderFoundrySection } from "./connections.mjs";
import { renderDiscordSection } from "./discord.mjs";
import { renderRulesSection } from "./rules.mjs";

export function renderSettingsTab() {
  return h(
    "div.columns",
    {},
    h("div.stack.roomy", {}, renderRulesSection()),
    h(
      "div.stack.roomy",
      {},
      renderPlaySection(),
      renderFoundrySection(),
      renderDiscordSection(),
      renderDevicesSection(),
    ),
  );
}

function renderPlaySection() {
  /** @param {"review" | "who_may_aim" | "trigger_targets" | "players_see_odds" | "prompt_seconds"} name */
  const bindSetting = (name) =>
    bindAutoSave(table.settings[name], (value) => table.send({ type: "configure", [name]: value }));
  return renderSection(
    t("play.title"),
    { class: "panel" },
    renderSelect(t("play.review"), "review", getTextGroup("play.reviews"), bindSetting("review")),
    h("p.quiet", {}, t(`play.review-hints.${table.settings.review}`)),
    renderSelect(t("play.aim"), "who_may_aim", getTextGroup("play.aimers"), bindSetting("who_may_aim")),
    table.rulebook?.options.some(({ name }) => name === "wound_on_critical") && [
      renderSelect(
        t("play.triggers"),
        "trigger_targets",
        getTextGroup("play.trigger-targets"),
        bindSetting("trigger_targets"),
      ),
      h("p.quiet", {}, t("play.triggers-hint")),
    ],
    renderCheckbox(t("play.odds"), "players_see_odds", bindSetting("players_see_odds")),
    h("p.quiet", {}, t("play.odds-hint")),
    renderNumberInput(t("play.seconds"), "prompt_seconds", {
      ...bindSetting("prompt_seconds"),
      min: 1,
      max: 86_400,
      required: true,
    }),
  );
}
