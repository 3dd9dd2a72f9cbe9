/** The table's Discord webhook. The server never returns the full URL. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton, renderDialogForm, renderInput } from "../ui/controls.mjs";
import { renderChip, renderSection } from "../ui/layout.mjs";
import { openDialog } from "../ui/popups.mjs";

const STATE_TONES = /** @type {const} */ ({ off: "", posting: "good", retrying: "warn", stopped: "bad" });

export function renderDiscordSection() {
  const status = table.watchQuery({ type: "get-discord" }).reply?.status;
  const tools = status && renderChip(t(`discord.states.${status.state}`), STATE_TONES[status.state]);
  return renderSection(
    t("discord.title"),
    { class: "panel", tools },
    h("p.quiet", {}, t("discord.about")),
    status &&
      (status.address
        ? renderWebhookStatus(status)
        : h("div.row", {}, renderButton(t("discord.add"), openWebhookDialog))),
  );
}

/** @param {P.DiscordStatus} status */
function renderWebhookStatus({ state, address, problem, waiting = 0, test }) {
  const errorMessages = [problem, waiting > 0 && t("discord.waiting", { count: waiting })].filter(Boolean);
  return [
    h("p", {}, address),
    problem && h("p.note", { class: STATE_TONES[state], role: "alert" }, errorMessages.join(" ")),
    test && h("p.quiet", { role: "status" }, t(`discord.tests.${test}`)),
    h(
      "div.row",
      {},
      renderButton(t("discord.test"), () => table.send({ type: "try-discord" })),
      renderButton(t("discord.replace"), openWebhookDialog),
      renderButton(t("discord.remove"), confirmRemoval, { class: "danger" }),
    ),
  ];
}

function openWebhookDialog() {
  /** @param {Record<string, string>} values */
  const onSubmit = ({ address }) => table.send({ type: "set-discord", address });
  // The input is masked, because the GM may be sharing this screen.
  const inputProps = { type: "password", autocomplete: "off", required: true, maxlength: 500 };
  openDialog(t("discord.dialog"), () =>
    renderDialogForm(
      t("discord.save"),
      { onSubmit },
      h("p", {}, t("discord.how")),
      renderInput(t("discord.address"), "address", inputProps),
    ),
  );
}

function confirmRemoval() {
  const onSubmit = () => table.send({ type: "remove-discord" });
  openDialog(t("discord.remove-title"), () =>
    renderDialogForm(t("discord.remove"), { onSubmit }, h("p", {}, t("discord.remove-hint"))),
  );
}
