/** @import * as P from "../../types/protocol.js" */
import { clampAmount, clampNumber, truncateName } from "../core/bounds.mjs";
import { getDataPaths, OPPOSED_PATH_KEYS, readNumber } from "./data-paths.mjs";
import {
  getActorFlags,
  getMessageById,
  getOwnRecords,
  getPrimaryToken,
  getPublicName,
  isPrivateMessage,
  readLedger,
} from "./documents.mjs";
import { getReplacedUuid } from "./identity.mjs";
import { getPortraitKey } from "./portraits.mjs";

const MAX_TRAY_RECORDS = 100;

/**
 * Build a sheet from the system's `stats` and the system-independent data of `actor`.
 * @param {GameActor} actor
 * @param {P.Stats} stats
 * @param {TokenDocument | null} [token] Selects among several tokens of `actor`.
 * @returns {P.Sheet}
 */
export function createSheet(actor, stats, token = getPrimaryToken(actor)) {
  return {
    id: actor.uuid,
    actor: actor.token?.baseActor?.uuid,
    stats: { ...stats, ...readOpposedStats(actor) },
    label: truncateName(getPublicName(actor, token)),
    player: actor.hasPlayerOwner,
    hidden: Boolean(token?.hidden),
    last_operation: readLedger(actor).at(-1)?.id,
    replaces: getReplacedUuid(actor),
    trays: readTrayDamage(actor),
    portrait: getPortraitKey(actor, token),
  };
}

/** @param {GameActor} actor @returns {P.Sheet["trays"]} */
function readTrayDamage(actor) {
  const records = getOwnRecords(actor, getActorFlags(actor).tray).slice(-MAX_TRAY_RECORDS);
  const entries = records.map(([messageId, { amount, hp, temp }]) => {
    const message = getMessageById(messageId);
    const damage = {
      amount: clampAmount(amount),
      hp: Math.trunc(clampNumber(hp)),
      temp: Math.trunc(clampNumber(temp)),
      // A deleted message may have been private.
      private: !message || isPrivateMessage(message),
    };
    return [messageId, damage];
  });
  return Object.fromEntries(entries);
}

/** @param {GameActor} actor @returns {Partial<P.Stats>} */
function readOpposedStats(actor) {
  const paths = getDataPaths();
  const [defence, endurance, sizeRating, sizeModifier] = OPPOSED_PATH_KEYS.map((key) =>
    readNumber(actor, paths[key]),
  );
  return {
    defence,
    size_modifier: sizeModifier,
    endurance: endurance && clampAmount(endurance),
    size_rating: sizeRating && clampAmount(sizeRating),
  };
}
