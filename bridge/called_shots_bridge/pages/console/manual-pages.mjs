/** The manual's page for each screen of the console, as a path in `docs/`. A test resolves each one.
 * @type {Record<string, string>} */
export const MANUAL_PAGES = {
  "sign-in": "console.md#opening-it",
  home: "setup.md#the-checklist",
  fight: "console.md#fight",
  creatures: "console.md#creatures",
  practice: "console.md#practice",
  odds: "odds.md#the-odds",
  lab: "odds.md#the-lab",
  rules: "rule-editor.md",
  stream: "streaming.md",
  settings: "console.md#settings",
};
