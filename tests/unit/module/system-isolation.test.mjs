import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { test } from "node:test";

const MODULE_DIRECTORY = new URL("../../../foundry-module/", import.meta.url);
const DND5E_FILES = /^(src\/systems\/dnd5e\/|types\/dnd5e\.d\.ts$)/;
/** The system's name, its types (such as `Actor5e`), midi-qol, and the roots of its actor data. */
const DND5E_REFERENCE = /5e\b|dnd5e|midi-qol|system\??\.(attributes|abilities|skills|traits|details)\b/i;

test("only the dnd5e adapter and its registry line refer to dnd5e", () => {
  const paths = readdirSync(MODULE_DIRECTORY, { recursive: true })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => /\.(mjs|ts)$/.test(path) && !DND5E_FILES.test(path));
  const references = paths.flatMap((path) =>
    readFileSync(new URL(path, MODULE_DIRECTORY), "utf8")
      .split(/\r?\n/)
      .filter((line) => DND5E_REFERENCE.test(line))
      .map((line) => `${path}: ${line.trim()}`),
  );
  assert.deepEqual(references, [
    'src/systems/index.mjs: export { dnd5eAdapter as dnd5e } from "./dnd5e/adapter.mjs";',
  ]);
});
