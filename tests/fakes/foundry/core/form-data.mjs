function getTypedValue(field, form) {
  if (field.type === "radio") return form.elements[field.name].value || null;
  if (field.type === "checkbox") {
    if (field.hasAttribute("value")) return field.checked ? field.value : null;
    return field.checked;
  }
  if (field.type === "select-multiple") return [...field.selectedOptions].map(({ value }) => value);
  const isNumeric = ["number", "range"].includes(field.type) || field.dataset.dtype === "Number";
  if (isNumeric) return field.value === "" ? null : Number(field.value);
  return field.value;
}

/** `object` holds typed values. `get` returns strings, so an unchecked checkbox gives "false". */
export class FormDataExtended extends FormData {
  object = {};

  constructor(form) {
    super();
    for (const field of form.elements) {
      if (field.name && !field.matches(":disabled, button, fieldset"))
        this.set(field.name, getTypedValue(field, form));
    }
  }

  set(name, value) {
    this.object[name] = value;
    super.set(name, Array.isArray(value) ? JSON.stringify(value) : value);
  }
}
