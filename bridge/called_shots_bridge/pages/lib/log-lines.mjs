/** Classifies and corrects the log lines that a page has received. */

/** @import * as P from "protocol" */

/** Return the key of `line`. A correction has the key of the line that it replaces.
 * @param {P.Line} line */
export const getLineKey = (line) => line.incident?.id ?? line.key ?? String(line.n);

/** @param {P.Line} line */
export const isVisibleLine = (line) =>
  !line.withdrawn && line.incident?.status !== "undone" && line.kind !== "mark";

/** Return whether the line is a shot, a knockdown or a new wound. @param {P.Line} line */
export const isHighlight = ({ kind, down, incident }) =>
  Boolean(kind === "shot" || down || incident?.wounds?.length);

/**
 * Return the latest version of each line, at the position of its first version.
 * A replay's correction only updates a line that is present, which keeps its number, time and label.
 * @param {P.Line[]} lines
 */
export function applyCorrections(lines) {
  /** @type {Map<string, P.Line>} */
  const linesByKey = new Map();
  for (const line of lines) {
    const previous = linesByKey.get(getLineKey(line));
    if (!line.replayed) linesByKey.set(getLineKey(line), line);
    else if (previous) {
      const { n, at, correction } = previous;
      linesByKey.set(getLineKey(line), { ...line, n, at, correction, replayed: false });
    }
  }
  return [...linesByKey.values()];
}

/** Return the end of `lines` that holds `limit` of them. A replay's corrections do not count.
 * @param {P.Line[]} lines @param {number} limit */
export function trimLines(lines, limit) {
  const firstLine = lines.filter((line) => !line.replayed).at(-limit);
  return firstLine ? lines.slice(lines.indexOf(firstLine)) : lines;
}
