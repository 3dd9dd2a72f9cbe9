// Forwards combat turns and world time. Those of an outage are logged, so that each wound counts from its own turn.
/** @import { Bridge } from "../bridge.mjs" */
/** @import { ClockCommand } from "../core/clock-log.mjs" */
/** @import { Outbox, OutboxEntry } from "../core/outbox.mjs" */
import { generateId } from "../../shared/ids.mjs";
import { ClockLog } from "../core/clock-log.mjs";
import { getActorByUuid } from "../foundry/documents.mjs";
import { createLocalStore } from "../foundry/local-store.mjs";
import { getAgeSeconds, listWaitingKeys } from "./waiting-events.mjs";

/** Call it before anything else that fills `outbox` on a new lease. @param {Bridge} bridge @param {Outbox} outbox */
export function forwardClock(bridge, outbox) {
  const log = new ClockLog(createLocalStore("clock"));
  const { client, table } = bridge;
  /** The last turn seen, by combat id. @type {Map<string, ReturnType<typeof readTurn>>} */
  const lastTurns = new Map();

  /** @param {ClockCommand} command @param {boolean} [isAdvance] */
  function forwardCommand(command, isAdvance = false) {
    const isStandby = client.session && !table.writer;
    if (isStandby || client.status === "unpaired") return;
    log.append({ command, at: Date.now(), earlierKeys: listWaitingKeys(!table.writer), isAdvance });
    if (table.writer) outbox.enqueue(buildOutboxEntry(command));
  }

  /** @param {ClockCommand} command @param {number} [at] The time of a command that waited. @returns {OutboxEntry} */
  function buildOutboxEntry(command, at) {
    return {
      buildRequests() {
        const request = at === undefined ? command : { ...command, age: getAgeSeconds(at) };
        if (request.type !== "turn") return [request];
        const actor = getActorByUuid(request.order[request.position].creature);
        return [{ ...request, sheet: actor && bridge.buildSheet(actor) }];
      },
      onSent: () => log.removeThrough(command.id),
    };
  }

  /** @param {Combat.Stored | null | undefined} combat */
  function forwardTurn(combat) {
    const turn = combat && readTurn(combat);
    const lastTurn = turn && lastTurns.get(turn.combat);
    if (!turn || JSON.stringify(lastTurn) === JSON.stringify(turn)) return;
    lastTurns.set(turn.combat, turn);
    forwardCommand(
      { ...turn, id: generateId() },
      JSON.stringify(lastTurn?.order) === JSON.stringify(turn.order),
    );
  }

  /** Defer `forwardTurn`, because Foundry sorts the turns after these hooks. @param {{ id: string | null } | null} combat */
  const scheduleTurn = (combat) => queueMicrotask(() => forwardTurn(game.combats.get(combat?.id ?? "")));

  table.subscribe(({ reset }) => {
    if (!reset) return;
    // A creature ages by the combat that reported last, so the active one goes last.
    const combats = game.combats
      .filter(({ started }) => started)
      .sort((a, b) => Number(a.active) - Number(b.active));
    const turns = combats.flatMap((combat) => readTurn(combat) ?? []);
    for (const turn of turns) lastTurns.set(turn.combat, turn);
    if (client.session && !table.writer) log.clear();
    if (!table.writer) return;
    outbox.reorderBatch((entries) => [
      ...log.mergeInto(entries, ({ command, at }) => buildOutboxEntry(command, at)),
      buildOutboxEntry({ ...readTime(), combats: combats.map(({ id }) => id) }),
      ...turns.map((turn) => buildOutboxEntry({ ...turn, id: generateId() })),
    ]);
  });

  Hooks.on("updateWorldTime", () => forwardCommand(readTime()));
  Hooks.on("updateCombat", scheduleTurn);
  Hooks.on("combatTurnChange", scheduleTurn);
  Hooks.on("createCombatant", ({ parent }) => scheduleTurn(parent));
  Hooks.on("updateCombatant", ({ parent }) => scheduleTurn(parent));
  Hooks.on("deleteCombatant", ({ parent }) => scheduleTurn(parent));
  Hooks.on("deleteCombat", ({ id: combat }) => {
    if (!combat) return;
    lastTurns.delete(combat);
    forwardCommand({ type: "end-combat", id: generateId(), combat });
  });
}

const readTime = () =>
  /** @type {const} */ ({ type: "time", id: generateId(), seconds: game.time.worldTime });

/** Return the `turn` command of `combat` without its id, or null if it has no current turn. @param {Combat.Stored} combat */
export function readTurn(combat) {
  if (!combat.started || !combat.combatant) return null;
  const order = combat.turns.map((combatant) => ({
    id: combatant.id ?? "",
    creature: combatant.actor?.uuid ?? combatant.uuid,
  }));
  const position = combat.turns.indexOf(combat.combatant);
  return { type: /** @type {const} */ ("turn"), combat: combat.id, round: combat.round, order, position };
}
