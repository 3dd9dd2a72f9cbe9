import { AttackActivity, DamageActivity, DamageData, HealActivity, UtilityActivity } from "./activities.mjs";

const ACTIVITY_CLASSES = { attack: AttackActivity, damage: DamageActivity, heal: HealActivity };

export class Item5e extends Item {
  static getDefaults() {
    return { ...super.getDefaults(), system: { identifier: "", properties: [], activities: {} } };
  }

  prepareData() {
    const { system } = this;
    system.properties = new Set(system.properties);
    if (this.type === "weapon") {
      system.damage = {
        base: new DamageData(system.damage?.base),
        versatile: new DamageData(system.damage?.versatile),
      };
      system.attackModes = this._getAttackModes();
    }
    const buildActivityEntry = ([id, data]) => [
      id,
      new (ACTIVITY_CLASSES[data.type] ?? UtilityActivity)({ ...data, _id: id }, this),
    ];
    system.activities = new foundry.utils.Collection(
      Object.entries(system.activities).map(buildActivityEntry),
    );
  }

  _getAttackModes() {
    const hasProperty = (property) => this.system.properties.has(property);
    return [
      (hasProperty("ver") || !hasProperty("two")) && { value: "oneHanded", label: "One-Handed" },
      (hasProperty("ver") || hasProperty("two")) && { value: "twoHanded", label: "Two-Handed" },
      hasProperty("lgt") && { value: "offhand", label: "Offhand" },
      hasProperty("thr") && { value: "thrown", label: "Thrown" },
    ].filter(Boolean);
  }

  get identifier() {
    return this.system.identifier || this.name.slugify({ strict: true });
  }

  getEmbeddedDocument(name, id) {
    return name === "Activity" ? this.system.activities.get(id) : super.getEmbeddedDocument(name, id);
  }

  async use(usage, dialog, message) {
    return this.system.activities.contents[0]?.use(usage, dialog, message);
  }
}
