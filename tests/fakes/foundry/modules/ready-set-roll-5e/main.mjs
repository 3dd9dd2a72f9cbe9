// Fake of Ready Set Roll 3.5.0, which stores a card's rolls in its `rolls`.
import { registerQuickRolls } from "/fake-foundry/modules/quick-rolls.mjs";

registerQuickRolls({
  scope: "rsr5e",
  getRolls: (card) => card.rolls,
  storeRolls: (card, rolls) => card.update({ flags: card.flags, rolls }),
});
