/** The overlay's pop-ups, shown one at a time, with called shots first. The queue is bounded, to limit the lag. */

/** @import * as P from "protocol" */
import { applyCorrections, getLineKey, isHighlight, isVisibleLine } from "../lib/log-lines.mjs";

const DISPLAY_MS = 8000;
/** The display time if a line of the same priority is waiting. */
const BACKLOG_DISPLAY_MS = 3500;
/** The display time of a knockdown or wound if a called shot is waiting. */
const PREEMPTED_DISPLAY_MS = 1500;
const MAX_QUEUE_LENGTH = 4;
const Priority = { ORDINARY: 0, NOTABLE: 1, CALLED_SHOT: 2 };

/** @param {P.Line} line */
function getPriority({ kind, down, incident }) {
  if (kind === "shot" && incident?.part && !incident.triggered) return Priority.CALLED_SHOT;
  const isNotable = down || incident?.wounds?.length || incident?.result === "critical";
  return isNotable ? Priority.NOTABLE : Priority.ORDINARY;
}

/** @param {P.Line} line @param {P.Line | undefined} nextLine */
function getDisplayMs(line, nextLine) {
  if (!nextLine || getPriority(nextLine) < getPriority(line)) return DISPLAY_MS;
  if (getPriority(nextLine) === getPriority(line)) return BACKLOG_DISPLAY_MS;
  return getPriority(line) === Priority.ORDINARY ? 0 : PREEMPTED_DISPLAY_MS;
}

export class PopupQueue {
  /** @type {P.Line | undefined} */
  currentLine;

  /** In order of priority, then of arrival. @type {P.Line[]} */
  #queue = [];
  #shownAt = 0;
  #timer = 0;
  #onChange;

  /** @param {() => void} onChange Called when the current pop-up expires. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Enqueue `line`. A correction replaces the displayed or queued line with its key.
   * @param {P.Line} line */
  add(line) {
    if (line.replayed) {
      this.#replaceLine(line);
      return;
    }
    const isDisplayable = isVisibleLine(line) && isHighlight(line);
    if (this.currentLine && getLineKey(this.currentLine) === getLineKey(line)) {
      this.#showLine(isDisplayable ? line : this.#queue.shift());
      return;
    }
    this.#queue = this.#queue.filter((queuedLine) => getLineKey(queuedLine) !== getLineKey(line));
    if (isDisplayable) this.#enqueueLine(line);
    if (this.currentLine && getDisplayMs(this.currentLine, this.#queue[0]) > 0) this.#restartTimer();
    else this.#showLine(this.#queue.shift());
  }

  clear() {
    this.#queue = [];
    this.#showLine(undefined);
  }

  /** Insert `line` by priority. A full queue drops its oldest line of the lowest priority.
   * @param {P.Line} line */
  #enqueueLine(line) {
    // An ordinary attack that is overtaken would be shown out of order, so it is dropped.
    const minPriority = Math.min(getPriority(line), Priority.NOTABLE);
    const queue = [...this.#queue.filter((queuedLine) => getPriority(queuedLine) >= minPriority), line];
    if (queue.length > MAX_QUEUE_LENGTH) {
      const priorities = queue.map(getPriority);
      queue.splice(priorities.indexOf(Math.min(...priorities)), 1);
    }
    this.#queue = queue.sort((a, b) => getPriority(b) - getPriority(a));
  }

  /** Update the displayed or queued line that `correction` replaces, and announce nothing.
   * @param {P.Line} correction */
  #replaceLine(correction) {
    /** @param {P.Line} line */
    const correctLine = (line) => applyCorrections([line, correction])[0];
    this.#queue = this.#queue.map(correctLine).filter(isHighlight);
    this.currentLine &&= correctLine(this.currentLine);
    if (this.currentLine && !isHighlight(this.currentLine)) this.#showLine(this.#queue.shift());
  }

  /** @param {P.Line | undefined} line */
  #showLine(line) {
    [this.currentLine, this.#shownAt] = [line, performance.now()];
    this.#restartTimer();
  }

  #restartTimer() {
    clearTimeout(this.#timer);
    if (!this.currentLine) return;
    const showNext = () => {
      this.#showLine(this.#queue.shift());
      this.#onChange();
    };
    const deadline = this.#shownAt + getDisplayMs(this.currentLine, this.#queue[0]);
    this.#timer = setTimeout(showNext, deadline - performance.now());
  }
}
