// The actor data that Cairn 0.23 derives.
import "./core-statuses.mjs";

const MAX_SLOTS = 10;

class CairnActor extends Actor {
  prepareData() {
    super.prepareData();
    const { system, items } = this;
    if (this.type === "container") return;
    const equippedItems = items.filter(
      (item) => ["armor", "item"].includes(item.type) && item.system.equipped,
    );
    system.armor = Math.min(
      3,
      equippedItems.reduce((sum, item) => sum + Number(item.system.armor ?? 0), 0),
    );
    const usedSlots = items.contents.reduce(
      (sum, item) => sum + (item.system.quantity ?? 1) * (item.system.bulky ? 2 : 1),
      0,
    );
    system.encumbered = usedSlots >= MAX_SLOTS;
    if (this.type !== "character") return;
    system.usePanic = game.settings.get("cairn", "use-panic");
    if (system.encumbered || (system.usePanic && system.panicked)) system.hp.value = 0;
  }
}

Hooks.once("init", () => {
  CONFIG.Actor.documentClass = CairnActor;
  game.settings.register("cairn", "use-cairn-dice-notation", {
    scope: "world",
    type: Boolean,
    default: true,
  });
  game.settings.register("cairn", "use-panic", { scope: "world", type: Boolean, default: false });
});
