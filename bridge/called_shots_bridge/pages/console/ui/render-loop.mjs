/** Renders the page from the console's state after every change. */

import { render } from "../../lib/dom.mjs";

/** @typedef {() => import("../../lib/dom.mjs").Child} View */

/** @type {View | undefined} */
let rootView;
let isRenderScheduled = false;

/** @param {View} view */
export function mountView(view) {
  rootView = view;
  renderPage();
}

/** Schedule one render. It uses a timer: a hidden tab gets no animation frames, but its title must update. */
export function scheduleRender() {
  if (!isRenderScheduled) setTimeout(renderPage, 0);
  isRenderScheduled = true;
}

/** Run `action` after the scheduled render. Timers fire in order. @param {() => void} action */
export function runAfterRender(action) {
  setTimeout(action, 0);
}

function renderPage() {
  isRenderScheduled = false;
  const focusedElement = document.activeElement;
  const region = focusedElement?.parentElement?.closest("section[tabindex], main");
  render(document.body, rootView?.());
  // If the focused control was removed, focus its region, so that Tab does not restart at the top of the page.
  if (!focusedElement?.isConnected && region instanceof HTMLElement) region.focus({ preventScroll: true });
}

/** Read state that is kept in the URL so that it survives a reload. @param {string} name */
export const getUrlParameter = (name) => new URLSearchParams(location.search).get(name);

/** Open another screen as a new history entry, so that Back returns to this one.
 * @param {Record<string, string>} parameters The URL parameters to change. */
export function openScreen(parameters) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  const isNewScreen = Object.entries(parameters).some(
    ([name, value]) => value !== (getUrlParameter(name) ?? ""),
  );
  const isNewTab = url.searchParams.get("tab") !== getUrlParameter("tab");
  if (isNewScreen) history.pushState(null, "", url);
  if (isNewTab) scrollTo(0, 0);
  scheduleRender();
}

/** Change the URL of the current history entry. @param {string} name @param {string} value */
export function setUrlParameter(name, value) {
  const url = new URL(location.href);
  url.searchParams.set(name, value);
  history.replaceState(null, "", url);
  scheduleRender();
}
