// A seeded PRNG and a virtual clock. Events run one at a time, each until the microtask queue is empty.

const MAX_EVENTS_PER_RUN = 50_000;

export class SeededRandom {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** Mulberry32. */
  nextFloat() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let t = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  }

  nextBoolean = (probability) => this.nextFloat() < probability;
  nextInteger = (low, high) => low + Math.floor(this.nextFloat() * (high - low + 1));
  choose = (list) => list[this.nextInteger(0, list.length - 1)];
  /** Return a delay of up to 20 ms, or occasionally of up to `maxDelay`. */
  nextDelay = (maxDelay) => this.nextInteger(1, this.nextBoolean(0.85) ? 20 : maxDelay);
}

export class Clock {
  now = 0;
  /** Sorted by descending time. */
  #events = [];

  /** @param {{ isOpen: boolean, activate(): void } | null} tab The owner of `callback`. Skipped once it closes. */
  scheduleAt(time, tab, callback) {
    const event = { time: Math.max(time, this.now), tab, callback };
    this.#events.splice(this.#events.findLastIndex((other) => other.time > event.time) + 1, 0, event);
    return event;
  }

  scheduleAfter = (delay, tab, callback) => this.scheduleAt(this.now + delay, tab, callback);

  cancel(event) {
    const index = this.#events.indexOf(event);
    if (index >= 0) this.#events.splice(index, 1);
  }

  /** Run the events up to time `end`. Return false if there are more than `MAX_EVENTS_PER_RUN`. */
  async runUntil(end) {
    for (let remainingCount = MAX_EVENTS_PER_RUN; this.#events.at(-1)?.time <= end; remainingCount--) {
      if (!remainingCount) return false;
      const { time, tab, callback } = this.#events.pop();
      this.now = time;
      if (tab && !tab.isOpen) continue;
      tab?.activate();
      callback();
      if (tab) await new Promise(process.nextTick);
    }
    this.now = end;
    return true;
  }
}
