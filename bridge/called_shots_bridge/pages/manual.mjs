/** Applies the console's theme to the manual, and scrolls its navigation to the current page. */

import "./lib/theme.mjs";

const navigation = document.querySelector("nav");
const currentLink = navigation?.querySelector("[aria-current]");
if (navigation && currentLink instanceof HTMLElement) {
  navigation.scrollTop = currentLink.offsetTop - navigation.clientHeight / 3;
}
