import "../core/globals.mjs";
import { connection } from "../core/connection.mjs";
import { Game } from "../core/game.mjs";
import "./harness.mjs";
import { renderInterface } from "./interface.mjs";

const SYSTEM_PATHS = { dnd5e: "dnd5e/system", cairn: "systems/cairn", intotheodd: "systems/intotheodd" };

async function loadModule({ id, styles = [], esmodules = [] }) {
  for (const entry of styles) {
    const href = `/modules/${id}/${entry.src ?? entry}`;
    await new Promise((resolve, reject) => {
      const link = Object.assign(document.createElement("link"), {
        rel: "stylesheet",
        href,
        onload: resolve,
      });
      link.onerror = () => reject(new Error(`Could not load ${href}`));
      document.head.append(link);
    });
  }
  for (const path of esmodules) await import(`/modules/${id}/${path}`);
}

async function startGame() {
  const world = await connection.open();
  await import(`../${SYSTEM_PATHS[world.system.id] ?? "systems/plain"}.mjs`);
  for (const manifest of world.modules) await loadModule(manifest);
  globalThis.game = new Game(world);
  await game.initialize(renderInterface);
}

fakeFoundry.started = startGame();
