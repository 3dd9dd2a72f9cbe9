const { escapeHTML } = foundry.utils;
const localizeEscaped = (key) => escapeHTML(game.i18n.localize(key ?? ""));

const renderFormGroup = (
  { name, hint },
  field,
) => `<div class="form-group"><label>${localizeEscaped(name)}</label>
  <div class="form-fields">${field}</div><p class="hint">${localizeEscaped(hint)}</p></div>`;

function renderInput({ id, namespace, key, type, choices }) {
  const value = game.settings.get(namespace, key);
  if (choices) {
    const renderOption = ([choice, label]) =>
      `<option value="${escapeHTML(choice)}" ${choice === String(value) ? "selected" : ""}>${localizeEscaped(label)}</option>`;
    return `<select name="${id}" data-dtype="${type?.name}">${Object.entries(choices).map(renderOption).join("")}</select>`;
  }
  if (type === Boolean) return `<input type="checkbox" name="${id}" ${value ? "checked" : ""}>`;
  return `<input type="${type === Number ? "number" : "text"}" name="${id}" value="${escapeHTML(value ?? "")}">`;
}

export class SettingsConfig extends foundry.applications.api.ApplicationV2 {
  static DEFAULT_OPTIONS = {
    id: "settings-config",
    tag: "form",
    window: { title: "Game Settings", contentClasses: ["standard-form"] },
    position: { width: 600 },
    form: { handler: SettingsConfig.#saveSettings, closeOnSubmit: true },
    actions: {
      openSubmenu: (_event, { dataset }) => new (game.settings.menus.get(dataset.key).type)().render(true),
    },
  };

  async _renderHTML() {
    const { isGM } = game.user;
    const sections = game.modules.map(({ id, title }) => {
      const filterByModule = (entries) => [...entries.values()].filter(({ namespace }) => namespace === id);
      const menus = filterByModule(game.settings.menus)
        .filter(({ restricted }) => isGM || !restricted)
        .map((menu) =>
          renderFormGroup(
            menu,
            `<button type="button" data-action="openSubmenu" data-key="${menu.key}">${localizeEscaped(menu.label)}</button>`,
          ),
        );
      const settings = filterByModule(game.settings.settings)
        .filter(({ config, scope }) => config && (isGM || scope !== "world"))
        .map((setting) => renderFormGroup(setting, renderInput(setting)));
      return `<fieldset data-category="${id}"><legend>${localizeEscaped(title)}</legend>${[...menus, ...settings].join("")}</fieldset>`;
    });
    return `${sections.join("")}<footer class="form-footer"><button type="submit">Save Changes</button></footer>`;
  }

  _replaceHTML(html, content) {
    content.innerHTML = html;
  }

  static async #saveSettings(_event, _form, formData) {
    for (const [id, value] of Object.entries(formData.object)) {
      const { namespace, key } = game.settings.settings.get(id) ?? {};
      if (key && value !== game.settings.get(namespace, key)) await game.settings.set(namespace, key, value);
    }
  }
}
