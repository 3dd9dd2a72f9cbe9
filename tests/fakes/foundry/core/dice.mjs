// `foundry.dice` and `CONFIG.Dice`. Like primitives, hooks and utils, this module needs no DOM or world.
import * as terms from "./dice-terms.mjs";
import { Roll } from "./roll.mjs";

export const dice = { Roll, terms: { ...terms } };

export const diceConfig = {
  rolls: [Roll],
  terms: { d: terms.Die },
  termTypes: { ...terms },
  randomUniform: Math.random,
  rollModes: {
    publicroll: { label: "Public Roll" },
    gmroll: { label: "Private GM Roll" },
    blindroll: { label: "Blind GM Roll" },
    selfroll: { label: "Self Roll" },
  },
};
