// One seeded scenario: random user actions with fault injection, then a fault-free period to converge.
import { MODULE_ID } from "../../../foundry-module/src/core/ids.mjs";
import { buildHealingUpdate } from "../../../foundry-module/src/services/healing.mjs";
import { HP_PATHS } from "../../../foundry-module/src/systems/dnd5e/hit-points.mjs";
import { Actor, MAX_HP_PATH } from "./actor.mjs";
import { Clock, SeededRandom } from "./clock.mjs";
import { Network } from "./network.mjs";
import { simulatedAdapter } from "./system-adapter.mjs";
import { installGlobals, Tab } from "./tab.mjs";
import { World } from "./world.mjs";

const ACTION_COUNT = 24;
const FAULTS = ["disconnectTab", "dropTabSilently", "reloadTab", "crashServer", "failDisk"];
const MINUTE_MS = 60_000;
/** A blind attack's total is this plus the number in its message id. Only a reveal may make it public. */
const BLIND_TOTAL_BASE = 987_000;

export async function runScenario(config) {
  const scenario = new Scenario(config);
  const { clock, random, world, network } = scenario;
  const expandWeights = (weights) =>
    Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));
  const actions = expandWeights({
    postAttack: 7,
    sendOverride: 8,
    advanceTurn: 5,
    applyExternalChange: 4,
    editHp: 1,
    removeEffect: 1,
    advanceTime: 1,
  });
  // Each scenario enables a subset of the faults, so that no fault masks the others.
  const faults = config.faults ?? FAULTS.filter(() => random.nextBoolean(0.6));
  const restoreIndex = random.nextBoolean(0.2) ? random.nextInteger(8, ACTION_COUNT - 3) : null;
  const backupIndex = restoreIndex && restoreIndex - random.nextInteger(0, 6);
  const maxActionInterval = random.choose([300, 2000, 15_000]);
  network.faultProbability = random.choose([0, 0.01, 0.04]);
  world.onOperation = (tab) =>
    faults.length && random.nextBoolean(0.12) && scenario[random.choose(faults)](tab);
  world.onEffectDeleted = (tab) => {
    if (random.nextBoolean(0.3)) network.sendStep("override", true);
    world.onOperation(tab);
  };

  let settled = await clock.runUntil(1000);
  for (let index = 0; index < ACTION_COUNT; index++) {
    if (index === backupIndex) network.sendStep("back-up");
    if (index === restoreIndex) network.crash(random.nextDelay(20_000), true, "restore");
    scenario[random.choose(actions)](random.choose(scenario.actors));
    settled &&= await clock.runUntil(clock.now + random.nextDelay(maxActionInterval));
    if (faults.length && random.nextBoolean(0.15)) scenario[random.choose(faults)](random.choose(world.tabs));
    settled &&= await clock.runUntil(clock.now + random.nextInteger(0, maxActionInterval));
  }

  network.faultProbability = 0;
  world.onOperation = world.onEffectDeleted = () => {};
  settled &&= await clock.runUntil(clock.now + MINUTE_MS);
  // A half-open socket is eventually reset too.
  for (const socket of network.sockets) if (!socket.isDelivering) socket.disconnect();
  settled &&= await clock.runUntil(clock.now + MINUTE_MS);
  network.sendStep("wrap-up");
  settled &&= await clock.runUntil(clock.now + 10 * MINUTE_MS);
  // Reports wait in a tab's memory, and a restore discards those that the server has acknowledged.
  const mayLoseReports = faults.includes("reloadTab") || restoreIndex !== null;
  return { ...scenario.buildReport(), settled, mayLoseReports };
}

class Scenario {
  errors = [];
  removedByHand = [];
  #idCount = 0;

  constructor({ seed, token, cast: sheets, parts }) {
    this.random = new SeededRandom(seed);
    this.clock = new Clock();
    this.network = new Network(this.clock, this.random);
    this.world = new World(this.clock, this.random);
    installGlobals(this.world, this.network, this.errors);
    Object.assign(this, { token, parts, actors: sheets.map((sheet) => new Actor(this.world, sheet)) });
    this.playerTab = new Tab(this.world);
    for (let tabCount = this.random.nextInteger(1, 3); tabCount; tabCount--) new Tab(this.world, token);
  }

  // User actions

  postAttack(target) {
    const { random, world } = this;
    const actor = random.choose(this.actors.filter((candidate) => candidate !== target));
    const [blind, natural] = [
      random.nextBoolean(0.12),
      random.nextBoolean(0.25) ? 20 : random.nextInteger(2, 19),
    ];
    const roll = { actor, blind, usageId: this.#generateId() };
    const part = random.nextBoolean(0.9) ? random.choose(this.parts[target.uuid]) : undefined;
    const others = this.actors
      .filter(() => random.nextBoolean(0.3))
      .map(({ placedToken }) => placedToken.uuid);
    const words = random.nextBoolean(0.1) ? "Knock it down" : undefined;
    const attackId = this.#generateId();
    world.addMessage(attackId, {
      ...roll,
      rollResult: {
        type: "rolled",
        total: blind ? BLIND_TOTAL_BASE + this.#idCount : natural + 11,
        natural,
        critical: natural === 20,
      },
      flags: { [MODULE_ID]: { kind: "attack", target: target.placedToken.uuid, part, others, words } },
    });
    const parts = [{ amount: random.nextInteger(2, 24), type: "slashing", dice: "2d8" }];
    const damage = {
      ...roll,
      rollResult: { type: "blow", parts },
      flags: { [MODULE_ID]: { kind: "damage", attack: attackId } },
    };
    if (random.nextBoolean(0.1)) return;
    this.clock.scheduleAfter(random.nextDelay(3000), null, () => {
      const id = this.#generateId();
      world.addMessage(id, damage);
      if (random.nextBoolean(0.2)) this.#useDamageTray(target, world.messages.get(id));
    });
  }

  /** Apply the roll in `message` with the tray, before, during or after the server's own application. */
  #useDamageTray(actor, message) {
    const { random } = this;
    const multiplier = random.choose([1, 1, 0.5, 2]);
    const damage = Math.max(
      1,
      simulatedAdapter.computeDamageTaken(actor, message.rollResult.parts, multiplier),
    );
    const delay = random.nextInteger(0, random.choose([10, 100, 20_000]));
    this.#changeAsUser(actor, () => actor.applyDamage({ damage }, message), delay);
  }

