// The Handlebars helpers and partials that dnd5e's roll dialogs and chat cards use.
const { escapeHTML } = foundry.utils;

// Prevent the fake's lazy load of Handlebars from replacing this instance, which has dnd5e's helpers.
Object.defineProperty(globalThis, "Handlebars", { writable: false });

function renderSelectOptions(options, selected) {
  const renderOption = ({ value, label }) =>
    `<option value="${escapeHTML(value)}" ${value === selected ? "selected" : ""}>${escapeHTML(label)}</option>`;
  return options
    .filter(({ rule }) => !rule)
    .map(renderOption)
    .join("");
}

Handlebars.registerHelper({
  selectOptions: (options, { hash }) =>
    new Handlebars.SafeString(renderSelectOptions(options, hash.selected)),
  formField: (field, { hash: { name, value, options } }) =>
    new Handlebars.SafeString(`<div class="form-group"><label>${escapeHTML(field.label)}</label>
      <select name="${name}">${renderSelectOptions(options, value)}</select></div>`),
});

/** Register only the chat card partials among `paths`, because no sheet is rendered. */
export async function loadTemplates(paths) {
  for (const [name, path] of Object.entries(paths)) {
    if (path.includes("/chat/")) Handlebars.registerPartial(name, await (await fetch(path)).text());
  }
}
