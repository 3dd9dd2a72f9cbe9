import { showNotification, t } from "../../../foundry/dom.mjs";
import { findDisablingEffect } from "../../../foundry/items.mjs";

/** Block an activity that a broken part disables, and an attack that is rolled from its earlier chat card. */
export function registerDisabledItemHooks() {
  Hooks.on("dnd5e.preUseActivity", allowActivity);
  Hooks.on(
    "dnd5e.preRollAttack",
    ({ subject }) => !subject || !("item" in subject) || allowActivity(subject),
  );
}

/** Return whether `activity` may be used, and otherwise tell the user why not. @param {Activity5e} activity */
function allowActivity(activity) {
  const { actor, item } = activity;
  const effect = actor && findDisablingEffect(actor, item, activity);
  if (effect) showNotification("warn", t("Creature.disabled", { item: item.name, wound: effect.name }));
  return !effect;
}
