/** Assigns a rulebook's top-level keys to the editor's sections, and navigates to a control. */

/** @import { Path } from "./model.mjs" */
/** @import { EditorSession } from "./session.mjs" */
import { getUrlParameter, runAfterRender, setUrlParameter } from "../ui/render-loop.mjs";

/** The keys that have a section of their own, in display order. */
const SECTION_KEYS = ["options", "parts", "presets", "tables", "wounds", "bodies"];
export const OTHER_SECTION = "other";

/** @param {EditorSession} session */
export const listSections = ({ schema }) => [
  ...SECTION_KEYS.filter((key) => schema.fields?.[key]),
  OTHER_SECTION,
];

/** @param {string | number} key A top-level key. */
export const getSection = (key) => SECTION_KEYS.find((section) => section === key) ?? OTHER_SECTION;

/** @param {EditorSession} session */
export const getActiveSection = (session) =>
  listSections(session).find((section) => section === getUrlParameter("section")) ?? SECTION_KEYS[0];

/** @param {Path} path */
export const getControlId = (path) => `rule.${path.join(".")}`;

/** Expand everything that contains `path`, and focus its control. @param {EditorSession} session @param {Path} path */
export function revealPath(session, path) {
  session.filters = {};
  for (const index of path.keys()) {
    const prefix = path.slice(0, index + 1).join(".");
    session.expandedPaths.add(prefix);
    if (index < path.length - 1) session.expandedPaths.add(`${prefix} more`);
  }
  setUrlParameter("section", path[0] === "name" ? getActiveSection(session) : getSection(path[0]));
  runAfterRender(() => {
    const control = document.getElementById(getControlId(path));
    control?.scrollIntoView({ block: "center" });
    control?.focus({ preventScroll: true });
  });
}
