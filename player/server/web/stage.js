/* global CAST, byId, html, xml, message, speech, Viewer */
// The page that shows the stage: in full, or bare for a frame in another page or program.

/** A bare page asks for no more pixels than this, and its browser enlarges them. */
const MOST_PIXELS = 1920 * 1080;
const PROBLEM_MS = 8000;
const RESIZE_MS = 300;

const query = new URLSearchParams(location.search);
const isBare = location.pathname.endsWith("/bare");
let hasMuted = query.get("sound") === "off";
let problemTimer, resizeTimer;

/** Pages of one shape all get the same pictures, which are then drawn and compressed once. */
function size() {
  const [, width, height] = /^(\d+)x(\d+)$/i.exec(query.get("size")) ?? [];
  const within = (side) => Math.min(4096, Math.max(16, Math.round(side)));
  if (width) return { width: within(width), height: within(height) };
  if (!isBare) return innerHeight >= innerWidth ? { width: 600, height: 900 } : {};
  const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (innerWidth * innerHeight)));
  return { width: within(innerWidth * scale), height: within(innerHeight * scale) };
}

function showSound() {
  byId("sound").ariaPressed = viewer.playout.isAudible;
  byId("unmute").hidden = viewer.playout.isAudible || hasMuted;
}

function showProblem(reply) {
  if (reply.getAttribute("type") !== "failed") return;
  byId("problem").textContent = reply.textContent;
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => (byId("problem").textContent = ""), PROBLEM_MS);
}

/** On an empty stage, whoever of the bundled cast is spoken for comes on. */
function listCharacters(ids) {
  const select = byId("character");
  const names = ids.length > 0 ? ids : CAST;
  if (JSON.stringify(names) !== JSON.stringify([...select.options].map(({ value }) => value))) {
    const chosen = select.value;
    select.replaceChildren(...names.map((value) => html("option", { value, selected: value === chosen }, value)));
  }
  select.hidden = names.length === 1;
  byId("text").placeholder = `What should ${select.value} say?`;
  select.onchange = () => listCharacters(ids);
}

document.body.className = isBare ? "bare" : "full";
const viewer = new Viewer(byId("stage"), {
  fps: Math.min(Math.max(Number(query.get("fps")) || 30, 1), 120),
  size,
  onstatus(text, isOnline) {
    byId("status").textContent = text;
    byId("controls").disabled = !isOnline;
    document.body.classList.toggle("offline", !isOnline);
  },
  onsound: showSound,
  onreply: showProblem,
  oncharacters: listCharacters,
});

viewer.canvas.onclick = ({ offsetX, offsetY }) => {
  // Upright, the picture fills its element from the top, and is cut at the foot or at both sides.
  const { width, height, clientWidth, clientHeight } = viewer.canvas;
  const scale = Math.max(clientWidth / width, clientHeight / height);
  const share = (value) => Math.min(Math.max(value, 0), 1).toFixed(4);
  const [x, y] = [0.5 + (offsetX - clientWidth / 2) / (width * scale), offsetY / (height * scale)].map(share);
  viewer.send(message({ type: "click", x, y }));
};
byId("speech").onsubmit = (event) => {
  event.preventDefault();
  const [refId, text] = [byId("character").value, byId("text").value];
  if (text.trim()) viewer.send(xml("actions", { start: true }, xml("character", { refId }, speech(text))));
  byId("text").value = byId("problem").textContent = "";
};
byId("sound").onclick = (event) => {
  event.stopPropagation();
  hasMuted = viewer.playout.isAudible;
  viewer.playout.isAudible = !hasMuted;
};
for (const type of ["click", "input"]) addEventListener(type, () => (viewer.playout.isAudible = !hasMuted));
addEventListener("resize", () => {
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(() => viewer.resize(), RESIZE_MS);
});

listCharacters([]);
// Where sound needs no click it starts in a moment, and the button is not to flash up before that.
if (hasMuted) viewer.playout.isAudible = false;
else setTimeout(showSound, 1000);
