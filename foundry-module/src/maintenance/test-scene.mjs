// Creates and removes the self-test's actors, scene, combat and chat messages.
import { MODULE_ID, TEST_DOCUMENT_ID } from "../core/ids.mjs";
import { isTestUuid, TEST_ATTACKER_ID, TEST_TARGET_ID } from "../core/test-documents.mjs";
import { getMessageFlags } from "../foundry/documents.mjs";
import { t } from "../foundry/dom.mjs";
import { assertEqual, SkipStepError } from "../services/self-test-support.mjs";

const ACTOR_IDS = [TEST_ATTACKER_ID, TEST_TARGET_ID];
const GRID_SIZE = 100;

/** @param {ChatMessage} message */
export const isTestMessage = ({ speaker }) => isTestUuid(`Actor.${speaker.actor}`);

/**
 * Whisper each message of a test actor to this user, and mark it as sent so that no lease holder forwards it.
 * @param {(incidentId: string) => boolean} isTestIncident Identifies the test's cards, which have no actor.
 * @returns {() => void} Removes the hook.
 */
export function isolateTestMessages(isTestIncident) {
  const hookId = Hooks.on("preCreateChatMessage", (message) => {
    const flags = getMessageFlags(message);
    if (flags?.kind === "card" && isTestIncident(flags.incident))
      message.updateSource({ speaker: { actor: TEST_TARGET_ID } });
    if (!isTestMessage(message)) return;
    message.updateSource({ whisper: [game.user.id], sound: null, flags: { [MODULE_ID]: { sent: true } } });
  });
  return () => Hooks.off("preCreateChatMessage", hookId);
}

/**
 * Create both actors with hidden tokens on an inactive scene, view it, and target the second. On a scene of
 * their own they trigger no region or aura.
 * @param {SystemShotTest} shotTest
 */
export async function createTestScene(shotTest) {
  await deleteTestDocuments();
  const actors = [
    { ...shotTest.buildAttackerData(t("SelfTest.Attacker")), _id: TEST_ATTACKER_ID },
    { ...shotTest.buildTargetData(t("SelfTest.Target")), _id: TEST_TARGET_ID },
  ];
  for (const data of actors) await Actor.implementation.create(/** @type {never} */ (data), { keepId: true });
  const tokens = actors.map(({ _id, name }, index) => ({
    _id,
    name,
    actorId: _id,
    actorLink: true,
    hidden: true,
    x: GRID_SIZE * (4 + index),
    y: GRID_SIZE * 4,
  }));
  const size = { width: GRID_SIZE * 10, height: GRID_SIZE * 10, padding: 0 };
  const data = { _id: TEST_DOCUMENT_ID, name: t("SelfTest.Title"), active: false, navigation: false };
  await getDocumentClass("Scene").create({ ...data, ...size, tokenVision: false, tokens }, { keepId: true });
  const scene = game.scenes.get(TEST_DOCUMENT_ID);
  assertEqual(
    scene?.tokens.map(({ actor }) => actor?.id),
    ACTOR_IDS,
  );

  await scene?.view();
  const target = scene?.tokens.get(TEST_TARGET_ID)?.object;
  if (!target) throw new SkipStepError(t("SelfTest.NoCanvas"));
  target.setTarget(true, { releaseOthers: true });
}

/** Create an inactive combat of both tokens. */
export function createTestCombat() {
  const combatants = ACTOR_IDS.map((id, index) => ({
    _id: id,
    tokenId: id,
    actorId: id,
    sceneId: TEST_DOCUMENT_ID,
    hidden: true,
    initiative: 2 - index,
  }));
  const data = { _id: TEST_DOCUMENT_ID, scene: TEST_DOCUMENT_ID, active: false, combatants };
  return getDocumentClass("Combat").create(data, { keepId: true });
}

/** Record this tab's scene, selected tokens and targets, and return a function that restores them. */
export function saveView() {
  const { scene } = canvas;
  const controlledIds = canvas.tokens?.controlled.map(({ id }) => id) ?? [];
  const targetIds = [...game.user.targets].map(({ id }) => id);
  return async () => {
    if (!scene || scene === canvas.scene) return;
    await scene.view();
    for (const id of controlledIds) canvas.tokens?.get(id)?.control({ releaseOthers: false });
    for (const id of targetIds) canvas.tokens?.get(id)?.setTarget(true, { releaseOthers: false });
  };
}

/** Return the existing temporary documents, each before the documents that it refers to. */
const listTestDocuments = () =>
  [
    ...game.messages.filter(isTestMessage),
    game.combats.get(TEST_DOCUMENT_ID),
    game.scenes.get(TEST_DOCUMENT_ID),
    ...ACTOR_IDS.map((id) => game.actors.get(id)),
  ].filter((document) => !!document);

/** Delete all temporary documents, including those of an interrupted run. Throws if any remains. */
export async function deleteTestDocuments() {
  // The second pass finds a message whose creation was still in progress.
  for (let pass = 0; pass < 2; pass++) {
    for (const document of listTestDocuments())
      await document.delete().catch((error) => console.warn("Called Shots |", error));
  }
  assertEqual(
    listTestDocuments().map(({ uuid }) => uuid),
    [],
  );
}
