/** Exchanges a pairing code for a token, stores the host token or one token per table, and renders the sign-in form. */

import { pairDevice } from "../lib/connection.mjs";
import { h } from "../lib/dom.mjs";
import { t } from "../lib/i18n.mjs";
import { table } from "./table-store.mjs";
import { describeError, renderForm, renderInput, renderSubmitButton } from "./ui/controls.mjs";
import { renderHelpLink } from "./ui/help-link.mjs";
import { getUrlParameter } from "./ui/render-loop.mjs";

// The key includes the path, because servers behind one proxy share an origin and its localStorage.
const LAST_TABLE_KEY = `called-shots ${location.pathname}`;
const HOST_TOKEN_KEY = `${LAST_TABLE_KEY} host`;

let pairingError = "";

export async function signIn() {
  const code = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  try {
    if (code) return await redeemCode(code);
  } catch (error) {
    pairingError = describeError(error); // A used link still works if this browser has stored its token.
  }
  connectToTable(getUrlParameter("table") ?? undefined);
}

/** @param {string} code */
async function redeemCode(code) {
  const token = localStorage.getItem(HOST_TOKEN_KEY) ?? undefined;
  const paired = await pairDevice({ code, device: t("door.device"), token });
  localStorage.setItem(paired.host ? HOST_TOKEN_KEY : `${LAST_TABLE_KEY} ${paired.table}`, paired.token);
  localStorage.setItem(LAST_TABLE_KEY, paired.table);
  pairingError = "";
  connectToTable(paired.table);
}

/** Connect with the host token, or with the table's own if there is none or it is revoked.
 * @param {string} [tableId] */
function connectToTable(tableId) {
  const hostToken = localStorage.getItem(HOST_TOKEN_KEY);
  const tableToken = localStorage.getItem(
    `${LAST_TABLE_KEY} ${tableId ?? localStorage.getItem(LAST_TABLE_KEY)}`,
  );
  if (hostToken) {
    table.connect(hostToken, tableId, () => {
      if (localStorage.getItem(HOST_TOKEN_KEY) === hostToken) localStorage.removeItem(HOST_TOKEN_KEY);
      connectToTable(tableId);
    });
  } else if (tableToken) table.connect(tableToken);
}

export function renderSignInForm() {
  const errorMessage = table.status === "unpaired" ? pairingError : t(`door.${table.status}`);
  return h(
    "main.door.panel.stack",
    { key: "door" },
    h("h1.row", {}, h("img", { src: "pages/icon.svg", alt: "", width: 36 }), t("door.title")),
    errorMessage && h("p.note.bad", { role: "alert" }, errorMessage),
    h("p", {}, t("door.how"), " ", h("code", {}, "called-shots pair")),
    renderForm(
      // Accept a whole pairing link as well as a code.
      { onSubmit: ({ code }) => redeemCode(code.slice(code.indexOf("#") + 1)) },
      renderInput(t("door.code"), "code", { required: true, autofocus: true, placeholder: "ABCD-2345" }),
      renderSubmitButton(t("door.open")),
    ),
    h("p", {}, renderHelpLink("sign-in")),
  );
}
