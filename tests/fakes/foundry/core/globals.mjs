// Defines the globals that exist before any system or module script runs.
import "./primitives.mjs";
import { ActiveEffect } from "./active-effect.mjs";
import { Actor, Item } from "./actor.mjs";
import { ActorSheetV2 } from "./actor-sheet.mjs";
import { ApplicationV2, instances } from "./application.mjs";
import { Canvas, Token } from "./canvas.mjs";
import { ChatMessage } from "./chat-message.mjs";
import { Collection } from "./collection.mjs";
import { Combat, Combatant } from "./combat.mjs";
import { CONST } from "./constants.mjs";
import { fromUuid, fromUuidSync, getDocumentClass } from "./database.mjs";
import { DialogV2 } from "./dialog.mjs";
import { dice, diceConfig } from "./dice.mjs";
import { Document } from "./document.mjs";
import { FormDataExtended } from "./form-data.mjs";
import * as v14 from "./foundry14.mjs";
import { HandlebarsApplicationMixin, renderTemplate } from "./handlebars.mjs";
import { Hooks } from "./hooks.mjs";
import { cleanHTML, parseHTML } from "./html.mjs";
import { ForcedDeletion } from "./operators.mjs";
import { Scene, TokenDocument } from "./scene.mjs";
import { Setting } from "./settings.mjs";
import { User } from "./user.mjs";
import * as utils from "./utils.mjs";
import { IS_FOUNDRY_14 } from "./version.mjs";

const documents = {
  ActiveEffect,
  Actor,
  ChatMessage,
  Combat,
  Combatant,
  Item,
  Scene,
  Setting,
  TokenDocument,
  User,
  ...(IS_FOUNDRY_14 && { ActiveEffect: v14.ActiveEffect, ChatMessage: v14.ChatMessage }),
};
const lookups = { fromUuid, fromUuidSync, getDocumentClass };

Object.assign(globalThis, documents, lookups, {
  CONST,
  Hooks,
  Roll: dice.Roll,
  canvas: new Canvas(),
  game: {},
  ui: {},
  CONFIG: {
    ...Object.fromEntries(Object.values(documents).map((cls) => [cls.documentName, { documentClass: cls }])),
    Dice: diceConfig,
    queries: { dialog: ({ type, config }) => DialogV2[type](config) },
    sounds: { dice: "sounds/dice.wav" },
    specialStatusEffects: { DEFEATED: "dead", INVISIBLE: "invisible", BLIND: "blind" },
    statusEffects: [],
    time: { turnTime: 0, roundTime: 0 },
  },
  foundry: {
    CONST,
    abstract: { Document },
    applications: {
      api: { ApplicationV2, DialogV2, HandlebarsApplicationMixin },
      handlebars: { renderTemplate },
      instances,
      sheets: { ActorSheetV2 },
      ux: { FormDataExtended },
    },
    canvas: { placeables: { Token } },
    dice,
    documents,
    helpers: { Hooks },
    utils: { ...utils, ...lookups, Collection, cleanHTML, parseHTML },
  },
});

CONFIG.ChatMessage.dataModels = {};

if (IS_FOUNDRY_14) {
  globalThis.CONST = foundry.CONST = v14.constants;
  globalThis._del = new ForcedDeletion();
  CONFIG.ChatMessage.modes = v14.modes;
}
