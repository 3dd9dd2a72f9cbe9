/** The console's tabs, in order. To add one, list it here and name it under `tabs` in `lang/en.json`. */

import { renderCreaturesTab } from "./creatures/tab.mjs";
import { renderFightTab } from "./fight/tab.mjs";
import { renderHomeTab } from "./home/tab.mjs";
import { renderLabTab } from "./lab/lab-tab.mjs";
import { renderOddsTab } from "./lab/odds-tab.mjs";
import { renderPracticeTab } from "./practice/tab.mjs";
import { renderRulesTab } from "./rules/tab.mjs";
import { renderSettingsTab } from "./settings/tab.mjs";
import { renderStreamTab } from "./stream/tab.mjs";
import { table } from "./table-store.mjs";

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {() => import("../lib/dom.mjs").Child} view Called on every render while the tab is active.
 * @property {() => number} [badge] Return the number of items that need attention.
 */

/** @type {Tab[]} */
export const TABS = [
  { id: "home", view: renderHomeTab },
  { id: "fight", view: renderFightTab, badge: () => table.pendingIncidents.length },
  { id: "creatures", view: renderCreaturesTab },
  { id: "practice", view: renderPracticeTab },
  { id: "odds", view: renderOddsTab },
  { id: "lab", view: renderLabTab },
  { id: "rules", view: renderRulesTab },
  { id: "stream", view: renderStreamTab },
  { id: "settings", view: renderSettingsTab, badge: () => table.rulebookListing?.problems?.length ?? 0 },
];
