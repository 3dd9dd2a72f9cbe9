// The self-test's dnd5e steps. Their chat messages are intercepted before they are created.
/** @import * as P from "../../../types/protocol.js" */
import { TEST_DOCUMENT_ID } from "../../core/ids.mjs";
import { isPrivateMessage } from "../../foundry/documents.mjs";
import { t } from "../../foundry/dom.mjs";
import { assertEqual, SkipStepError } from "../../services/self-test-support.mjs";
import { getUsageId, readD20, readDamageRoll, readWeapon } from "./messages.mjs";
import { rollSaveOrCheck } from "./rolls.mjs";
import { systemShotTest } from "./shot-test.mjs";
import { buildTestActorData, readWoundStats, UNWOUNDED_STATS, WOUNDED_STATS } from "./test-actor.mjs";

/** @type {SystemSelfTest} */
export const systemSelfTest = {
  buildActorData: buildTestActorData,
  shotTest: systemShotTest,
  /** @param {Actor5e} actor */
  createRollSteps: (actor) => ({ attack: () => checkAttack(actor), save: () => checkSave(actor) }),
  /** @param {Actor5e} actor @param {boolean} isWounded */
  assertWoundStats: (actor, isWounded) =>
    assertEqual(readWoundStats(actor), isWounded ? WOUNDED_STATS : UNWOUNDED_STATS),
};

/** Run `action`, and return the test actor's messages instead of posting them. @param {() => Promise<unknown>} action */
async function captureMessages(action) {
  /** @type {ChatMessage[]} */
  const messages = [];
  const hookId = Hooks.on("preCreateChatMessage", (message) => {
    if (message.speaker.actor !== TEST_DOCUMENT_ID) return true;
    messages.push(message);
    return false;
  });
  await action().finally(() => Hooks.off("preCreateChatMessage", hookId));
  return messages;
}

/** @param {Actor5e} actor */
async function checkAttack(actor) {
  // Another module might apply the damage to the user's targets.
  if (game.user.targets.size) throw new SkipStepError(t("SelfTest.HasTargets"));
  const activity = actor.items.get(TEST_DOCUMENT_ID)?.system.activities?.get(TEST_DOCUMENT_ID);
  const [attack, damage] = await captureMessages(async () => {
    await activity?.rollAttack({}, { configure: false }, {});
    await activity?.rollDamage({}, { configure: false }, {});
  });
  assertEqual(readWeapon(attack).name, actor.name);
  assertEqual(readD20(attack).total, attack.rolls[0].total);
  assertEqual(getUsageId(damage), getUsageId(attack) ?? "?");
  const [{ type, amount }] = readDamageRoll(damage).parts;
  assertEqual([type, amount], ["slashing", damage.rolls[0].total]);
}

/** @param {Actor5e} actor */
async function checkSave(actor) {
  /** @type {P.Save} */
  const question = { type: "save", purpose: "", creature: "", abilities: ["con"], dc: 10, formula: "" };
  const [message] = await captureMessages(() =>
    rollSaveOrCheck(actor, question, { prompt: TEST_DOCUMENT_ID, secret: true }),
  );
  const actual = { ability: readD20(message).ability, private: isPrivateMessage(message) };
  assertEqual(actual, { ability: "con", private: true });
}
