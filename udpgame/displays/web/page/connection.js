// The WebSocket to the server, which is opened again whenever it breaks. ../websocket.py is its other end.

/**
 * @import { Frame } from "./state.js"
 * @import { Place } from "./visit.js"
 * @typedef {Frame & {session?: "new" | "resumed", place?: Place, end?: string[]}} Message
 *
 * @typedef {object} Listener
 * @property {() => object} hello
 * @property {(message: Message) => void} onMessage
 * @property {(seconds: number) => void} onSilence Called each second while nothing is arriving.
 * @property {() => void} onAway The break was so long that the visitor may not be there. Call `open` if so.
 */

/** The server sends something every second. */
const STALLED_SECONDS = 2.5;
/** TCP retries ever more slowly, so after this long a new connection recovers sooner than the old one. */
const REOPEN_SECONDS = 5;
/** As ASK_AFTER_SECONDS in udpgame/app/reconnection.py. */
const AWAY_SECONDS = 120;

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #listener;
  #timer = 0;
  // The wall clock, because it keeps running while a phone sleeps.
  #heardAt = 0;
  #openedAt = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  open() {
    this.#stop();
    this.#heardAt = Date.now();
    this.#timer = setInterval(() => this.#check(), 1000);
    this.#connect();
  }

  /** Input during a break is dropped, because it would be stale. @param {unknown[]} message */
  send(...message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #connect() {
    const url = new URL("socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    this.#socket?.close();
    this.#socket = socket;
    this.#openedAt = Date.now();
    socket.addEventListener("open", () => socket.send(JSON.stringify(this.#listener.hello())));
    socket.addEventListener("message", (event) => {
      if (socket !== this.#socket) return;
      /** @type {Message} */
      const message = JSON.parse(event.data);
      this.#heardAt = Date.now();
      if (message.end) this.#stop();
      else socket.send("ack");
      this.#listener.onMessage(message);
    });
  }

  #check() {
    const silence = (Date.now() - this.#heardAt) / 1000;
    const closed = this.#socket?.readyState === WebSocket.CLOSED;
    if (silence > AWAY_SECONDS) {
      this.#stop();
      this.#listener.onAway();
      return;
    }
    if (closed || silence > STALLED_SECONDS) this.#listener.onSilence(silence);
    if (closed || Math.min(silence, (Date.now() - this.#openedAt) / 1000) > REOPEN_SECONDS) this.#connect();
  }

  #stop() {
    clearInterval(this.#timer);
    this.#socket?.close();
    this.#socket = undefined;
  }
}
