// The odds in dnd5e's attack dialog: a heatmap on the picker's diagram, and a table for the selected part.
/** @import * as P from "../../../../types/protocol.js" */
/** @import { PendingRoll } from "../pending-roll.mjs" */
import { formatPercent, formatValue } from "../../../../shared/heatmap.mjs";
import { h, t } from "../../../foundry/dom.mjs";
import { requestOdds } from "../../../services/odds.mjs";
import { readWeaponStats } from "../weapon-stats.mjs";

/** The JSON of each roll's latest query. @type {WeakMap<PendingRoll, string>} */
const latestQueries = new WeakMap();

/**
 * Render the odds of `roll`. Call it on every render: it sends a request only if the attack has changed.
 * @param {PendingRoll} roll @param {Element} container
 */
export function renderOdds(roll, container) {
  const pickerElement = container.querySelector(".cs-picker");
  const ammunitionId = /** @type {HTMLSelectElement | null} */ (
    container.querySelector('[name="ammunition"]')
  )?.value;
  const query = pickerElement && buildOddsQuery(roll, ammunitionId);
  if (!query) return;
  const renderTable = () => {
    container.querySelector(".cs-odds")?.remove();
    if (roll.odds) pickerElement.after(createOddsTable(roll, roll.odds));
  };
  /** @param {P.Odds | undefined} odds */
  const setOdds = (odds) => {
    roll.odds = odds;
    pickerElement.querySelector(".cs-diagram")?.dispatchEvent(new Event("redraw"));
    renderTable();
  };
  const queryKey = JSON.stringify(query);
  if (latestQueries.get(roll) === queryKey) return renderTable();
  latestQueries.set(roll, queryKey);
  if (roll.odds) setOdds(undefined);
  void requestOdds(query, (odds) => latestQueries.get(roll) === queryKey && setOdds(odds));
}

/** @param {PendingRoll} roll @param {string} [ammunitionId] @returns {OddsQuery | null} */
function buildOddsQuery(roll, ammunitionId) {
  const weapon = roll.aims.length > 0 && tryReadWeaponStats(roll, ammunitionId);
  if (!weapon || !roll.target) return null;
  const { bonus, ranged, parts } = weapon;
  /** @param {"advantage" | "disadvantage"} mode */
  const hasMode = (mode) => roll.hasPresetMode(mode) || roll.hasWoundMode(mode);
  const tags = roll.appliedPenalties.flatMap((penalty) => (penalty.bonus && penalty.tag) || []);
  return {
    attacker: roll.actor.uuid,
    target: roll.target.uuid,
    // The dialog has already determined the modes. The server adds the wounds' bonuses, given their `tags`.
    weapon: { bonus, ranged, damage: parts, tags },
    advantage: hasMode("advantage"),
    disadvantage: hasMode("disadvantage"),
    request: { maneuver_dc: roll.maneuverDc },
  };
}

/**
 * Return null if a formula cannot be evaluated before the roll, so that the dialog still renders.
 * @param {PendingRoll} roll @param {string} [ammunitionId]
 */
function tryReadWeaponStats({ activity, attackMode }, ammunitionId) {
  try {
    return activity && readWeaponStats(activity, attackMode, ammunitionId);
  } catch {
    return null;
  }
}

/** Create a table that compares the selected aim with an unaimed attack. @param {PendingRoll} roll @param {P.Odds} odds */
function createOddsTable({ aims, part, words }, { plain, parts }) {
  const aimedChances = !words && parts.find((chances) => chances.part === part);
  /** @param {string} labelKey @param {P.Chances} chances */
  const createRow = (labelKey, chances) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, t(labelKey)),
      [formatPercent(chances.hit), formatPercent(chances.wound), formatValue(chances, "damage")].map((text) =>
        h("td", {}, text),
      ),
    );
  const headerCells = ["Title", "Hit", "Wound", "Damage"].map((key) => h("th", {}, t(`Odds.${key}`)));
  return h(
    "table",
    { class: "cs-odds", title: t("Odds.Hint") },
    aims.some(({ kind }) => kind !== "effect") && h("caption", {}, t("Odds.Heat")),
    h("tr", {}, headerCells),
    aimedChances && createRow("Odds.Aimed", aimedChances),
    createRow("Odds.Plain", plain),
  );
}
