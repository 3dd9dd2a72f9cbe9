// Plays a called shot between two temporary actors, with the game system's own rolls and the lease holder's code.
// The server resolves it on a sandbox table, so the campaign's clock, logs, stream and Discord get nothing.
/** @import * as P from "../../types/protocol.js" */
/** @import { StepRunner } from "./step-runner.mjs" */
import { Bridge } from "../bridge.mjs";
import { TEST_DOCUMENT_ID } from "../core/ids.mjs";
import { TEST_ATTACKER_ID, TEST_TARGET_ID } from "../core/test-documents.mjs";
import { getActorByUuid, getMessageFlags, getModuleEffects } from "../foundry/documents.mjs";
import { t } from "../foundry/dom.mjs";
import { getCredentials, overrideMenu } from "../foundry/settings.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { setArmedAim } from "../services/aim-selection.mjs";
import { assertEqual, SkipStepError, waitUntil } from "../services/self-test-support.mjs";
import { syncCards } from "../sync/cards.mjs";
import { buildMessageRequests } from "../sync/chat.mjs";
import { readTurn } from "../sync/clock.mjs";
import { ActorReconciler } from "../sync/creatures.mjs";
import { answerPrompt } from "../sync/prompts.mjs";
import { getCardId } from "../ui/card/public.mjs";
import {
  createTestCombat,
  createTestScene,
  deleteTestDocuments,
  isolateTestMessages,
  isTestMessage,
  saveView,
} from "./test-scene.mjs";

/** Under the default rules, a hit there asks for a save at a DC of its damage, and wounds for 1d4 minutes. */
const TEST_PART = "left-arm";
const ROUND_AFTER_EXPIRY = 43;
/** A natural 1 or 20 is rolled again. Eight in a row have a probability of about 1e-8. */
const MAX_ATTACK_COUNT = 8;
const MAX_SYNC_COUNT = 20;

/** Run the steps of a called shot, then remove what they created. @param {StepRunner} runner @param {SystemShotTest} shotTest */
export async function runShotTest(runner, shotTest) {
  const test = new ShotTest(shotTest);
  const restoreView = saveView();
  const removeHook = isolateTestMessages((id) => test.sandbox.table.incidents.has(id));
  await runner.runSequence({
    sandbox: () => test.connectSandbox(),
    scene: () => createTestScene(shotTest),
    aim: () => test.checkAttack(),
    hit: () => test.checkDamage(),
    shotSave: () => test.checkSave(),
    extra: () => test.checkExtraDamage(),
    shotUndo: () => test.checkUndo(),
    turn: () => test.checkTurn(),
  });
  await runner.runStep("cleanUp", async () => {
    test.sandbox.client.setCredentials(null);
    overrideMenu(null);
    await restoreView().finally(deleteTestDocuments);
  });
  // A roll whose step timed out may still create its message.
  if (runner.passed) removeHook();
}

/** @param {string} id */
function requireActor(id) {
  const actor = getActorByUuid(`Actor.${id}`);
  if (!actor) throw new Error(t("SelfTest.Differs", { wanted: `Actor.${id}`, found: "null" }));
  return actor;
}

class ShotTest {
  sandbox = new Bridge({ isSandbox: true });
  #reconciler = new ActorReconciler(this.sandbox);
  #incidentId = "";
  /** The sum of the hit's damage rolls. */
  #damage = 0;
  #shotTest;

  /** @param {SystemShotTest} shotTest */
  constructor(shotTest) {
    this.#shotTest = shotTest;
  }

  async connectSandbox() {
    const { client, table } = this.sandbox;
    const credentials = getCredentials();
    client.setCredentials(credentials && { ...credentials, sandbox: true });
    await waitUntil(() => client.status !== "connecting");
    if (!table.writer) throw new Error(t(`Status.${this.sandbox.status}.Hint`));
    syncCards(this.sandbox);
    overrideMenu((await client.request({ type: "get-menu", sheets: [] })).menu);
  }

