// Runs HeadAudio, with its own model and default settings, on 16-bit samples at 16 kHz from standard input.
// Prints a line of JSON for each 10 ms, with each viseme's weight as a share of the most that HeadAudio gives it.
import { readFileSync } from "node:fs";

const PACKAGE = new URL("node_modules/@met4citizen/headaudio/", import.meta.url);
const FRAME_MS = 10;
const RATE = 16000;

// In a browser the node and its processor are on two threads, joined by a port.
globalThis.AudioWorkletNode = class {
  port = { postMessage: (data) => processor._onmessage({ data }) };
};
const { HeadAudio } = await import(new URL("modules/headaudio.mjs", PACKAGE));
const { Processor } = await import(new URL("modules/processor.mjs", PACKAGE));
const node = new HeadAudio(null);
function postMessage(data) {
  node.port.onmessage({ data });
  // Version 0.1.0 takes viseme 0, which is `aa`, for none. This shows it as meant.
  if (data.viseme === 0) node.visemeActive = 0;
}
const processor = new Processor({ sampleRate: RATE }, { port: { postMessage } });
await node.loadModel(`data:;base64,${readFileSync(new URL("dist/model-en-mixed.bin", PACKAGE), "base64")}`);

const weights = {};
node.onvalue = (name, value) => {
  weights[name.replace("viseme_", "")] = value / node.visemeMaxs[node.visemeNames.indexOf(name)];
};
const samples = Float32Array.from(new Int16Array(new Uint8Array(readFileSync(0)).buffer), (sample) => sample / 32768);
const frame = (RATE * FRAME_MS) / 1000;
const lines = [];
for (let start = 0; start < samples.length; start += frame) {
  lines.push(JSON.stringify(weights));
  processor.process(samples.subarray(start, start + frame));
  node.update(FRAME_MS);
}
console.log(lines.join("\n"));
