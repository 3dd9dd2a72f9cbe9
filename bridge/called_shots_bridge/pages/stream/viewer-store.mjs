/** A viewer page's replica of the table: the tail of the public log, the party and the stream settings. */

/** @import * as P from "protocol" */
/** @import { PageStatus } from "../lib/connection.mjs" */
import { connectToServer } from "../lib/connection.mjs";
import { followTableLanguage } from "../lib/i18n.mjs";
import { applyCorrections, getLineKey, isVisibleLine, trimLines } from "../lib/log-lines.mjs";

/** The values that the server omits. @type {Required<P.StreamSettings>} */
export const DEFAULT_STREAM_SETTINGS = {
  theme: "dark",
  position: "bottom-left",
  scale: 1,
  layout: "popup",
  tone: "plain",
  delay: 0,
  whole_fight: true,
  blank: false,
};

/** Return the token in the URL fragment, and reload the page if a pasted link changes the fragment. */
export function readViewerToken() {
  addEventListener("hashchange", () => location.reload());
  return location.hash.slice(1);
}

export class ViewerStore {
  /** @type {PageStatus} */
  status = "connecting";
  title = "";
  settings = DEFAULT_STREAM_SETTINGS;
  /** @type {P.PublicCreature[]} */
  party = [];
  /** Oldest first, as received. @type {P.Line[]} */
  lines = [];

  /** The number of the last line that was published before this page first connected. */
  #backlogEnd = 0;
  /** Lines are dropped unless this is true: a GM token receives the GM's log, which must not be shown here. */
  #isViewer = false;

  /**
   * @param {string} token
   * @param {number} lineLimit The number of lines to retain.
   * @param {(newLines: P.Line[]) => void} onChange Receives only lines that are newer than the page.
   */
  constructor(token, lineLimit, onChange) {
    this.lineLimit = lineLimit;
    if (!token) {
      this.status = "unauthorised";
      queueMicrotask(() => onChange([]));
      return;
    }
    connectToServer(token, {
      onFrame: (frame) => onChange(this.#applyFrame(frame).filter(({ n }) => n > this.#backlogEnd)),
      onStatus: (status) => {
        this.status = status;
        onChange([]);
      },
    });
  }

  /** The latest version of each line, at the position of its first version, without undone incidents.
   * A correction is omitted until its first version is loaded, because its position is unknown. */
  get visibleLines() {
    const loadedKeys = new Set(this.lines.filter((line) => !line.correction).map(getLineKey));
    return applyCorrections(this.lines).filter(
      (line) => isVisibleLine(line) && loadedKeys.has(getLineKey(line)),
    );
  }

  /** @param {P.Outbound} frame @returns {P.Line[]} */
  #applyFrame(frame) {
    if (frame.type === "welcome") {
      this.#isViewer = frame.role === "viewer";
      this.title = frame.title;
      if (!frame.resumed) [this.lines, this.#backlogEnd] = [[], frame.latest];
    }
    if ((frame.type !== "welcome" && frame.type !== "lines") || !this.#isViewer) return [];
    if (frame.stage) {
      this.settings = { ...DEFAULT_STREAM_SETTINGS, ...frame.stage.settings };
      this.party = frame.stage.party ?? [];
      followTableLanguage(frame.stage.language ?? "en");
    }
    const lines = frame.type === "lines" ? frame.lines : [];
    this.lines = trimLines([...this.lines, ...lines], this.lineLimit);
    return lines;
  }
}