  async checkAttack() {
    for (let count = 0; count < MAX_ATTACK_COUNT; count++) {
      const attacker = requireActor(TEST_ATTACKER_ID);
      setArmedAim(attacker, TEST_PART);
      const message = await this.#captureRoll(() => this.#shotTest.rollAttack(attacker, TEST_PART));
      const { natural } = getSystemAdapter().readD20(message);
      if (natural === 1 || natural === 20) {
        await message.delete();
        continue;
      }
      this.#incidentId = (await this.#forwardMessage(message)) ?? "";
      break;
    }
    const { part, hit } = (await this.#fetchIncident())?.outcome ?? {};
    assertEqual({ part: part?.id, hit }, { part: TEST_PART, hit: true });
  }

  async checkDamage() {
    await this.#rollDamage(this.#shotTest.rollDamage);
    await this.#syncTarget();
    assertEqual(this.#readTarget(), { hpLost: this.#damage, isWounded: false });
    await waitUntil(() => game.messages.get(getCardId(this.sandbox.table.id, this.#incidentId)));
  }

  async checkSave() {
    await this.#answerPrompts();
    await this.#assertFailedSave();
    // The server rolls a save itself if the system's roll fails, which would hide that failure.
    const isAnswer = (/** @type {ChatMessage} */ message) =>
      isTestMessage(message) && getMessageFlags(message)?.kind === "answer";
    assertEqual({ saveMessages: game.messages.filter(isAnswer).length }, { saveMessages: 1 });
  }

  async checkExtraDamage() {
    await this.#rollDamage(this.#shotTest.rollExtraDamage);
    await this.#answerPrompts();
    await this.#assertFailedSave();
  }

  async checkUndo() {
    await this.#sendOverride("undo");
    assertEqual(this.#readTarget(), { hpLost: 0, isWounded: false });
    await this.#sendOverride("redo");
    assertEqual(this.#readTarget(), { hpLost: this.#damage, isWounded: true });
  }

  async checkTurn() {
    // Other modules react to the start and end of any combat, for example by changing the music.
    if (game.combats.some(({ started }) => started)) throw new SkipStepError(t("SelfTest.HasCombat"));
    const combat = await createTestCombat();
    for (const round of [1, ROUND_AFTER_EXPIRY]) {
      /** @type {Combat.Stored | undefined} */
      let updatedCombat;
      const hookId = Hooks.on("updateCombat", ({ id }) => {
        if (id === TEST_DOCUMENT_ID) updatedCombat = game.combats.get(id);
      });
      // `nextRound` would advance the world's time.
      await combat?.update({ round, turn: 0 }).finally(() => Hooks.off("updateCombat", hookId));
      const turn = updatedCombat && readTurn(updatedCombat);
      assertEqual({ round: turn?.round }, { round });
      if (turn) await this.sandbox.client.request(turn);
      await this.#syncTarget();
      assertEqual(this.#readTarget(), { hpLost: this.#damage, isWounded: round === 1 });
    }
  }

  /** Run `roll`, and return the chat message that it creates. @param {() => Promise<unknown>} roll */
  async #captureRoll(roll) {
    /** @type {ChatMessage | undefined} */
    let rollMessage;
    const hookId = Hooks.on("createChatMessage", (message) => {
      if (isTestMessage(message) && message.rolls.length) rollMessage = message;
    });
    await roll().finally(() => Hooks.off("createChatMessage", hookId));
    if (!rollMessage) throw new Error(t("SelfTest.NoMessage"));
    return rollMessage;
  }

  /** Send the requests for `message`, and return their incident's id. @param {ChatMessage} message */
  async #forwardMessage(message) {
    const flags = getMessageFlags(message);
    if (!flags?.kind) throw new Error(t("SelfTest.NoFlags"));
    const actor = requireActor(TEST_ATTACKER_ID);
    const context = { id: `message:${message.id}`, message, actor, isLate: false };
    let incidentId;
    for (const request of buildMessageRequests(this.sandbox, context, flags))
      incidentId = /** @type {P.Ok} */ (await this.sandbox.client.request(request)).incident;
    return incidentId;
  }

  /** @param {(attacker: GameActor) => Promise<unknown>} roll */
  async #rollDamage(roll) {
    const message = await this.#captureRoll(() => roll(requireActor(TEST_ATTACKER_ID)));
    for (const { total } of message.rolls) this.#damage += total ?? 0;
    await this.#forwardMessage(message);
  }

  /** @returns {Promise<P.IncidentView | undefined>} */
  async #fetchIncident() {
    const ids = this.#incidentId ? [this.#incidentId] : [];
    return (await this.sandbox.client.request({ type: "get-incidents", ids })).incidents[0];
  }

  /** @param {"undo" | "redo"} type */
  async #sendOverride(type) {
    const revision = (await this.#fetchIncident())?.revision ?? 0;
    await this.sandbox.client.request({ type, incident: this.#incidentId, revision });
    await this.#syncTarget();
  }

  async #answerPrompts() {
    const { incidents } = this.sandbox.table;
    for (let count = 0; count < MAX_SYNC_COUNT && incidents.get(this.#incidentId)?.prompt; count++)
      await answerPrompt(this.sandbox, this.#incidentId);
    await this.#syncTarget();
  }

  /** Apply the target's queued operations and effects. */
  async #syncTarget() {
    const { uuid } = requireActor(TEST_TARGET_ID);
    for (let count = 0; count < MAX_SYNC_COUNT; count++) {
      await this.#reconciler.reconcileActor(uuid);
      const view = this.sandbox.table.creatures.get(uuid);
      if (!view || (view.synced && !view.operation)) return;
    }
  }

  #readTarget() {
    const target = requireActor(TEST_TARGET_ID);
    const { hp, max_hp: maxHp } = getSystemAdapter().readSheet(target).stats;
    return { hpLost: (maxHp ?? 0) - hp, isWounded: getModuleEffects(target).length > 0 };
  }

  async #assertFailedSave() {
    const [{ dc, passed } = { dc: null, passed: null }] = (await this.#fetchIncident())?.outcome.saves ?? [];
    const expected = { dc: this.#damage, passed: false, hpLost: this.#damage, isWounded: true };
    assertEqual({ dc, passed, ...this.#readTarget() }, expected);
  }
}
