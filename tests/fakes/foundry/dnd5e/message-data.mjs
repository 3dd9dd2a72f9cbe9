// The data that dnd5e stores on an activity's messages: in `flags.dnd5e` in 5.3, and in `system` in 6.
import { IS_DND5E_6 } from "../core/version.mjs";

const { escapeHTML, expandObject, getProperty } = foundry.utils;

const prefixPaths = (path, names) => Object.fromEntries(names.map((name) => [name, `${path}.${name}`]));

/** The path of each field in a message's source. */
export const MESSAGE_PATHS = IS_DND5E_6
  ? {
      ...prefixPaths("system", ["activity", "item", "targets", "origin", "mode", "ammunition"]),
      type: "type",
    }
  : {
      ...prefixPaths("flags.dnd5e", ["activity", "item", "targets"]),
      origin: "flags.dnd5e.originatingMessage",
      mode: "flags.dnd5e.roll.attackMode",
      ammunition: "flags.dnd5e.roll.ammunition",
      type: "flags.dnd5e.roll.type",
    };

export const getMessageField = (message, field) => getProperty(message?._source, MESSAGE_PATHS[field]);

/** Build the update that stores on an attack's message the source of the ammunition that it used up. */
export const buildSpentAmmunitionUpdate = (source) =>
  IS_DND5E_6 ? { "system.deltas.deleted": [source] } : { "flags.dnd5e.roll.ammunitionData": source };

/** Return the ammunition of the message `attack`, even if the attack deleted it. */
export function getAmmunition(attack) {
  const parent = attack?.getAssociatedActor();
  const source = IS_DND5E_6
    ? attack?._source.system.deltas?.deleted?.[0]
    : attack?.flags.dnd5e.roll.ammunitionData;
  return source
    ? new Item.implementation(source, { parent })
    : parent?.items.get(getMessageField(attack, "ammunition"));
}

const buildModelStub = (...names) => ({
  schema: { fields: Object.fromEntries(names.map((name) => [name, {}])) },
});
const REFERENCE_FIELDS = ["activity", "item", "origin", "targets"];

/** The message data models, reduced to their field names. */
export const dataModels = IS_DND5E_6
  ? {
      attack: buildModelStub(...REFERENCE_FIELDS, "ability", "ammunition", "mode"),
      damage: buildModelStub(...REFERENCE_FIELDS),
      save: buildModelStub(...REFERENCE_FIELDS, "ability", "resisted"),
    }
  : {};

/**
 * Describe the user's targets. dnd5e 5.3 has one entry per actor, so two linked tokens merge; 6 has one per
 * token. `ac` is null under total cover.
 */
export function getTargetDescriptors() {
  const descriptorEntries = [...game.user.targets]
    .filter(({ actor }) => actor)
    .map(({ name, document: { uuid: token }, actor: { img, uuid, statuses, system } }) => {
      const ac = statuses.has("coverTotal") ? null : system.attributes.ac.value;
      return IS_DND5E_6 ? [token, { name, img, actor: uuid, token, ac }] : [uuid, { name, img, uuid, ac }];
    });
  return [...new Map(descriptorEntries).values()];
}

function buildBaseMessageData(activity, extraData) {
  const toReference = ({ type, id, uuid }) => ({ type, id, uuid });
  return expandObject({
    [MESSAGE_PATHS.activity]: toReference(activity),
    [MESSAGE_PATHS.item]: toReference(activity.item),
    [MESSAGE_PATHS.targets]: getTargetDescriptors(),
    speaker: ChatMessage.getSpeaker({ actor: activity.actor }),
    ...extraData,
  });
}

export function buildRollMessageData(activity, type, title) {
  const flavor = `${escapeHTML(activity.item.name)} - ${title}`;
  return buildBaseMessageData(activity, {
    [MESSAGE_PATHS.type]: type,
    flavor,
    ...(!IS_DND5E_6 && { "flags.dnd5e.messageType": "roll" }),
  });
}

export function buildUsageMessageData(activity) {
  const buttons = Object.entries(activity.chatActions).map(
    ([action, [label]]) => `<button type="button" data-action="${action}"><span>${label}</span></button>`,
  );
  const content = `<div class="chat-card activation-card">
    <section class="card-header description"><header class="summary">
      <div class="name-stacked"><span class="title">${escapeHTML(activity.item.name)}</span></div>
    </header></section>
    <div class="card-buttons">${buttons.join("")}</div></div>`;
  return { ...buildBaseMessageData(activity), type: "usage", content };
}
