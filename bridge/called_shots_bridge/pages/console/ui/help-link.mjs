/** The link from a screen to its page in the manual. */

import { h } from "../../lib/dom.mjs";
import { t } from "../../lib/i18n.mjs";
import { MANUAL_PAGES } from "../manual-pages.mjs";

/** @param {string} screenId A key of `MANUAL_PAGES`. */
export const renderHelpLink = (screenId) =>
  h(
    "a.help",
    { href: `manual/${MANUAL_PAGES[screenId]}`, target: "_blank", title: t("shell.help-title") },
    t("shell.help"),
  );
