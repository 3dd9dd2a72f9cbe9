// Only the tab that changes an actor's HP knows the cause and the full amount. It describes the change in the
// update's options, which Foundry passes to every tab.
import { generateId } from "../../shared/ids.mjs";
import { MODULE_ID } from "../core/ids.mjs";
import { getActorByUuid } from "../foundry/documents.mjs";
import { isWorldPaired } from "../foundry/settings.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { buildHealingUpdate, isHealingTracked } from "./healing.mjs";

const FLAGS_PATH = `flags.${MODULE_ID}`;

/**
 * Build the update data that declares the cause of the HP change in the same update.
 * @param {HpChangeSource} source
 */
export const buildCauseUpdate = (source) => ({ [`${FLAGS_PATH}.hpSource`]: source });

/** Describe each HP change that this tab makes, unless it is an operation or recorded tray damage. */
export function registerHpReportHook() {
  Hooks.on("preUpdateActor", ({ uuid }, changes, options) => {
    const { getProperty, mergeObject, setProperty } = foundry.utils;
    const flags = /** @type {ActorFlags & { hpSource?: HpChangeSource }} */ (
      getProperty(changes, FLAGS_PATH) ?? {}
    );
    const declaredSource = flags.hpSource;
    delete flags.hpSource;
    const actor = getActorByUuid(uuid);
    if (!actor || !isWorldPaired() || flags.ledger || flags.tray) return;
    const adapter = getSystemAdapter();
    const source = declaredSource ?? adapter.inferHpChangeSource(actor, changes, options);
    if (!source) return;

    const amount = source.cause.manual ? adapter.getHealedAmount(actor, changes) : source.cause.healing;
    if (amount && amount > 0 && !flags.care && isHealingTracked(actor))
      mergeObject(changes, buildHealingUpdate(actor, { amount, source: "other" }, source));

    const { hp, temp } = adapter.createHpAdapter(actor).readState();
    const id = generateId();
    // The flag makes the update differ from the stored actor. Foundry discards one that does not.
    setProperty(changes, `${FLAGS_PATH}.lastReport`, { actor: uuid, id });
    /** @type {HpReport} */
    const report = { ...source, previousHp: hp, previousTemp: temp };
    setProperty(options, `${MODULE_ID}.reports.${id}`, report);
  });
}

/**
 * Return the report of an applied update, with its id. A player's tab may have written it, so it is untrusted.
 * @param {object} changes @param {object} options
 * @returns {(Partial<HpReport> & { id: string }) | null}
 */
export function readHpReport(changes, options) {
  const { getProperty } = foundry.utils;
  const id = getProperty(changes, `${FLAGS_PATH}.lastReport.id`);
  const report =
    typeof id === "string" && /^\w{1,64}$/.test(id) && getProperty(options, `${MODULE_ID}.reports.${id}`);
  return report ? { ...report, id: String(id) } : null;
}
