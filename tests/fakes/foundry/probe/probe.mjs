// A minimal module for the fake's own tests.
const { ApplicationV2, HandlebarsApplicationMixin } = foundry.applications.api;

globalThis.probe = { stages: [], changes: [], received: [] };

class Menu extends HandlebarsApplicationMixin(ApplicationV2) {
  static PARTS = { body: { template: "modules/probe/menu.hbs" } };

  async _prepareContext() {
    return { name: game.user.name };
  }
}

for (const stage of ["init", "i18nInit", "setup", "ready"]) {
  Hooks.once(stage, () => probe.stages.push([stage, game.i18n.has("PROBE.Secret"), Boolean(game.user)]));
}

Hooks.once("init", () => {
  const sharedConfig = {
    config: true,
    type: String,
    default: "",
    onChange: (value) => probe.changes.push(value),
  };
  game.settings.register("probe", "secret", { ...sharedConfig, name: "PROBE.Secret", scope: "client" });
  game.settings.register("probe", "shared", { ...sharedConfig, name: "PROBE.Shared", scope: "world" });
  game.settings.registerMenu("probe", "menu", {
    name: "PROBE.Menu",
    label: "PROBE.Menu",
    type: Menu,
    restricted: true,
  });
  game.socket.on("module.probe", (...args) => probe.received.push(args));
  CONFIG.queries["probe.whoami"] = async () => game.user.name;
  CONFIG.queries["probe.never"] = () => new Promise(() => {});
});

Hooks.on("renderAttackRollConfigurationDialog", (_app, element) => {
  if (element.querySelector("[name=aim]")) return;
  const picker = '<select name="aim"><option></option><option>leg</option></select>';
  element.querySelector('[data-application-part="configuration"]').insertAdjacentHTML("beforeend", picker);
});

Hooks.on("dnd5e.postBuildAttackRollConfig", (_process, roll, _index, { formData } = {}) => {
  if (!formData?.get("aim")) return;
  roll.parts.push("@aim");
  roll.data.aim = -2;
  roll.options.aim = formData.get("aim");
});
