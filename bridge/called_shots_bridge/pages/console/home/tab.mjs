/** The Home tab: the setup checklist and, for a host, the management of the server. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { renderDevicesSection } from "../settings/connections.mjs";
import { table } from "../table-store.mjs";
import { renderEmptyState, renderSection } from "../ui/layout.mjs";
import { renderBackupsSection } from "./backups.mjs";
import { renderReturnButton } from "./banners.mjs";
import { renderChecklist } from "./checklist.mjs";
import { renderDiagnosticsSection } from "./diagnostics.mjs";
import { watchSetup } from "./setup-state.mjs";
import { renderTablesSection } from "./tables.mjs";

export function renderHomeTab() {
  const setup = watchSetup();
  if (!setup) return null;
  // Once a campaign exists, the checklist is that campaign's.
  const returnButton = setup.is_practice && renderReturnButton("primary");
  return h(
    "div.columns.home",
    {},
    returnButton ? renderEmptyState(t("home.practice-banner"), returnButton) : renderChecklist(setup),
    h(
      "div.stack.roomy",
      {},
      table.isHost
        ? [renderTablesSection(), renderBackupsSection(), renderDiagnosticsSection()]
        : renderSection(t("home.one-table"), { class: "panel" }, h("p", {}, t("home.one-table-hint"))),
      renderDevicesSection(),
    ),
  );
}
