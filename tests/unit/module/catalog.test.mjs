import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const readModuleFile = (path) =>
  readFileSync(new URL(`../../../foundry-module/${path}`, import.meta.url), "utf8");

test("every catalog key used in the source exists in en.json", () => {
  const catalog = JSON.parse(readModuleFile("lang/en.json")).CALLEDSHOTS;
  const files = readdirSync(new URL("../../../foundry-module/src", import.meta.url), { recursive: true });
  const source = files
    .filter((file) => file.endsWith(".mjs"))
    .map((file) => readModuleFile(`src/${file}`))
    .join("");
  const keys = [...source.matchAll(/(?:\bt\("|"CALLEDSHOTS\.)([\w.-]+)"/g)].map(([, key]) => key);
  assert.ok(keys.length > 40);
  const missingKeys = keys.filter(
    (key) => typeof key.split(".").reduce((entry, segment) => entry?.[segment], catalog) !== "string",
  );
  assert.deepEqual(missingKeys, []);
});
