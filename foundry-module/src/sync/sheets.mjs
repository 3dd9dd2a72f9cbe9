// Sends the sheet of an actor whose maximum HP, exhaustion or other data changed without a report.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import {
  getActorFlags,
  getAllActors,
  getOwnRecords,
  getRecentTargets,
  readLedger,
} from "../foundry/documents.mjs";
import { getReplacedUuid, hasOwnIdentity } from "../foundry/identity.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";

/** Keeps a request well below the server's size limit. */
const SHEETS_PER_REQUEST = 20;

/** Return whether the server may have an HP timeline for `actor`. @param {GameActor} actor */
export const hasHpHistory = (actor) =>
  readLedger(actor).length > 0 ||
  getOwnRecords(actor, getActorFlags(actor).tray).length > 0 ||
  getActorFlags(actor).lastReport?.actor === actor.uuid;

/** Return whether the server may have wounds or a timeline for the creature of `actor`. @param {GameActor} actor */
export const isTracked = (actor) =>
  hasHpHistory(actor) ||
  hasOwnIdentity(actor) ||
  Boolean(getReplacedUuid(actor) ?? getSystemAdapter().getOriginalFormUuid(actor));

export class SheetReporter {
  /** The last sheet sent under this lease, by actor UUID. @type {Map<string, P.Sheet>} */
  #sentSheets = new Map();
  #bridge;

  /** @param {Bridge} bridge */
  constructor(bridge) {
    this.#bridge = bridge;
  }

  /** Send the sheet of every actor that the server knows, whose copy may predate an outage or a restore. */
  async sendAllSheets() {
    this.#sentSheets.clear();
    const { creatures } = this.#bridge.table;
    const allActors = getAllActors();
    // A miss starts a timeline too, and leaves no flag on its target.
    const targetIds = new Set(getRecentTargets().map(({ uuid }) => uuid));
    // The server's roster keeps the most recently seen creatures, so its current members go last.
    const actors = [
      ...allActors.filter(
        (actor) => !creatures.has(actor.uuid) && (isTracked(actor) || targetIds.has(actor.uuid)),
      ),
      ...allActors.filter(({ uuid }) => creatures.get(uuid)?.hosted),
    ];
    await this.#sendBatches(actors);
  }

  /** Send the sheet of each of `actors` for which `sendChangedSheet` would send none. @param {GameActor[]} actors */
  async sendFirstSheets(actors) {
    const { creatures } = this.#bridge.table;
    await this.#sendBatches(
      actors.filter(
        (actor) => !(creatures.has(actor.uuid) || this.#sentSheets.has(actor.uuid) || isTracked(actor)),
      ),
    );
  }

  /** Forget the last sheet of a deleted actor, so that it is sent if the deletion is undone. @param {string} uuid */
  forgetSheet(uuid) {
    this.#sentSheets.delete(uuid);
  }

  /** Send the sheet of `actor` if the server's copy is outdated. @param {GameActor} actor */
  async sendChangedSheet(actor) {
    const sheets = this.takeChangedSheets(actor);
    if (sheets.length) await this.#bridge.client.request({ type: "seen", sheets });
  }

  /** Return the sheet of `actor` if the server's copy is outdated. The caller must send it. @param {GameActor} actor */
  takeChangedSheets(actor) {
    const view = this.#bridge.table.creatures.get(actor.uuid);
    if (!view && !this.#sentSheets.has(actor.uuid) && !isTracked(actor)) return [];
    const [sheet, sentSheet] = [this.#bridge.buildSheet(actor), this.#sentSheets.get(actor.uuid)];
    const serialize = view
      ? view.wounds.length
        ? serializeEffectFields
        : serializeTimelineFields
      : JSON.stringify;
    // An untracked actor has no timeline fields that the command which gave it a view could have lacked.
    const isNewView = !sentSheet && !view?.wounds.length && !isTracked(actor);
    const isChanged = !isNewView && serialize(sheet) !== serialize(sentSheet);
    const isOutdated = isChanged || (view && !matchesHpState(view, sheet.stats));
    if (isOutdated || isNewView) this.#sentSheets.set(sheet.id, sheet);
    return isOutdated ? [sheet] : [];
  }

  /** @param {GameActor[]} actors */
  #sendBatches([...actors]) {
    const requests = [];
    while (actors.length) requests.push(this.#sendSheets(actors.splice(0, SHEETS_PER_REQUEST)));
    return Promise.all(requests);
  }

  /** @param {GameActor[]} actors */
  #sendSheets(actors) {
    const sheets = actors.map((actor) => this.#bridge.buildSheet(actor));
    for (const sheet of sheets) this.#sentSheets.set(sheet.id, sheet);
    return this.#bridge.client.request({ type: "seen", sheets });
  }
}

/** Return `sheet` without the fields that each operation changes. @param {P.Sheet} sheet */
export const omitHpState = (sheet) => ({
  ...sheet,
  stats: { ...sheet.stats, hp: null, temp_hp: null },
  last_operation: null,
});

/** Return the fields that a wound's effects may depend on. @param {P.Sheet | undefined} sheet */
const serializeEffectFields = (sheet) => JSON.stringify(sheet && omitHpState(sheet));

/** Return the fields that a timeline or a line depends on and the server's view lacks. @param {P.Sheet | undefined} sheet */
const serializeTimelineFields = (sheet) =>
  JSON.stringify([sheet?.trays ?? {}, sheet?.form, sheet?.original, sheet?.replaces, sheet?.portrait]);

/** @param {P.CreatureView} view @param {P.Stats} stats */
const matchesHpState = (view, { hp, max_hp, temp_hp = 0, exhaustion = 0, conditions = [] }) =>
  view.hp === hp &&
  view.max_hp === (max_hp ?? hp) &&
  view.temp_hp === temp_hp &&
  view.exhaustion === exhaustion &&
  view.conditions.includes("dead") === conditions.includes("dead");
