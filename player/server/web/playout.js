/* exported Playout */
// Plays packets of sound and decides when each moment of the stage is shown, so that both stay in step.
// Times are in ms. Page times are those of `performance.now()`.

class Playout {
  static RATE = 32000;
  /** The delay is fitted to the packets of this long a time. */
  static MEMORY_MS = 4000;
  /** Sound is handed over this long before it is needed, for a packet may be later than all recent ones. */
  static MARGIN_MS = 60;
  /** Sound waits no longer than this for pictures that come late. */
  static PATIENCE_MS = 400;
  /** Sound that never pauses is cut when it has fallen this far behind. */
  static LONGEST_DELAY_MS = 5000;

  #context = new AudioContext({ sampleRate: Playout.RATE });
  #volume = new GainNode(this.#context);
  /** For each recent packet: when it came, and the least offset with which it would have been on time. */
  #needs = { sound: [], picture: [] };
  /** The context's frame at which the next packet begins. */
  #nextFrame = null;
  /** The context's time, in seconds, from which all that is scheduled is silent. */
  #silentFrom = 0;
  /** The page time at which the stage's time 0 is seen and heard. */
  offsetMs = null;

  /** `onchange` is called when `isAudible` may have changed. */
  constructor(onchange) {
    this.#volume.connect(this.#context.destination);
    this.#context.onstatechange = onchange;
    // Otherwise an iPhone takes this for a ring tone, which its silent switch mutes.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
  }

  get isAudible() {
    return this.#context.state === "running" && this.#volume.gain.value > 0;
  }

  /** Most browsers grant sound only to a click or a key. */
  set isAudible(wanted) {
    this.#volume.gain.value = wanted ? 1 : 0;
    if (wanted) this.#context.resume();
    this.#context.onstatechange();
  }

  /** For a new connection, whose stage clock may be another. */
  reset() {
    this.#needs = { sound: [], picture: [] };
    this.#nextFrame = this.offsetMs = null;
  }

  /** Says that a picture is ready that is to be drawn at the stage's `timeMs`. */
  notePicture(timeMs) {
    this.#note(this.#needs.picture, performance.now() - timeMs);
  }

  /** `samples` are stereo, and follow the last without a gap. */
  play(timeMs, samples) {
    const context = this.#context;
    if (context.state !== "running") {
      this.#note(this.#needs.sound, performance.now() - timeMs);
      this.#nextFrame = null;
      this.offsetMs = this.#wantedOffsetMs();
      return;
    }
    const zeroMs = this.#zeroMs();
    const earliestMs = zeroMs + context.currentTime * 1000 + Playout.MARGIN_MS;
    this.#note(this.#needs.sound, earliestMs - timeMs);
    const offsetMs = () => zeroMs + (this.#nextFrame / Playout.RATE) * 1000 - timeMs;
    const wantedMs = this.#wantedOffsetMs();
    const isSilent = samples.every((sample) => sample === 0);
    const hasRunDry = this.#nextFrame === null || this.#nextFrame / Playout.RATE <= context.currentTime;
    // The delay changes only where nobody can hear it.
    if (hasRunDry || (isSilent && this.#silentFrom < context.currentTime)) {
      this.#nextFrame = Math.round(((timeMs + wantedMs - zeroMs) / 1000) * Playout.RATE);
    }
    this.offsetMs = offsetMs();
    if (this.offsetMs - wantedMs > Playout.LONGEST_DELAY_MS) return;
    const frames = samples.length / 2;
    if (!isSilent) this.#schedule(samples, frames);
    this.#nextFrame += frames;
  }

  #schedule(samples, frames) {
    const buffer = new AudioBuffer({ length: frames, numberOfChannels: 2, sampleRate: Playout.RATE });
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let frame = 0; frame < frames; frame++) channel[frame] = samples[2 * frame + side] / 32768;
    }
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#volume);
    source.start(this.#nextFrame / Playout.RATE);
    this.#silentFrom = (this.#nextFrame + frames) / Playout.RATE;
  }

  /** The page time at which the context's time 0 came out of the loudspeaker. */
  #zeroMs() {
    const { contextTime, performanceTime } = this.#context.getOutputTimestamp();
    // A context that has just been resumed has yet to hear from its device.
    if (contextTime > 0 && performance.now() - performanceTime < 500) return performanceTime - contextTime * 1000;
    return performance.now() + ((this.#context.outputLatency ?? 0) - this.#context.currentTime) * 1000;
  }

  #note(needs, offsetMs) {
    const atMs = performance.now();
    needs.push({ atMs, offsetMs });
    while (needs[0].atMs < atMs - Playout.MEMORY_MS) needs.shift();
  }

  /** Enough for all recent sound, and for 19 pictures in 20. */
  #wantedOffsetMs() {
    const soundMs = this.#needs.sound.reduce((most, need) => Math.max(most, need.offsetMs), -Infinity);
    const pictures = this.#needs.picture.map((need) => need.offsetMs).sort((a, b) => a - b);
    const pictureMs = pictures[Math.floor(0.95 * (pictures.length - 1))] ?? soundMs;
    return Math.max(soundMs, Math.min(pictureMs, soundMs + Playout.PATIENCE_MS));
  }
}
