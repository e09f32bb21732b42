/* global html, xml, message */
/* exported Overlay */
// The stage's subtitles and controls as elements of the page, so that a keyboard, a phone and a screen reader can use them.

class Overlay {
  /** A slider that is being dragged reports at most this often, in ms. */
  static REPORT_MS = 100;

  element = html("div", { className: "overlay" });
  #subtitles = html("div", { className: "subtitles", ariaLive: "polite" });
  #places = {};
  /** By the definition of their controls. */
  #cards = new Map();
  #shownSubtitles = "";
  #send;
  /** What `show` was last given. */
  #last = null;

  /** `send` takes PML for the player. */
  constructor(send) {
    this.#send = send;
    const columns = [["topLeft", "left", "bottomLeft"], ["top", "center", "bottom"], ["topRight", "right", "bottomRight"]];
    for (const names of columns) {
      const places = names.map((name) => (this.#places[name] = html("div", { className: "place" })));
      this.element.append(html("div", { className: "column" }, ...places));
    }
    this.#places.bottom.append(this.#subtitles);
    new ResizeObserver(() => this.#last && this.show(this.#last)).observe(this.element);
  }

  show(data) {
    const { characters, subtitles, controls, theme = {} } = (this.#last = data);
    this.element.removeAttribute("style");
    for (const [name, value] of Object.entries(theme)) this.element.style.setProperty(`--${name}`, value);
    this.element.classList.toggle("subtitles-at-top", theme.subtitlePlace === "top");
    const stage = this.element.parentElement;
    const isPortrait = stage !== null && stage.clientHeight > stage.clientWidth;
    const shown = JSON.stringify(subtitles);
    if (shown !== this.#shownSubtitles) {
      const lead = (speaker) => (characters.length > 1 ? [html("b", {}, `${speaker}: `)] : []);
      const line = ({ speaker, text }) => html("p", { dir: "auto" }, html("span", {}, ...lead(speaker), text));
      this.#subtitles.replaceChildren(...subtitles.map(line));
      this.#shownSubtitles = shown;
    }
    // A card that stays is not touched, so that it keeps the keyboard and what has been typed.
    const values = new Map(controls.map(({ value, ...definition }) => [JSON.stringify(definition), value]));
    for (const [key, card] of this.#cards) {
      if (values.has(key)) continue;
      card.element.remove();
      this.#cards.delete(key);
    }
    const followers = {};
    for (const [key, value] of [...values].reverse()) {
      const control = JSON.parse(key);
      const place = isPortrait ? control.portraitPlace : control.place;
      if (!this.#cards.has(key)) this.#cards.set(key, this.#card(control));
      const card = this.#cards.get(key);
      if (card.element.parentElement !== this.#places[place]) this.#places[place].insertBefore(card.element, followers[place] ?? null);
      followers[place] = card.element;
      if (card.value !== value) card.set((card.value = value));
    }
  }

  #card(control) {
    const enter = (value) => this.#send(message({ type: "enter", refId: control.id, value }, "entry"));
    const builders = { menu: this.#menu, slider: this.#slider, textInput: this.#field, label: this.#label };
    const { parts, set } = builders[control.kind].call(this, control, enter);
    const title = control.title ? [html("h2", { dir: "auto" }, control.title)] : [];
    const element = html("section", { className: `card ${control.kind}`, ariaLabel: control.title ?? control.id }, ...title, ...parts);
    element.dataset.control = control.id;
    return { element, set };
  }

  #menu({ items }, enter) {
    const parts = items.map(({ value, label }) => html("button", { dir: "auto", onclick: () => enter(value) }, label));
    return { parts, set: (value) => parts.forEach((button, index) => (button.ariaPressed = items[index].value === value)) };
  }

  #slider({ id, title, min, max, step }, enter) {
    const input = html("input", { type: "range", min, max, step, ariaLabel: title ?? id });
    const number = html("output", {});
    let timer = null;
    const report = () => {
      clearTimeout(timer);
      timer = null;
      enter(input.value);
    };
    input.oninput = () => {
      number.value = input.value;
      timer ??= setTimeout(report, Overlay.REPORT_MS);
    };
    input.onchange = () => timer !== null && report();
    const set = (value) => {
      // What comes back during a drag is older than the hand.
      if (!input.matches(":active") && timer === null) input.value = number.value = value;
    };
    return { parts: [html("div", { className: "row" }, input, number)], set };
  }

  #field({ id, title }, enter) {
    const input = html("input", { maxLength: 2000, dir: "auto", autocomplete: "off", enterKeyHint: "send", ariaLabel: title ?? id });
    input.oninput = () => this.#send(xml("message", {}, xml("fact", { refId: "user", value: input.value ? "typing" : "silent" })));
    const onsubmit = (event) => {
      event.preventDefault();
      if (!input.value.trim()) return;
      enter(input.value);
      input.value = "";
    };
    const form = html("form", { className: "row", onsubmit }, input, html("button", { ariaLabel: "Send" }, "→"));
    return { parts: [form], set: (value) => (input.value = value) };
  }

  #label() {
    const text = html("p", { dir: "auto" });
    return { parts: [text], set: (value) => (text.textContent = value) };
  }
}
