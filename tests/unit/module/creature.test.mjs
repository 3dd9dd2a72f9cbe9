import assert from "node:assert/strict";
import { test } from "node:test";
import { matchesItem, mergeEdits } from "../../../foundry-module/shared/creature/draft.mjs";
import {
  MAX_CORRECTION_BYTES,
  MAX_FILE_BYTES,
  parseCreatureFile,
  serializeCreatureFile,
  validateCorrectionSize,
} from "../../../foundry-module/shared/creature/file.mjs";

const CORRECTION = { parts: { tail: { name: "Größter “Schwanz”", hp: 9 } } };
const TEXT = serializeCreatureFile("Dragon", CORRECTION);
const UTF_16 = Buffer.from(`\ufeff${TEXT}`, "utf16le");
const padToSize = (size) => TEXT + " ".repeat(size - Buffer.byteLength(TEXT));

for (const [name, content] of Object.entries({
  "UTF-8": TEXT,
  "a BOM and CRLF": `\ufeff${TEXT.replaceAll("\n", "\r\n")}`,
  "UTF-16 LE": UTF_16,
  "UTF-16 BE": Buffer.from(UTF_16).swap16(),
  "the maximum size": padToSize(MAX_FILE_BYTES),
})) {
  test(`a creature file with ${name} is imported`, async () =>
    assert.deepEqual(await parseCreatureFile(new Blob([content])), CORRECTION));
}

for (const [index, [expectedKey, content]] of [
  ["file-size", padToSize(MAX_FILE_BYTES + 1)],
  ["encoding", Buffer.from(TEXT, "latin1")],
  ["quotes", TEXT.replace('"format"', "“format”")],
  ["syntax", TEXT.slice(0, -5)],
  ["syntax", ""],
  ["format", "null"],
  ["format", '{ "name": "An actor that Foundry exported" }'],
  ["version", TEXT.replace('"version": 1', '"version": 2')],
].entries()) {
  test(`invalid creature file ${index} is rejected with "${expectedKey}"`, () =>
    assert.rejects(parseCreatureFile(new Blob([content])), { message: expectedKey }));
}

test("a correction may have MAX_CORRECTION_BYTES", () => {
  const buildCorrection = (size) => ({ plan: "x".repeat(size - '{"plan":""}'.length) });
  validateCorrectionSize(buildCorrection(MAX_CORRECTION_BYTES));
  assert.throws(() => validateCorrectionSize(buildCorrection(MAX_CORRECTION_BYTES + 1)), { message: "size" });
});

test("mergeEdits keeps another window's edits of other fields", () => {
  const base = { plan: "dragon", parts: { tail: { hp: 9 } } };
  const current = { plan: "wyvern", parts: { tail: { hp: 9, ac: 12 } } };
  assert.deepEqual(mergeEdits(base, { plan: "dragon", counts: { head: 2 } }, current), {
    plan: "wyvern",
    parts: { tail: { ac: 12 } },
    counts: { head: 2 },
  });
});

test("matchesItem follows a renamed item by id, and a copied preparation by name", () => {
  assert.ok(matchesItem({ id: "a", name: "Tail" }, { id: "a", name: "Club" }));
  assert.ok(matchesItem({ id: "a", name: "tail " }, { id: "b", name: "Tail" }));
  assert.ok(!matchesItem({ name: "Tail" }, { name: "Tail Attack" }));
});
