/** The page's websocket to the fake Foundry server. Frames are handled in arrival order. */
class Connection {
  #socket;
  #handlers = {};
  #pendingRequests = new Map();
  #lastId = 0;
  #backlog = [];

  /** Connect, and resolve to the world snapshot. Later frames are buffered until `resume` is called. */
  open() {
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket${location.search}`);
    return new Promise((resolve) => {
      this.#socket.onmessage = ({ data }) => {
        const frame = JSON.parse(data);
        if (frame.kind === "world") resolve(frame);
        else if (this.#backlog) this.#backlog.push(frame);
        else this.#handleFrame(frame);
      };
    });
  }

  resume() {
    const backlog = this.#backlog;
    this.#backlog = null;
    for (const frame of backlog) this.#handleFrame(frame);
  }

  on(kind, handler) {
    this.#handlers[kind] = handler;
  }

  send(kind, body) {
    this.#socket.send(JSON.stringify({ kind, ...body }));
  }

  request(kind, body) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#pendingRequests.set(id, { resolve, reject });
      this.send(kind, { ...body, id });
    });
  }

  #handleFrame(frame) {
    const pendingRequest = this.#pendingRequests.get(frame.replyTo);
    this.#pendingRequests.delete(frame.replyTo);
    if (frame.error) return pendingRequest?.reject(new Error(frame.error));
    const value = this.#handlers[frame.kind]?.(frame);
    pendingRequest?.resolve(value ?? frame.result);
  }
}

export const connection = new Connection();

/** `game.socket`: the server relays a module's channel to every other tab and adds the sender's id. */
export class ModuleSocket {
  #listeners = [];
  connected = true;

  constructor() {
    connection.on("relay", ({ channel, data, userId }) => {
      for (const [name, listener] of this.#listeners) if (name === channel) listener(data, userId);
    });
  }

  on(channel, listener) {
    this.#listeners.push([channel, listener]);
    return this;
  }

  off(channel, listener) {
    this.#listeners = this.#listeners.filter(
      ([name, fn]) => name !== channel || (listener && fn !== listener),
    );
    return this;
  }

  emit(channel, data, options) {
    connection.send("relay", { channel, data, recipients: options?.recipients });
    return this;
  }
}