  sendOverride() {
    const { clock, random, network } = this;
    network.sendStep("override", false);
    // Send a second override while Foundry is still applying the first.
    if (random.nextBoolean(0.4))
      clock.scheduleAfter(random.nextInteger(0, 150), null, () => network.sendStep("override", true));
  }

  advanceTurn() {
    const { world } = this;
    let [combat] = world.combats;
    if (combat && this.random.nextBoolean(0.08)) {
      world.combats.clear();
      return world.broadcastHook("deleteCombat", combat);
    }
    if (!combat) {
      const turns = this.actors.map((actor) => ({ id: actor.uuid.slice(6), actor }));
      combat = { id: this.#generateId(), started: true, turns, turnCount: 0 };
      world.combats.set(combat.id, combat);
    }
    combat.turnCount = Math.max(0, combat.turnCount + this.random.choose([1, 1, 1, 2, -1]));
    combat.round = 1 + Math.floor(combat.turnCount / combat.turns.length);
    combat.combatant = combat.turns[combat.turnCount % combat.turns.length];
    world.broadcastHook("updateCombat", combat, {});
  }

  advanceTime() {
    this.world.time.worldTime += this.random.choose([6, 60, 3600]);
    this.world.broadcastHook("updateWorldTime");
  }

  applyExternalChange(actor) {
    const { random } = this;
    const amount = random.nextInteger(1, 20);
    const changeHp = random.choose([
      ...Array(4).fill(() => actor.applyDamage({ healing: amount })),
      ...Array(2).fill(() => actor.applyDamage({ damage: amount })),
      ...Array(2).fill(() => actor.applyDamage({ temp: amount })),
      () => actor.completeLongRest(buildHealingUpdate(actor, { amount: 0, source: "long-rest" })),
      () => {
        const { hp, maxHp } = actor.hpState;
        actor.updateAsUser({ [MAX_HP_PATH]: Math.max(hp, 1, maxHp + amount - 10) }, { cause: {} });
      },
    ]);
    this.#changeAsUser(actor, changeHp);
  }

  editHp(actor) {
    const change = this.random.nextInteger(-12, 12);
    this.#changeAsUser(actor, () => {
      const hp = Math.clamp(actor.hpState.hp + change, 0, actor.hpState.maxHp);
      if (hp !== actor.hpState.hp) actor.updateAsUser({ [HP_PATHS.hp]: hp }, { cause: { hp } });
    });
  }

  removeEffect(actor) {
    const effect = this.random.choose(actor.effects.contents);
    if (!effect) return;
    this.removedByHand.push(effect.id);
    actor.setEffect(effect.id, this.random.nextBoolean(0.5) ? null : { ...effect, disabled: true });
  }

  /**
   * Run `changeHp` on a random tab. It is skipped during another write to `actor`: Foundry has no
   * compare-and-set, so the last of two concurrent writes wins.
   */
  #changeAsUser(actor, changeHp, delay = 0) {
    const { clock, random, world } = this;
    clock.scheduleAfter(delay, random.choose([this.playerTab, ...world.tabs]), () => {
      if (!actor.pendingWriteCount && actor.userChanges.at(-1)?.time !== clock.now) changeHp();
    });
  }

  // Faults

  disconnectTab(tab) {
    this.#findSocket(tab)?.disconnect();
  }

  dropTabSilently(tab) {
    this.#findSocket(tab)?.dropSilently();
  }

  reloadTab(tab) {
    if (!tab?.isOpen) return;
    tab.close();
    this.#findSocket(tab)?.close();
    this.clock.scheduleAfter(this.random.nextInteger(100, 8000), null, () => new Tab(this.world, this.token));
  }

  crashServer() {
    this.network.crash(this.random.nextDelay(20_000), this.random.nextBoolean(0.8));
  }

  failDisk() {
    this.network.sendStep("fail-disk");
  }

  #findSocket = (tab) => this.network.sockets.findLast((socket) => socket.tab === tab);
  #generateId = () => `doc${++this.#idCount}`;

  buildReport() {
    const { world, errors, removedByHand } = this;
    const actors = this.actors.map((actor) => ({
      id: actor.uuid,
      ...actor.hpState,
      userChanges: actor.userChanges,
      equipped: actor.items.filter(({ system }) => system.equipped).map(({ id }) => id),
      effects: actor.effects.map(({ flags }) => JSON.parse(flags[MODULE_ID].text)),
      notes: actor.flags[MODULE_ID] ?? {},
    }));
    const messages = world.messages.map(({ id, flags }) => ({ id, ...flags[MODULE_ID] }));
    const writers = world.tabs.filter(({ bridge }) => bridge.table.writer).length;
    return {
      errors,
      actors,
      messages,
      writers,
      appliedOperationIds: world.appliedOperationIds,
      stored: world.publicTexts,
      removedByHand,
      fights: [...world.combats.keys()],
    };
  }
}
