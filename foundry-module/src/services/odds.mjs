// Odds for the part picker. They reveal AC, so they are never stored. A GM's tab queries the server. A
// player's tab queries the writer tab, which replies to that player only, and only if the server permits it.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { generateId } from "../../shared/ids.mjs";
import { createKeyedScheduler } from "../core/keyed-scheduler.mjs";
import {
  getActorByUuid,
  getDocumentActor,
  getGmUserIds,
  getTokenByUuid,
  isActorOwner,
} from "../foundry/documents.mjs";
import { getStoredMenu } from "../foundry/settings.mjs";
import { onSocketMessage, sendSocketMessage } from "../foundry/socket.mjs";

/** In characters of JSON: well above what any weapon needs, and well below the server's frame limit. */
const MAX_QUERY_LENGTH = 4000;

/** @type {Bridge | undefined} */
let gmBridge;
/** This player's latest query. @type {{ id: string, onOdds: (odds: P.Odds) => void } | undefined} */
let pendingQuery;

/** @param {Bridge} bridge */
export function registerOddsService(bridge) {
  if (!game.user.isGM) {
    onSocketMessage(
      "odds",
      ({ id, odds }, sender) => sender.isGM && id === pendingQuery?.id && pendingQuery.onOdds(odds),
    );
    return;
  }
  gmBridge = bridge;
  /** By user id. Each player has at most one query running. @type {Map<string, { id: string, shot: OddsQuery }>} */
  const latestQueries = new Map();
  const scheduleReply = createKeyedScheduler(async (userId) => {
    const query = latestQueries.get(userId);
    const odds = query && (await fetchOdds(query.shot, true));
    if (odds) sendSocketMessage({ type: "odds", id: query.id, odds }, [userId]);
  }, console.error);
  onSocketMessage("odds-wanted", (message, sender) => {
    if (!bridge.table.writer || JSON.stringify(message).length > MAX_QUERY_LENGTH) return;
    if (!isActorOwner(sender, getActorByUuid(message.shot?.attacker))) return;
    if (getTokenByUuid(message.shot.target)?.hidden) return;
    latestQueries.set(sender.id, message);
    scheduleReply(sender.id);
  });
}

/**
 * Request the odds of `shot`. `onOdds` is never called if they are unavailable.
 * @param {OddsQuery} shot @param {(odds: P.Odds) => void} onOdds
 */
export async function requestOdds(shot, onOdds) {
  if (game.user.isGM) {
    const odds = await fetchOdds(shot, false);
    if (odds) onOdds(odds);
  } else if (getStoredMenu()?.players_see_odds) {
    pendingQuery = { id: generateId(), onOdds };
    sendSocketMessage({ type: "odds-wanted", id: pendingQuery.id, shot }, getGmUserIds());
  }
}

/**
 * Query the server. Any error gives null, because the picker works without odds.
 * @param {OddsQuery} shot @param {boolean} isForPlayer
 */
async function fetchOdds(
  { attacker: attackerUuid, target: tokenUuid, weapon, advantage, disadvantage, request },
  isForPlayer,
) {
  const token = getTokenByUuid(tokenUuid);
  const [attacker, target] = [getActorByUuid(attackerUuid), getDocumentActor(token)];
  if (!gmBridge || !attacker || !target) return null;
  const sheets = { attacker: gmBridge.buildSheet(attacker), target: gmBridge.buildSheet(target, { token }) };
  const query = { ...sheets, weapon, advantage, disadvantage, request, for_player: isForPlayer };
  return gmBridge.client.request({ type: "get-odds", ...query }).then(
    ({ odds }) => odds,
    () => null,
  );
}
