/** Validates names, and asks for one in a dialog. */

import { RequestError } from "../../../shared/socket-client.mjs";
import { t } from "../../lib/i18n.mjs";
import { table } from "../table-store.mjs";
import { renderDialogForm, renderInput } from "./controls.mjs";
import { openDialog } from "./popups.mjs";

/** Return `name`, or throw a `RequestError` if it has no visible character. @param {string} name */
export function requireName(name) {
  if (!/[^\p{C}\p{M}\p{Z}]/u.test(name)) throw new RequestError("invalid", t("common.blank-name"));
  return name;
}

/** @param {string} title @param {string} value @param {(name: string) => Promise<unknown>} saveName */
export function openNameDialog(title, value, saveName) {
  /** @param {import("./controls.mjs").FormValues} values */
  const onSubmit = async ({ name }) => {
    await saveName(requireName(name));
    table.invalidateQueries();
  };
  openDialog(title, () =>
    renderDialogForm(
      t("common.save"),
      { onSubmit },
      renderInput(t("sheet.name"), "name", { value, required: true, maxlength: 200 }),
    ),
  );
}
