import assert from "node:assert/strict";
import { test } from "node:test";
import { RequestError } from "../../../foundry-module/shared/socket-client.mjs";
import { createKeyedScheduler } from "../../../foundry-module/src/core/keyed-scheduler.mjs";
import { Outbox } from "../../../foundry-module/src/core/outbox.mjs";
import { flushPromises } from "./fake-socket.mjs";

function createOutboxFixture() {
  const [requests, done, errors] = [[], [], []];
  const request = ({ id }) => new Promise((resolve, reject) => requests.push({ id, resolve, reject }));
  const outbox = new Outbox({ request }, (error) => errors.push(error.code));
  const post = (id) =>
    outbox.enqueue({ key: id, buildRequests: () => [{ id }], onSent: () => done.push(id) });
  return { outbox, post, requests, done, errors, getSentIds: () => requests.map(({ id }) => id) };
}

test("events are sent serially, in order and deduplicated", async () => {
  const { post, requests, done, getSentIds } = createOutboxFixture();
  ["attack", "damage", "attack"].forEach(post);
  assert.deepEqual(getSentIds(), ["attack"]);
  for (const index of [0, 1]) {
    requests[index].resolve();
    await flushPromises();
  }
  assert.deepEqual(
    [getSentIds(), done],
    [
      ["attack", "damage"],
      ["attack", "damage"],
    ],
  );
});

for (const code of ["down", "not-writer"]) {
  test(`after "${code}" no event is marked as sent, and one can be posted again`, async () => {
    const { post, requests, done, errors, getSentIds } = createOutboxFixture();
    ["attack", "damage"].forEach(post);
    requests[0].reject(new RequestError(code));
    await flushPromises();
    post("attack");
    assert.deepEqual([getSentIds(), done, errors], [["attack", "attack"], [], []]);
  });
}

test("an error reply is reported and does not block later events", async () => {
  const { post, requests, done, errors, getSentIds } = createOutboxFixture();
  ["bad", "good"].forEach(post);
  requests[0].reject(new RequestError("malformed"));
  await flushPromises();
  assert.deepEqual([getSentIds(), done, errors], [["bad", "good"], ["bad"], ["malformed"]]);
});

test("a failure on an old connection does not affect the new one", async () => {
  const { outbox, post, requests, getSentIds } = createOutboxFixture();
  post("attack");
  outbox.clear();
  ["attack", "damage"].forEach(post);
  requests[0].reject(new RequestError("down"));
  requests[1].resolve();
  await flushPromises();
  assert.deepEqual(getSentIds(), ["attack", "attack", "damage"]);
});

test("the keyed scheduler coalesces calls during a run into one rerun, even after a failure", async () => {
  const [runs, errors] = [[], []];
  const job = (key) => new Promise((resolve, reject) => runs.push({ key, resolve, reject }));
  const schedule = createKeyedScheduler(job, (error) => errors.push(error));
  schedule("ogre");
  await flushPromises();
  ["ogre", "ogre", "hero"].forEach(schedule);
  await flushPromises();
  runs[0].reject("failed");
  await flushPromises();
  runs[2].resolve();
  await flushPromises();
  assert.deepEqual([runs.map(({ key }) => key), errors], [["ogre", "hero", "ogre"], ["failed"]]);
});
