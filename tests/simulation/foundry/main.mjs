// Runs each scenario that the Python process requests, and replies with Foundry's final state.
import { register } from "node:module";
import { exchangeMessage } from "./pipe.mjs";

register("./loader.mjs", import.meta.url, { data: JSON.parse(process.argv[2]) });
const { runScenario } = await import("./scenario.mjs");

for (let config = exchangeMessage({}); config; )
  config = exchangeMessage({ report: await runScenario(config) });
