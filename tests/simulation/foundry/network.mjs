// The sockets between the tabs and the server. A socket preserves order, so a fault is a disconnect, a
// silent drop or a duplicated frame.
import { exchangeMessage } from "./pipe.mjs";

export class Network {
  sockets = [];
  isServerUp = true;
  /** The probability of a fault on each frame. */
  faultProbability = 0;
  #steps = [];
  #flushEvent = null;

  constructor(clock, random) {
    Object.assign(this, { clock, random });
  }

  /** Queue `step` for the server. Steps are batched, because a pipe round trip costs more than most steps. */
  sendStep(...step) {
    this.#steps.push(step);
    this.#scheduleFlush(this.clock.now + 5);
  }

  /**
   * @param {boolean} isDetected Whether the tabs' sockets close, instead of dropping silently.
   * @param {"start" | "restore"} startStep
   */
  crash(downtime, isDetected, startStep = "start") {
    if (!this.isServerUp) return;
    this.isServerUp = false;
    for (const socket of this.sockets) isDetected ? socket.disconnect() : socket.dropSilently();
    this.sendStep("crash");
    this.clock.scheduleAfter(downtime, null, () => {
      this.isServerUp = true;
      this.sendStep(startStep);
    });
  }

  #scheduleFlush(time) {
    if (this.#flushEvent?.time <= time) return;
    this.clock.cancel(this.#flushEvent);
    this.#flushEvent = this.clock.scheduleAt(time, null, () => this.#flushSteps());
  }

  #flushSteps() {
    this.#flushEvent = null;
    const { frames, wake } = exchangeMessage({ now: this.clock.now, steps: this.#steps.splice(0) });
    for (const [id, frame] of frames) this.sockets[id].receive(frame);
    if (wake !== null) this.#scheduleFlush(wake);
  }
}

/** The part of a browser's WebSocket that the socket client uses. */
export class FakeWebSocket {
  #isDelivering = true;
  #lastArrival = { up: 0, down: 0 };

  constructor(network, { currentTab: tab }) {
    Object.assign(this, { network, tab, id: network.sockets.push(this) - 1 });
    this.#transmit("up", null, () => {
      if (!network.isServerUp) return this.disconnect();
      network.sendStep("open", this.id);
      this.#transmit("down", tab, () => this.onopen?.());
    });
  }

  send(text) {
    const { network } = this;
    const copyCount = network.random.nextBoolean(network.faultProbability) ? 2 : 1;
    for (let i = 0; i < copyCount; i++)
      this.#transmit("up", null, () => network.sendStep("data", this.id, text));
  }

  /** A numeric `frame` is a close code. */
  receive(frame) {
    const { random, faultProbability } = this.network;
    if (typeof frame === "number" || random.nextBoolean(faultProbability / 2)) this.disconnect();
    else this.#transmit("down", this.tab, () => this.onmessage?.({ data: frame }));
  }

  /** Frames sent before the close are still delivered. */
  close() {
    this.#transmit("up", null, () => this.disconnect());
  }

  /** Break the connection. Each end detects it after its own delay. */
  disconnect() {
    const { clock, random } = this.network;
    this.#stopDelivery(random.nextDelay(500));
    clock.scheduleAfter(random.nextDelay(500), this.tab, () => this.onclose?.({ code: 1006 }));
  }

  /** Leave the connection half-open: the server's heartbeat detects it, but the browser gets no event. */
  dropSilently() {
    const { random } = this.network;
    this.#stopDelivery(random.nextInteger(1, random.choose([500, 30_000])));
  }

  #stopDelivery(detectionDelay) {
    if (this.#isDelivering)
      this.network.clock.scheduleAfter(detectionDelay, null, () => this.network.sendStep("close", this.id));
    this.#isDelivering = false;
  }

  get isDelivering() {
    return this.#isDelivering;
  }

  #transmit(direction, tab, onArrival) {
    const { clock, random } = this.network;
    this.#lastArrival[direction] = Math.max(this.#lastArrival[direction], clock.now + random.nextDelay(400));
    clock.scheduleAt(this.#lastArrival[direction], tab, () => this.#isDelivering && onArrival());
  }
}
