// Runs the writes and rolls of a called shot on a temporary actor. `getActorByUuid` excludes that actor, so the
// writer sends the server no events about it. `shot-test.mjs` then plays a whole shot.
/** @import * as P from "../../types/protocol.js" */
/** @import { Bridge } from "../bridge.mjs" */
import { getStatusHint } from "../bridge.mjs";
import { TEST_DOCUMENT_ID } from "../core/ids.mjs";
import { applyOperationOnce } from "../core/operations.mjs";
import { getModuleEffects } from "../foundry/documents.mjs";
import { t } from "../foundry/dom.mjs";
import { getSystemAdapter } from "../foundry/system-adapter.mjs";
import { assertEqual, createTestWound } from "../services/self-test-support.mjs";
import { findMissingCapabilities, getVersions, isKnownVersion } from "./requirements.mjs";
import { runShotTest } from "./shot-test.mjs";
import { StepRunner } from "./step-runner.mjs";

const TEST_DAMAGE = 5;

/** The run in progress, which a second call shares. @type {ReturnType<typeof runSteps> | null} */
let currentRun = null;

/** Run all steps. The report contains no address, token, user name or creature name. @param {Bridge} bridge */
export function runSelfTest(bridge) {
  currentRun ??= runSteps(bridge).finally(() => {
    currentRun = null;
  });
  return currentRun;
}

/** @param {Bridge} bridge */
async function runSteps(bridge) {
  const runner = new StepRunner();
  const isEnabled = !bridge.missingCapabilities.length;
  await runner.runStep("needs", () => assertEqual(findMissingCapabilities(), []));
  if (isEnabled) await runner.runStep("create", createTestActor);
  const actor = getTestActor();
  if (actor) {
    for (const [name, step] of Object.entries(createSteps(actor, bridge))) await runner.runStep(name, step);
    await runner.runStep("remove", async () =>
      assertEqual(await actor.delete().then(getTestActor), undefined),
    );
  }
  const { shotTest } = getSystemAdapter().selfTest;
  if (isEnabled && shotTest) await runShotTest(runner, shotTest);
  return { passed: runner.passed, report: [...describeEnvironment(bridge), "", ...runner.lines].join("\n") };
}

const getTestActor = () =>
  /** @type {GameActor | undefined} */ (/** @type {unknown} */ (game.actors.get(TEST_DOCUMENT_ID)));

async function createTestActor() {
  await getTestActor()?.delete();
  const name = t("SelfTest.Title");
  const data = { ...getSystemAdapter().selfTest.buildActorData(name), _id: TEST_DOCUMENT_ID };
  await Actor.implementation.create(/** @type {never} */ (data), { keepId: true });
  assertEqual(getTestActor()?.name, name);
}

/** Return the steps in order. Each depends on the state that the previous one leaves. @param {GameActor} actor @param {Bridge} bridge */
function createSteps(actor, bridge) {
  const adapter = getSystemAdapter();
  const hpAdapter = adapter.createHpAdapter(actor);
  const initialState = hpAdapter.readState();
  const getTotalHp = () => hpAdapter.readState().hp + hpAdapter.readState().temp;
  const expectedHp = Math.max(0, getTotalHp() - TEST_DAMAGE);
  const hitOperation = { id: "hit", incident: "", damage: TEST_DAMAGE };

  /** @param {P.PublicEffect[]} effects */
  async function checkEffects(effects) {
    await adapter.writeEffects(actor, effects);
    assertEqual(getModuleEffects(actor).length, effects.length);
    adapter.selfTest.assertWoundStats(actor, effects.length > 0);
  }

  return {
    async server() {
      if (!bridge.client.session) throw new Error(getStatusHint(bridge.status));
      await bridge.client.request({ type: "get-menu", sheets: [adapter.readSheet(actor)] });
    },
    ...adapter.selfTest.createRollSteps(actor),
    async damage() {
      await applyOperationOnce(hitOperation, hpAdapter);
      await applyOperationOnce(hitOperation, hpAdapter);
      assertEqual(getTotalHp(), expectedHp);
    },
    wound: () => checkEffects([createTestWound(actor.name)]),
    expiry: () => checkEffects([]),
    async undo() {
      const { hp = 0, temp = 0 } = await applyOperationOnce(hitOperation, hpAdapter);
      await applyOperationOnce({ id: "undo", incident: "", return_hp: -hp, return_temp: -temp }, hpAdapter);
      assertEqual(hpAdapter.readState(), initialState);
    },
  };
}

/** @param {Bridge} bridge */
function describeEnvironment({ status, table }) {
  const modules = game.modules.filter(({ active }) => active).map(({ id, version }) => `${id} ${version}`);
  return [
    t(isKnownVersion() ? "SelfTest.Versions" : "SelfTest.UnknownVersions", getVersions()),
    t("SelfTest.Server", {
      version: table.serverVersion || "?",
      status,
      rules: table.settings?.rules ?? "?",
    }),
    t("SelfTest.Modules", { modules: modules.join(", ") }),
    t("SelfTest.Browser", { browser: navigator.userAgent, page: location.protocol.slice(0, -1) }),
  ];
}
