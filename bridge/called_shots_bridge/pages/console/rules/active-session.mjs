/** Tracks the open draft. The URL parameter `rule` holds its key, so that a reload reopens it. */

import { describeError } from "../ui/controls.mjs";
import { showToast } from "../ui/popups.mjs";
import { getUrlParameter, openScreen, scheduleRender, setUrlParameter } from "../ui/render-loop.mjs";
import { EditorSession } from "./session.mjs";

/** @type {EditorSession | undefined} */
let session;
let isLoading = false;

addEventListener("popstate", () => {
  if (session?.key !== getUrlParameter("rule")) session = undefined;
});

/** Open the draft `key` afresh, or close the editor if `key` is "". @param {string} key */
export function openRule(key) {
  session = undefined;
  openScreen({ rule: key });
  scrollTo(0, 0);
}

/** Return the open session, or undefined while `key` loads. Call it while rendering. @param {string} key */
export function watchSession(key) {
  if (!session && !isLoading) loadSession(key);
  return session;
}

/** @param {string} key */
async function loadSession(key) {
  isLoading = true;
  try {
    const loaded = await EditorSession.open(key);
    if (key === getUrlParameter("rule")) session = loaded; // Back may have left it during the request.
  } catch (error) {
    showToast(describeError(error));
    setUrlParameter("rule", "");
  }
  isLoading = false;
  scheduleRender();
}
