// Selects the attack that a damage roll belongs to. Every list of attacks is ordered oldest first.

/** Outside combat, how long after a hit its extra damage is offered. */
export const EXTRA_DAMAGE_WINDOW_MS = 5 * 60_000;

/**
 * @typedef {object} AttackRecord
 * @property {string} id The id of its chat message.
 * @property {string[]} targetIds The UUIDs of the targeted actors.
 * @property {boolean} isCalled Whether the server applies its damage.
 * @property {boolean} isHit
 * @property {boolean} isResultHidden Whether this user must not learn `isHit`.
 * @property {boolean} awaitsDamage
 * @property {string[]} extraSources The UUIDs of the activities that were rolled as its extra damage.
 * @property {number} timestamp
 * @property {string} [turn] The combat turn in which it was rolled.
 */

/**
 * Return the attacks of one usage card that its next damage roll can belong to, and the default among them.
 * @template {AttackRecord} Attack
 * @param {Attack[]} attacks @param {string[]} targetIds The actors that are targeted now.
 * @returns {{ choices: Attack[], selected: Attack | undefined }}
 */
export function selectAttack(attacks, targetIds) {
  const waiting = attacks.filter(({ awaitsDamage }) => awaitsDamage);
  const candidates = waiting.filter((attack) => attack.isHit || attack === attacks.at(-1));
  const targeted = candidates.findLast((attack) => attack.targetIds.some((id) => targetIds.includes(id)));
  // Omitting a hidden miss from the choices would reveal it.
  const choices = waiting.filter((attack) => candidates.includes(attack) || attack.isResultHidden);
  return { choices: candidates.length ? choices : [], selected: targeted ?? candidates.at(-1) };
}

/**
 * Return the recent hit that an extra damage roll follows, and the called shot that it can join. They differ
 * if the hit is an ordinary one.
 * @template {AttackRecord} Attack
 * @param {Attack[]} attacks All attacks of the roller.
 * @param {{ source: string, targetIds: string[], turn?: string, now: number }} roll
 * @returns {{ hit: Attack | undefined, calledShot: Attack | undefined }}
 */
export function selectHit(attacks, { source, targetIds, turn, now }) {
  const recent = attacks.filter((attack) =>
    turn && attack.turn ? attack.turn === turn : now - attack.timestamp < EXTRA_DAMAGE_WINDOW_MS,
  );
  const [targetId, ...otherIds] = targetIds.length ? targetIds : (recent.at(-1)?.targetIds ?? []);
  const atTarget = otherIds.length ? [] : recent.filter((attack) => attack.targetIds[0] === targetId);
  const knownHits = atTarget.filter(({ isHit }) => isHit);
  const hits = knownHits.length ? knownHits : atTarget.filter(({ isResultHidden }) => isResultHidden);
  // A source such as hunter's mark is rolled once for each hit.
  const hit = hits.findLast(({ extraSources }) => !extraSources.includes(source)) ?? hits.at(-1);
  return { hit, calledShot: hit?.isCalled ? hit : hits.findLast(({ isCalled }) => isCalled) };
}
