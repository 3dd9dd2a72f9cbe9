/** The table's paired devices, and the changes that Foundry has not applied yet. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { openDeviceCodeDialog } from "../home/pairing-code.mjs";
import { table } from "../table-store.mjs";
import { renderButton, renderDialogForm } from "../ui/controls.mjs";
import { formatTimestamp, renderChip, renderList, renderSection } from "../ui/layout.mjs";
import { openNameDialog } from "../ui/name-dialog.mjs";
import { openDialog } from "../ui/popups.mjs";

export function renderFoundrySection() {
  const foundryCreatures = table.creatures?.filter(({ view }) => view.hosted) ?? [];
  const pendingWork = foundryCreatures.flatMap(({ view, unapplied }) => [
    ...(unapplied ? [t("foundry.operations", { name: view.label, count: unapplied })] : []),
    ...(view.synced ? [] : [t("foundry.effects", { name: view.label })]),
  ]);
  const isOnline = table.isFoundryOnline;
  return renderSection(
    t("foundry.title"),
    {
      class: "panel",
      tools: renderChip(t(isOnline ? "devices.connected" : "devices.away"), isOnline ? "good" : ""),
    },
    pendingWork.length
      ? h("div.note.warn", {}, h("strong", {}, t("foundry.behind")), renderList(pendingWork))
      : h("p.quiet", {}, t(foundryCreatures.length || isOnline ? "foundry.level" : "foundry.none")),
  );
}

export function renderDevicesSection() {
  const devices = table.watchQuery({ type: "get-devices" }).reply?.devices ?? [];
  return renderSection(
    t("devices.title"),
    { class: "panel", tools: renderButton(t("devices.add"), openDeviceCodeDialog) },
    devices.map(renderDeviceRow),
  );
}

/** @param {P.DeviceView} device */
function renderDeviceRow(device) {
  const { id, name, role, origin, paired, connected, you, host } = device;
  const openRenameDialog = () =>
    openNameDialog(t("common.rename-title", { name }), name, (newName) =>
      table.send({ type: "rename-device", device: id, name: newName }),
    );
  const details = [
    t(`devices.roles.${host ? "host" : role}`),
    origin,
    t("devices.paired", { when: formatTimestamp(paired) }),
  ];
  return h(
    "div.row.option",
    { key: id, role: "group", "aria-label": name },
    h(
      "div.grow.label",
      {},
      h(
        "div.row",
        {},
        h("strong", {}, name),
        connected && renderChip(t(you ? "devices.you" : "devices.connected"), "good"),
      ),
      h("p.quiet", {}, details.filter(Boolean).join(" · ")),
    ),
    h(
      "div.row",
      {},
      renderButton(t("common.rename"), openRenameDialog, { class: "small" }),
      renderButton(t("devices.revoke"), () => confirmRevoke(device), { class: "small danger" }),
    ),
  );
}

/** @param {P.DeviceView} device */
function confirmRevoke({ id, name, you }) {
  const onSubmit = () => table.send({ type: "revoke", device: id }).then(() => table.invalidateQueries());
  openDialog(t("devices.revoke-title", { name }), () =>
    renderDialogForm(
      t("devices.revoke"),
      { onSubmit },
      h("p", {}, t(you ? "devices.revoke-you" : "devices.revoke-hint")),
    ),
  );
}
