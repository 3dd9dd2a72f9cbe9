// An attack and its damage in one message: from the module's attack window, or on an automation module's card.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
/** @import { Request } from "../../shared/socket-client.mjs" */
import { getDocumentActor, getTokenByUuid } from "../foundry/documents.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { readAttackMessage } from "../services/attack-message.mjs";

/**
 * @param {Bridge} bridge
 * @param {ChatMessage} message
 * @param {MessageFlagsOf<"strike" | "midi">} flags
 * @param {P.Shoot} baseShot The `shot` command without its weapon and dice.
 * @param {boolean} isLate
 * @returns {Generator<Request>}
 */
export function* buildCombinedAttackRequests(bridge, message, flags, baseShot, isLate) {
  const adapter = getSystemAdapter();
  const token = getTokenByUuid(flags.target);
  const target = getDocumentActor(token);
  if (!target) return;
  const attack =
    flags.kind === "strike"
      ? readAttackMessage(message, flags)
      : adapter.messageReader?.readWorkflowCard(message, flags, target);
  if (!attack) return;
  const { shot, damageRoll, baseDice, armour, damageTaken, externalDamage } = attack;
  const buildTargetSheet = () => {
    const sheet = bridge.buildSheet(target, { token });
    return armour === undefined ? sheet : { ...sheet, stats: { ...sheet.stats, armour } };
  };

  const { id: card, private: isPrivate } = baseShot;
  yield { ...baseShot, ...shot, target: buildTargetSheet(), card };
  if (!damageRoll) return;
  // Read the sheet again, because the HP may have changed during the first request.
  const dealt = damageTaken ?? adapter.computeDamageTaken(target, damageRoll.parts);
  const targets = [{ sheet: buildTargetSheet(), dealt }];
  const roll = { blow: damageRoll, base_dice: baseDice, private: isPrivate, dealt_elsewhere: externalDamage };
  yield { type: "damage", id: `${card}:damage`, card, message: message.id, targets, late: isLate, ...roll };
}
