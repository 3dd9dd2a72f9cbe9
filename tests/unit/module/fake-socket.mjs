/** A WebSocket that records sent frames and lets a test deliver incoming ones. */
export class FakeSocket {
  sent = [];
  closed = false;

  send(text) {
    this.sent.push(JSON.parse(text));
  }

  close() {
    this.closed = true;
  }

  receive(frame) {
    this.onmessage({ data: JSON.stringify(frame) });
  }
}

/** Resolve after all pending microtasks have run. */
export const flushPromises = () => new Promise(setImmediate);
