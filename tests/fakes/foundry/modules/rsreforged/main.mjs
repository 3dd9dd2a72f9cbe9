// Fake of RSReforged 4.1.3, which stores a card's rolls as data in its flags.
import { registerQuickRolls } from "/fake-foundry/modules/quick-rolls.mjs";

registerQuickRolls({
  scope: "rsreforged",
  getRolls: (card) => (card.flags.rsreforged.rolls ?? []).map((data) => Roll.fromData(data)),
  storeRolls(card, rolls) {
    card.flags.rsreforged.rolls = rolls.map((roll) => roll.toJSON());
    return card.update({ flags: card.flags });
  },
});
