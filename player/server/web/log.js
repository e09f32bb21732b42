/* exported Log, stored */
// The console's log. Each row is kept in the browser as it is made, under a key of its own, so that neither a reload nor
// a second tab loses any.

/** The browser's storage, or where that is forbidden, a stand-in that refuses to keep anything. */
const stored = (() => {
  try {
    return localStorage;
  } catch {
    return Object.freeze({});
  }
})();

class Log {
  static COLUMNS = ["time", "stage_ms", "participant", "event", "document", "character", "text", "pml"];
  static PREFIX = "log ";

  /** Those that the browser has refused to keep. */
  #unkept = [];
  #count = 0;
  #tab = Math.random().toString(36).slice(2);

  /** In the order of their times. */
  rows() {
    const keys = Object.keys(stored).filter((key) => key.startsWith(Log.PREFIX));
    const kept = keys.sort().map((key) => JSON.parse(stored[key]));
    return [...kept, ...this.#unkept].sort((a, b) => (a.time > b.time) - (a.time < b.time));
  }

  /** Says whether the row will outlast a reload. */
  add(row) {
    try {
      stored.setItem(`${Log.PREFIX}${row.time} ${this.#tab} ${String(this.#count++).padStart(9, "0")}`, JSON.stringify(row));
      return true;
    } catch {
      this.#unkept.push(row);
      return false;
    }
  }

  clear() {
    for (const key of Object.keys(stored)) {
      if (key.startsWith(Log.PREFIX)) stored.removeItem(key);
    }
    this.#unkept = [];
  }

  /** RFC 4180, with the byte-order mark from which spreadsheets tell UTF-8. */
  csv() {
    const lines = [Log.COLUMNS, ...this.rows().map((row) => Log.COLUMNS.map((column) => Log.#cell(row[column] ?? "")))];
    return `\ufeff${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
  }

  /**
   * An apostrophe keeps a spreadsheet from running text as a formula. One that splits lines at semicolons or tabs begins
   * a cell after those too. A plain number stays one.
   */
  static #cell(value) {
    const text = String(value);
    if (/^(-?\d+(\.\d+)?)?$/.test(text)) return text;
    return `"${text.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;
  }
}
