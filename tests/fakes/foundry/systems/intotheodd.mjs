// Into the Odd derives a character's armour from its items. An encounter actor stores its armour.
import "./core-statuses.mjs";

class IntoTheOddActor extends Actor {
  prepareBaseData() {
    if (this.type !== "character") return;
    const equippedArmour = this.items.filter(({ system }) => system.subType === "armour" && system.equipped);
    this.system.armour = equippedArmour.reduce((sum, item) => sum + item.system.armour, 0);
  }
}

Hooks.once("init", () => {
  CONFIG.Actor.documentClass = IntoTheOddActor;
});
