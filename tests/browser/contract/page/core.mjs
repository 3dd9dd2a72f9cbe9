// The Foundry APIs that real dnd5e needs beyond the fake's core. This module runs before dnd5e loads.
import * as models from "./data-model.mjs";
import * as documents from "./documents.mjs";
import * as fields from "./fields.mjs";
import { createStub, stubMissingMembers } from "./stubs.mjs";
import "./primitives.mjs";
import { loadTemplates } from "./templates.mjs";
import * as utils from "./utils.mjs";

Object.assign(globalThis, documents, { Collection: foundry.utils.Collection });
Object.assign(foundry.documents, documents, { BaseItem: documents.Item, BaseActor: documents.Actor });
Object.assign(foundry.abstract, models);
Object.assign(foundry.utils, utils);
foundry.data = { fields: { ...fields }, validators: { isValidId: (id) => /^[a-zA-Z0-9]{16}$/.test(id) } };
// Foundry 13 lacks this class, and dnd5e tests for it, so it must not become a stub.
foundry.data.ActiveEffectTypeDataModel = undefined;
for (const name of Object.keys(documents)) Object.assign(CONFIG[name], { dataModels: {}, typeLabels: {} });

Object.assign(foundry.applications, {
  elements: { AbstractFormInputElement: HTMLElement, AdoptableHTMLElement: HTMLElement },
  fields: {},
  handlebars: { ...foundry.applications.handlebars, loadTemplates },
});
foundry.helpers.interaction = {
  KeyboardManager: {
    MODIFIER_KEYS: { ALT: "Alt", CONTROL: "Control", SHIFT: "Shift" },
    MODIFIER_CODES: Object.fromEntries(
      ["Alt", "Control", "Meta", "Shift"].map((key) => [key, [`${key}Left`, `${key}Right`]]),
    ),
  },
};

foundry.dice.terms.RollTerm.FLAVOR_REGEXP = /\[[^\]]+\]/g;
// Foundry merges string terms into adjacent terms here. The fake's parser produces none to merge.
Roll.simplifyTerms = (terms) => terms;

// dnd5e calls these during the tests, but only for display.
foundry.applications.ux.TextEditor = { implementation: { enrichHTML: async (html) => html } };
foundry.helpers.media = { VideoHelper: { hasVideoExtension: () => false } };
canvas.interface = { createScrollingText() {} };
Object.assign(foundry.canvas.placeables.Token.prototype, { _onHoverIn() {}, _onHoverOut() {} });
Object.assign(foundry.dice.terms.DiceTerm.prototype, {
  getResultLabel: ({ result }) => String(result),
  getResultCSS: () => [],
  getTooltipData: () => ({ rolls: [] }),
});

// Every other API is a stub.
globalThis.foundry = stubMissingMembers(foundry, "foundry");
globalThis.CONST = stubMissingMembers({ ...CONST }, "CONST");
const STUBBED_CLASSES = "Color FormApplication JournalEntry JournalEntryPage PIXI RegionBehavior RollTable";
for (const name of STUBBED_CLASSES.split(" ")) globalThis[name] = createStub(name);
const STUBBED_CONFIG_KEYS = `Adventure Canvas CombatantGroup JournalEntryPage MeasuredTemplate Note RegionBehavior TextEditor
  compatibility compendium fontDefinitions ui ux`;
for (const name of STUBBED_CONFIG_KEYS.split(/\s+/)) CONFIG[name] = createStub(`CONFIG.${name}`);
CONFIG.Token.movement = createStub("CONFIG.Token.movement");
CONFIG.Item.compendiumIndexFields = [];
