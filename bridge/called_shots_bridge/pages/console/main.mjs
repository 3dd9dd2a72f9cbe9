/** The console's entry point: signs in and starts the render loop. */

import { startSetupPolling } from "./home/setup-state.mjs";
import { renderShell } from "./shell.mjs";
import { renderSignInForm, signIn } from "./sign-in.mjs";
import { table } from "./table-store.mjs";
import { closeDialog } from "./ui/popups.mjs";
import { mountView } from "./ui/render-loop.mjs";

// Ignore the second click of a double click: the first may have replaced the button, such as Undo with Redo.
addEventListener(
  "click",
  (event) => {
    if (event.detail !== 2 || !(event.target instanceof Element) || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
// Pasting a new pairing link into this tab changes only the fragment, which does not reload the page.
addEventListener("hashchange", () => location.reload());
addEventListener("popstate", () => {
  closeDialog();
  table.invalidateQueries();
});
addEventListener("online", () => table.reconnectNow());
document.addEventListener("visibilitychange", () => table.reconnectNow());

await signIn();
startSetupPolling();
mountView(() =>
  ["unpaired", "unauthorised", "version"].includes(table.status) ? renderSignInForm() : renderShell(),
);
