/** A creature's wounds, each with its effect, remaining duration and cures. */

/** @import * as P from "protocol" */
import { h } from "../../lib/dom.mjs";
import { capitalize, t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderButton } from "../ui/controls.mjs";
import { renderChip, renderEmptyState } from "../ui/layout.mjs";
import { openDurationDialog, openTreatDialog, openWoundDialog } from "./edit-dialogs.mjs";

/** @param {P.CreatureDetail} creature */
export function renderWoundList(creature) {
  const { wounds } = creature.view;
  return h(
    "div.stack",
    {},
    h("h3", {}, t("wound.title")),
    wounds.length
      ? wounds.map((wound) => renderWoundCard(creature, wound))
      : renderEmptyState(t("wound.none")),
  );
}

/** @param {P.CreatureDetail} creature @param {P.WoundView} wound */
function renderWoundCard(creature, wound) {
  const part = creature.parts.find(({ id }) => id === wound.part);
  const removeWound = () => table.send({ type: "remove-wound", creature: creature.view.id, wound: wound.id });
  const buttonProps = { class: "small" };
  return h(
    "div.wound.stack",
    { key: wound.id, role: "group", "aria-label": wound.name, "data-state": part?.state },
    h(
      "div.row",
      {},
      h("strong", {}, wound.name),
      h("span.quiet.grow", {}, part?.name),
      wound.bleeds && renderChip(t("wound.bleeds"), "bad"),
      renderChip(wound.left ? t("wound.left", { left: wound.left }) : t("wound.until-cured")),
    ),
    wound.text && h("p", {}, capitalize(wound.text)),
    wound.cures && h("p.quiet", {}, t("wound.cures", { cures: wound.cures })),
    h(
      "div.row",
      {},
      wound.treatable && renderButton(t("treat.verb"), () => openTreatDialog(creature, wound), buttonProps),
      renderButton(t("retime.open"), () => openDurationDialog(creature, wound), buttonProps),
      renderButton(t("wound.change"), () => openWoundDialog(creature, wound.part, wound), buttonProps),
      renderButton(t("wound.cure"), removeWound, buttonProps),
    ),
  );
}
