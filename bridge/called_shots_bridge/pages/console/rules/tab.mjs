/** The House rules tab: the list of rules, or the editor if one is open. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { getUrlParameter } from "../ui/render-loop.mjs";
import { watchSession } from "./active-session.mjs";
import { renderEditorPage } from "./editor-page.mjs";
import { renderStartPage } from "./start-page.mjs";

export function renderRulesTab() {
  const key = getUrlParameter("rule");
  if (!key) return renderStartPage();
  const session = watchSession(key);
  return session ? renderEditorPage(session) : h("p.quiet", {}, t("common.loading"));
}
