/* global CAST, byId, html, xml, message, speech, stored, Log, Viewer */
// A console for playing a character by hand.

// `pml-player gesticon` lists all the names.
const GESTURES = "nod shake wave shrug thumbsUp laugh thinkChin cupEar welcome clap bow".split(" ");
const FACES = "smile Joy surprise puzzled sceptical Pity Distress Anger".split(" ");
const POSTURES = "handsClasped armsFolded handsOnHips handsBehindBack ponder".split(" ");
const STATES = ["fetched", "started", "finished", "failed", "stopped", "lost"];
/** The page lists so many entries. The log itself keeps all. */
const LISTED = 500;

const log = new Log();
/** The character and the list's entry of each document that awaits its final state, by its id. */
const pending = new Map();
/** Sets this page's documents apart from those before a reload. */
const session = Date.now().toString(36);
let documents = 0;
let rowCount = 0;
let wasOnline = false;
let onStage = [];
/** Until the wizard has chosen a character, the box names one who is on stage. */
let hasChosen = "character" in stored;

function record(event, details) {
  const stageMs = viewer.timeMs === null ? undefined : Math.round(viewer.timeMs);
  const row = { time: new Date().toISOString(), stage_ms: stageMs, participant: byId("participant").value.trim(), event, ...details };
  if (!log.add(row)) byId("full").hidden = false;
  list(row);
}

function list({ time, event, document: id, character, text }) {
  byId("count").textContent = `${++rowCount} ${rowCount === 1 ? "row" : "rows"} to save`;
  const isState = STATES.includes(event);
  let entry = isState && pending.get(id)?.entry;
  if (!entry) {
    const headings = { say: `${character}: “${text}”`, fact: `${id} = ${text}` };
    const usual = character ? `${character}: ${event} ${text}` : event[0].toUpperCase() + event.slice(1) + (text ? `: ${text}` : "");
    const clock = html("time", { dateTime: time }, new Date(time).toLocaleTimeString());
    entry = html("li", { className: event }, clock, html("span", {}, isState ? id : (headings[event] ?? usual)), html("small", {}));
    byId("log").prepend(entry);
    byId("log").children[LISTED]?.remove();
    if (isState || character) pending.set(id, { character, entry });
  }
  if (!isState) return;
  const detail = event === "stopped" ? `heard “${text}”` : text;
  entry.className = event;
  entry.lastChild.textContent = text ? `${event}: ${detail}` : event;
  if (event !== "fetched" && event !== "started") pending.delete(id);
}

function listAll() {
  byId("log").replaceChildren();
  byId("count").textContent = "";
  rowCount = 0;
  log.rows().forEach(list);
  pending.clear();
}

function act(event, text, action) {
  const [id, character] = [`wizard-${session}-${++documents}`, byId("character").value.trim()];
  const pml = viewer.send(xml("actions", { id, start: true }, xml("character", { refId: character }, action)));
  record(event, { document: id, character, text, pml });
}

const say = (text) => act("say", text, speech(text));

/** The character may also be saying what was sent before a reload, or by another client. */
function stopAll() {
  const pml = message({ type: "stop" });
  const character = byId("character").value.trim();
  if (onStage.includes(character)) pml.append(xml("command", { type: "stop", character }));
  record("stop", { pml: viewer.send(pml) });
}

function mark() {
  record("marker", { text: byId("marker").value.trim() });
  byId("marker").value = "";
}

function takeReply(reply) {
  const attribute = (name) => reply.getAttribute(name) ?? undefined;
  const id = attribute("refId");
  const details = { document: id, character: pending.get(id)?.character };
  if (attribute("time")) details.stage_ms = Number(attribute("time"));
  if (reply.localName === "state") record(attribute("type"), { ...details, text: reply.textContent || attribute("spoken") });
  if (reply.localName === "fact") record("fact", { document: id, text: attribute("value") });
  if (reply.localName === "warning") record("warning", { document: id, text: reply.textContent });
  if (reply.localName === "progress") record("progress", { ...details, character: undefined, text: attribute("point") });
}

