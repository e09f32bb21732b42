/* global html, xml, message, Overlay, Playout */
/* exported CAST, Viewer */
// The connection to the player that served this page, and its stage in an element. Times are in ms.

/** The bundled characters, who come on when they are spoken for. */
const CAST = ["Ada", "Ben", "Mei", "Rosa", "Omar", "Lily", "Sam"];

class Viewer {
  static RETRY_MS = 1000;
  /** Sound comes all the time, so a connection that is silent for this long is dead. */
  static TIMEOUT_MS = 10000;
  /** Pictures that may be on their way. More would queue ahead of the sound on a slow network. */
  static IN_FLIGHT = 3;
  /** With so many waiting to be shown, as in a hidden tab, no more are asked for, and the player draws none. */
  static WAITING = 16;
  /** A picture waits half a refresh of the display for its animation frame, and is on the screen one refresh later. */
  static DISPLAY_MS = 24;

  playout;
  overlay = new Overlay((pml) => this.send(pml));
  canvas = html("canvas", { role: "img", ariaLabel: "The stage" });
  #options;
  #socket;
  #timer;
  #isOnline = false;
  #pictures = [];
  #overlays = [];
  #decoding = Promise.resolve();
  /** Pictures that have come, and have not been answered with a `more`. */
  #unanswered = 0;
  /** As last asked for. It is empty for the player's own. */
  #size = {};

  /**
   * `options` are `fps`; `size()`, which gives a `width` and a `height` or neither; `onstatus(text, isOnline)`;
   * `onsound()`; and optionally `onreply(element)` and `oncharacters(ids)`.
   */
  constructor(stage, options) {
    this.#options = options;
    this.playout = new Playout(options.onsound);
    stage.prepend(this.canvas, this.overlay.element);
    const present = () => {
      requestAnimationFrame(present);
      this.#present();
    };
    requestAnimationFrame(present);
    this.#connect();
  }

  /** Takes an element or text, and returns what it has sent. Without a connection it sends nothing. */
  send(pml) {
    const text = typeof pml === "string" ? pml : new XMLSerializer().serializeToString(pml);
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
    return text;
  }

  /** The moment of the stage that is on the screen, if any is. */
  get timeMs() {
    return this.playout.offsetMs === null ? null : performance.now() - this.playout.offsetMs;
  }

  /** Asks for pictures of the present `size()`, if that has changed. */
  resize() {
    const size = this.#options.size();
    if (JSON.stringify(size) !== JSON.stringify(this.#size)) this.send(xml("message", { id: "watch" }, this.#watch(size)));
  }

  #watch(size) {
    this.#size = size;
    const pictures = { picture: "jpeg-alpha", ...size, fps: this.#options.fps, count: Viewer.IN_FLIGHT };
    return xml("command", { type: "watch", ...pictures, overlay: "data", sound: "pcm16", rate: Playout.RATE });
  }

  #connect() {
    const address = new URL(".", location.href);
    address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      const token = new URLSearchParams(location.search).get("token") ?? undefined;
      this.send(xml("message", { id: "watch" }, xml("command", { type: "hello", token }), this.#watch(this.#options.size())));
    };
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#takeReply(data) : this.#takePacket(data));
    // The player closes with 1008 when it refuses a client.
    socket.onclose = ({ code }) => this.#disconnect(code === 1008 && !this.#isOnline);
    this.#expectPackets();
  }

  #expectPackets() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#disconnect(false), Viewer.TIMEOUT_MS);
  }

  #disconnect(isRefused) {
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#isOnline = false;
    this.#pictures.splice(0).forEach(Viewer.#free);
    this.#overlays = [];
    this.#unanswered = 0;
    this.playout.reset();
    this.overlay.show({ characters: [], subtitles: [], controls: [] });
    this.#options.onstatus(isRefused ? "The player has refused the token. Reload to enter it." : "Reconnecting…", false);
    clearTimeout(this.#timer);
    if (!isRefused) this.#timer = setTimeout(() => this.#connect(), Viewer.RETRY_MS);
  }

  #takeReply(text) {
    for (const reply of new DOMParser().parseFromString(text, "text/xml").documentElement.children) {
      if (reply.getAttribute("refId") !== "watch" || reply.getAttribute("type") !== "failed") {
        this.#options.onreply?.(reply);
      } else if (this.#size.width) {
        // The player draws only so many sizes, but always its own.
        this.send(xml("message", { id: "watch" }, this.#watch({})));
      } else {
        // The watch has ended, so the connection will time out and be made anew.
        this.#options.onstatus(`No picture: ${reply.textContent}`, true);
      }
    }
  }

  #takePacket(buffer) {
    this.#expectPackets();
    if (!this.#isOnline) {
      this.#isOnline = true;
      this.#options.onstatus("", true);
    }
    const header = new DataView(buffer);
    const [kind, format, timeMs] = [header.getUint8(1), header.getUint8(2), header.getFloat64(8, true)];
    if (kind === 1) {
      const socket = this.#socket;
      this.#decoding = this.#decoding.then(() => this.#decode(socket, timeMs, buffer, format === 5));
    } else if (kind === 2) {
      this.playout.play(timeMs, new Int16Array(buffer, 24));
    } else if (kind === 3) {
      this.#overlays.push({ timeMs, data: JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 24))) });
    }
    // Here, since a hidden tab gets no animation frames.
    while (this.#overlays.length > 0 && this.#overlays[0].timeMs <= (this.timeMs ?? Infinity)) {
      const { data } = this.#overlays.shift();
      this.overlay.show(data);
      this.#options.oncharacters?.(data.characters);
    }
  }

  async #decode(socket, timeMs, buffer, hasMatte) {
    const end = hasMatte ? 28 + new DataView(buffer).getUint32(24, true) : undefined;
    const parts = hasMatte ? [buffer.slice(28, end), buffer.slice(end)] : [buffer.slice(24)];
    const layers = await Promise.all(parts.map((part) => createImageBitmap(new Blob([part])))).catch(() => []);
    if (socket !== this.#socket || !this.#isOnline) return Viewer.#free({ layers });
    // It stays for a frame, so its moment is to be heard in the middle of that.
    const dueMs = timeMs - 500 / this.#options.fps - Viewer.DISPLAY_MS;
    if (layers.length > 0) this.#pictures.push({ dueMs, layers });
    this.playout.notePicture(dueMs);
    this.#unanswered++;
    this.#askForMore();
  }

  #askForMore() {
    if (this.#unanswered === 0 || this.#pictures.length >= Viewer.WAITING) return;
    this.send(message({ type: "more", count: this.#unanswered }));
    this.#unanswered = 0;
  }

  /** Shows the picture that is nearest in time to the sound. */
  #present() {
    const nowMs = this.timeMs ?? Infinity;
    const due = this.#pictures.splice(0, this.#pictures.filter(({ dueMs }) => dueMs <= nowMs).length);
    if (due.length === 0) return;
    const [colours, matte] = due.at(-1).layers;
    const { canvas } = this;
    if (canvas.width !== colours.width || canvas.height !== colours.height) {
      Object.assign(canvas, { width: colours.width, height: colours.height });
      canvas.parentElement.style.setProperty("--aspect", colours.width / colours.height);
    }
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(colours, 0, 0);
    if (matte) {
      context.globalCompositeOperation = "destination-in";
      context.drawImage(matte, 0, 0);
    }
    due.forEach(Viewer.#free);
    this.#askForMore();
  }

  static #free({ layers }) {
    layers.forEach((layer) => layer.close());
  }
}