function showStatus(text, isOnline) {
  byId("status").value = text || "Connected";
  byId("status").className = text ? "offline" : "";
  byId("stage").classList.toggle("offline", !isOnline);
  byId("controls").disabled = !isOnline;
  if (wasOnline && !isOnline) {
    for (const [id, { character }] of [...pending]) record("lost", { document: id, character });
    record("disconnected", {});
  }
  wasOnline = isOnline;
}

const button = (label, onclick) => html("button", { onclick }, label);

function listPhrases() {
  const phrases = byId("phrasebook").value.split("\n").filter((line) => line.trim());
  byId("phrases").replaceChildren(...phrases.map((text, index) => button(`${index + 1}. ${text}`, () => say(text))));
}

// Unlike a hold, a shift outlasts a stop.
function listPoses(kind, names, shift) {
  const play = (refId) => act(kind, refId, xml("animate", { shift }, xml(kind, { refId })));
  byId(`${kind}s`).append(...names.map((name) => button(name, () => play(name))));
  if (shift) byId(`${kind}s`).append(button("none", () => act(kind, "none", xml("release", { type: kind }))));
}

const viewer = new Viewer(byId("stage"), {
  fps: 15,
  size: () => ({ width: 640 }),
  onstatus: showStatus,
  onsound: () => {},
  onreply: takeReply,
  oncharacters(ids) {
    onStage = ids;
    if (!hasChosen && ids.length > 0 && !ids.includes(byId("character").value)) byId("character").value = ids[0];
    const names = new Set([...ids, ...CAST]);
    if ([...names].join() === [...byId("cast").options].map(({ value }) => value).join()) return;
    byId("cast").replaceChildren(...[...names].map((value) => html("option", { value })));
  },
});
// The wizard may sit near the participant, and is not to answer in their place.
viewer.playout.isAudible = false;
viewer.overlay.element.inert = true;

byId("sound").onchange = () => (viewer.playout.isAudible = byId("sound").checked);
byId("speech").onsubmit = (event) => {
  event.preventDefault();
  if (byId("text").value.trim()) say(byId("text").value);
  byId("text").value = "";
};
byId("marking").onsubmit = (event) => {
  event.preventDefault();
  mark();
};
byId("stop").onclick = stopAll;
byId("send").onclick = () => {
  if (byId("markup").value.trim()) record("sent", { pml: viewer.send(byId("markup").value) });
};
byId("participant").onchange = () => record("participant", { text: byId("participant").value.trim() });
byId("save").onclick = () => {
  const href = URL.createObjectURL(new Blob([log.csv()], { type: "text/csv" }));
  html("a", { href, download: `wizard-${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}.csv` }).click();
};
byId("clear").onclick = () => {
  if (!confirm(`Delete all ${log.rows().length} rows of the log, for every participant?`)) return;
  log.clear();
  byId("full").hidden = true;
  listAll();
};
addEventListener("keydown", (event) => {
  const isOnline = !byId("controls").disabled;
  if (event.key === "Escape" && isOnline) stopAll();
  // AltGr, which types letters, comes as Ctrl and Alt.
  if (!event.altKey || event.ctrlKey || event.repeat) return;
  const phrase = isOnline && byId("phrases").children[event.code.replace("Digit", "") - 1];
  if (!phrase && event.code !== "KeyM") return;
  event.preventDefault();
  if (phrase) phrase.click();
  else mark();
});
for (const id of ["participant", "character", "phrasebook"]) {
  byId(id).value = stored[id] ?? byId(id).value;
  byId(id).addEventListener("input", () => (stored[id] = byId(id).value));
}
byId("character").oninput = () => (hasChosen = true);
byId("phrasebook").oninput = listPhrases;

listAll();
listPhrases();
listPoses("gesture", GESTURES, false);
listPoses("face", FACES, true);
listPoses("posture", POSTURES, true);
