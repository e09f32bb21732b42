"""Measures the avatar in a Pipecat pipeline, at Pipecat's own output transport. It needs Linux and pml-player[pipecat].

Usage: python benches/voice_agent.py PLAYER [--seconds 600] [-- OPTIONS OF THE PLAYER]
"""

import argparse
import asyncio
import contextlib
import os
import random
import statistics
import subprocess
import tempfile
import wave
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, pairwise
from pathlib import Path
from time import monotonic

import numpy as np
import pml_player
from loguru import logger
from numpy.typing import NDArray
from PIL import Image
from pipecat.frames.frames import (
    Frame,
    InterruptionFrame,
    OutputAudioRawFrame,
    OutputImageRawFrame,
    StartFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner
from pml_player import pml
from pml_player.pipecat import AvatarService

Samples = NDArray[np.int16]
Pixels = NDArray[np.uint8]

RATE = 24_000
# The simulated sound card takes the next piece when it has this much left to play, in seconds.
CARD_SECONDS = 0.04
# A hum under the voice tells its pauses from gaps.
HUM, GAP_SAMPLES = 200, RATE // 200
# Lips are moving once they have changed the picture by this share of what a wide "ah" does.
LIPS_SHARE = 0.1
SENTENCES = [
    "I am glad that you asked, because the answer is more surprising than most people expect.",
    "Our oldest map was drawn on the skin of a calf, and it puts the east at the top.",
    "All the rivers on it are blue, but the sea was painted green.",
    "After the fire, a boy found it under the floor of the library.",
]


@dataclass
class Sentence:
    text: str
    samples: Samples


class Transport(BaseOutputTransport):
    """Plays on a simulated sound card, and notes when each thing would be heard and seen."""

    def __init__(self, side: int) -> None:
        params = TransportParams(audio_out_enabled=True, video_out_enabled=True, video_out_is_live=True)
        params.video_out_width = params.video_out_height = side
        super().__init__(params)
        self.is_ready = asyncio.Event()
        self.has_stopped = asyncio.Event()
        self.sounds: list[tuple[float, Samples]] = []
        self.on_picture: Callable[[Pixels], object] = lambda _: None
        self.plays_until = 0.0

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.is_ready.set()

    async def push_frame(self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM) -> None:
        if isinstance(frame, TTSStoppedFrame):
            self.has_stopped.set()
        await super().push_frame(frame, direction)

    async def write_audio_frame(self, frame: OutputAudioRawFrame) -> bool:
        begin = max(self.plays_until, monotonic())
        self.sounds.append((begin, np.frombuffer(frame.audio, np.int16)))
        self.plays_until = begin + frame.num_frames / RATE
        await asyncio.sleep(self.plays_until - CARD_SECONDS - monotonic())
        return True

    async def write_video_frame(self, frame: OutputImageRawFrame) -> bool:
        self.on_picture(np.frombuffer(frame.image, np.uint8).reshape(frame.size[1], frame.size[0], 3))
        return True

    async def picture(self, is_wanted: Callable[[Pixels], object] = lambda _: True) -> tuple[float, Pixels]:
        """The next one that is wanted, with the time at which it was shown."""
        found: asyncio.Future[tuple[float, Pixels]] = asyncio.get_running_loop().create_future()

        def look(pixels: Pixels) -> None:
            shown = monotonic()
            if not found.done() and is_wanted(pixels):
                found.set_result((shown, pixels))

        self.on_picture = look
        return await asyncio.wait_for(found, 20)

    def loud_times(self, level: int) -> list[float]:
        """When the first and the last sample above that level are heard, in each piece that has one."""
        loud = [(begin, np.flatnonzero(np.abs(samples) > level)) for begin, samples in self.sounds]
        return [begin + at / RATE for begin, places in loud if len(places) for at in (places[0], places[-1])]


@dataclass
class Call:
    player: pml_player.Player
    worker: PipelineWorker
    transport: Transport

    async def speak(self, sentences: Sequence[Sentence]) -> None:
        """As a cloud voice does: in pieces of 100 ms, at four times the pace of the sound."""
        await self.worker.queue_frame(TTSStartedFrame())
        for sentence in sentences:
            for at in range(0, len(sentence.samples), RATE // 10):
                await self.worker.queue_frame(
                    TTSAudioRawFrame(sentence.samples[at : at + RATE // 10].tobytes(), RATE, 1)
                )
                await asyncio.sleep(0.025)
            await self.worker.queue_frame(TTSTextFrame(sentence.text, "sentence"))
        await self.worker.queue_frame(TTSStoppedFrame())


@contextlib.asynccontextmanager
async def open_call(arguments: argparse.Namespace, *options: str) -> AsyncIterator[Call]:
    options = ("--fps", str(arguments.fps), *options, *arguments.options)
    async with pml_player.start(headless=True, options=options, executable=arguments.player) as player:
        avatar = AvatarService(player, shot="bust", size=(arguments.size, arguments.size), fps=arguments.fps)
        transport = Transport(arguments.size)
        worker = PipelineWorker(Pipeline([avatar, transport]), enable_rtvi=False, setup_timeout_secs=120)
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        running = asyncio.create_task(runner.run())
        try:
            await asyncio.wait_for(transport.is_ready.wait(), 120)
            await transport.picture()
            # Automatic quality settles meanwhile.
            await asyncio.sleep(arguments.settle)
            yield Call(player, worker, transport)
        finally:
            await worker.cancel()
            await running


def record(player: str, folder: Path) -> list[Sentence]:
    """Each begins with its first sound."""
    sentences = []
    for number, text in enumerate(SENTENCES):
        document = pml.element("actions", pml.character("Ada", pml.speak(text, gestures=None)))
        command = [player, "encode", "-", "--audio-dir", str(folder / str(number))]
        subprocess.run(command, input=str(document).encode(), capture_output=True, check=True)
        with wave.open(str(next((folder / str(number)).glob("*.wav")))) as file:
            voice = np.frombuffer(file.readframes(file.getnframes()), np.int16)
            voice = voice[np.argmax(np.abs(voice) > 500) :]
            resampled = np.interp(np.arange(0, len(voice), file.getframerate() / RATE), np.arange(len(voice)), voice)
        hum = HUM * np.sin(np.arange(len(resampled)) * 2 * np.pi * 100 / RATE)
        sentences.append(Sentence(text, (0.9 * resampled + hum).astype(np.int16)))
    return sentences


def resident_mb(pid: int | None) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def processor_seconds(pid: int | None) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def gaps_ms(sounds: list[tuple[float, Samples]]) -> list[float]:
    """Within one turn: each time that the card ran dry, and each silence that the player put in."""
    dry = [later - begin - len(samples) / RATE for (begin, samples), (later, _) in pairwise(sounds)]
    heard = np.flatnonzero(np.abs(np.concatenate([samples for _, samples in sounds])) > HUM // 10)
    silent = [float(count) / RATE for count in np.diff(heard) if count > GAP_SAMPLES]
    return [1000 * seconds for seconds in dry + silent if seconds > 0.001]


def summary(values_ms: list[float]) -> str:
    return f"median {statistics.median(values_ms):.0f} ms, from {min(values_ms):.0f} to {max(values_ms):.0f}"


async def endurance(call: Call, sentences: list[Sentence], seconds: float) -> None:
    transport, pids = call.transport, {"player": call.player.pid, "Python": os.getpid()}
    shown: list[float] = []
    transport.on_picture = lambda _: shown.append(monotonic())
    memory: list[tuple[float, list[float]]] = []
    gaps: list[float] = []
    began, used, spoken, lines = monotonic(), [processor_seconds(pid) for pid in pids.values()], 0.0, cycle(sentences)
    while monotonic() - began < seconds:
        transport.sounds.clear()
        transport.has_stopped.clear()
        await call.speak(list(islice(lines, 3)))
        await asyncio.wait_for(transport.has_stopped.wait(), 120)
        await asyncio.sleep(transport.plays_until - monotonic())
        gaps += gaps_ms(transport.sounds)
        spoken += sum(len(samples) for _, samples in transport.sounds) / RATE
        memory.append((monotonic() - began, [resident_mb(pid) for pid in pids.values()]))
    length, intervals = monotonic() - began, 1000 * np.diff(shown)
    print(f"talking: {spoken:.0f} s of {length:.0f} s, in {len(memory)} turns")
    print(f"pictures: {len(shown)}, or {len(shown) / length:.1f} a second")
    print(
        f"between pictures: p50 {np.median(intervals):.0f} ms, p99 {np.percentile(intervals, 99):.0f}, most {intervals.max():.0f}"
    )
    print(f"gaps in the sound: {len(gaps)}" + (f", {summary(gaps)}" if gaps else ""))
    samples = [memory[place] for place in sorted({round(step * (len(memory) - 1) / 5) for step in range(6)})]
    for place, (name, pid) in enumerate(pids.items()):
        over_time = ", ".join(f"{sizes[place]:.0f} MB at {at:.0f} s" for at, sizes in samples)
        print(f"{name}: {(processor_seconds(pid) - used[place]) / length:.2f} cores; {over_time}")


async def latencies(call: Call, sentences: list[Sentence], trials: int) -> None:
    """The character is `--still`, so the picture changes only through its speech."""
    transport = call.transport
    _, rest = await transport.picture()
    await call.player.perform(pml.character("Ada", pml.face("viseme_aa", hold=True, dur=1000)))
    _, wide = await transport.picture()
    await call.player.perform(pml.character("Ada", pml.element("release")))
    rows, columns = np.nonzero(np.abs(wide.astype(np.int16) - rest).max(axis=2) > 40)
    # As much of the face above the mouth shows what the head's own motion would change.
    above = np.maximum(rows - (rows.max() - rows.min()), 0)

    def change(pixels: Pixels) -> float:
        mouth, head = (np.abs(pixels[at, columns].astype(np.int16) - rest[at, columns]).mean() for at in (rows, above))
        return float(mouth - head)

    threshold = LIPS_SHARE * change(wide)

    def has_moved(pixels: Pixels) -> bool:
        return change(pixels) > threshold

    lips, first_sound, silence = [], [], []
    for sentence in islice(cycle(sentences), trials):
        await asyncio.sleep(1.5)
        _, rest = await transport.picture()
        # This varies the phase against the pictures.
        await asyncio.sleep(random.random() / 10)
        transport.sounds.clear()
        began, speaking = monotonic(), asyncio.create_task(call.speak([sentence]))
        moved, _ = await transport.picture(has_moved)
        await speaking
        await asyncio.sleep(random.random() / 10)
        interrupted = monotonic()
        await call.worker.queue_frame(InterruptionFrame())
        await asyncio.sleep(0.5)
        heard = transport.loud_times(HUM // 10)
        lips.append(1000 * (moved - began))
        first_sound.append(1000 * (heard[0] - began))
        silence.append(1000 * (heard[-1] - interrupted))
    print(f"first PCM to moving lips: {summary(lips)}")
    print(f"first PCM to its sound: {summary(first_sound)}")
    print(f"interruption to silence: {summary(silence)}")


async def flash_and_beep(call: Call, arguments: argparse.Namespace, folder: Path) -> None:
    Image.new("RGB", (64, 36), "white").save(folder / "flash.png")
    with wave.open(str(folder / "beep.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((12_000 * np.sin(np.arange(RATE // 5) * 2 * np.pi * 1000 / RATE)).astype(np.int16).tobytes())
    await call.player.define(
        pml.element("object", id="Screen", src="builtin:screen", position=(0, 1.6, 2)),
        pml.element("image", id="flash", src="flash.png", ref_id="Screen"),
        pml.element("audio", id="beep", src="beep.wav"),
        pml.element("camera", id="onScreen", position=(0, 1.6, 3), look_at="Screen"),
    )

    async def flash() -> None:
        await asyncio.sleep(1.5 + random.random() / 10)
        actions = pml.show("flash"), pml.element("startAudio", ref_id="beep"), pml.hide("flash", begin=400)
        await call.player.perform(pml.stage(*actions))

    offsets = []
    for _ in range(arguments.trials):
        await call.transport.picture(lambda pixels: pixels[len(pixels) // 2, len(pixels) // 2, 0] < 128)
        call.transport.sounds.clear()
        flashing = asyncio.create_task(flash())
        seen, _ = await call.transport.picture(lambda pixels: pixels[len(pixels) // 2, len(pixels) // 2, 0] > 128)
        await flashing
        offsets.append(1000 * (seen - call.transport.loud_times(3000)[0]))
    print(f"flash after beep, as Pipecat plays them: {summary(offsets)}")

    offsets = []
    side = arguments.size
    frames = call.player.frames(size=(side, side), fps=arguments.fps, sound=True, rate=RATE, channels=1)
    async with contextlib.aclosing(frames):
        for _ in range(arguments.trials):
            flashing = asyncio.create_task(flash())
            bright: list[float] = []
            loud: list[float] = []
            dark_frames = 0
            while not flashing.done() or dark_frames < 3:
                frame = await anext(frames)
                if isinstance(frame, pml_player.Sound):
                    places = np.flatnonzero(np.frombuffer(frame.data, np.int16) > 3000)
                    loud += [frame.time_ms + 1000 * place / RATE for place in places[:1]]
                elif frame.data[(side // 2 * side + side // 2) * 3] > 128:
                    bright.append(frame.time_ms)
                elif bright:
                    dark_frames += 1
            offsets.append(bright[0] - loud[0])
    print(f"flash after beep, by the times of Player.frames: {summary(offsets)}")


async def main(arguments: argparse.Namespace, folder: Path) -> None:
    sentences = record(arguments.player, folder)
    print(f"a bust at {arguments.size}x{arguments.size} and {arguments.fps} frames a second", *arguments.options)
    if arguments.seconds:
        async with open_call(arguments) as call:
            await endurance(call, sentences, arguments.seconds)
    if arguments.trials:
        async with open_call(arguments, "--still", "--root", str(folder)) as call:
            await latencies(call, sentences, arguments.trials)
            await flash_and_beep(call, arguments, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", help="the program, best a release build")
    parser.add_argument("options", nargs="*", help="further options of the player, after --")
    parser.add_argument("--seconds", type=float, default=600, help="how long the bust talks")
    parser.add_argument("--trials", type=int, default=12, help="how often each delay is measured")
    parser.add_argument("--settle", type=float, default=10, help="the seconds before anything is measured")
    parser.add_argument("--size", type=int, default=768)
    parser.add_argument("--fps", type=int, default=25)
    logger.disable("pipecat")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_intermixed_args(), Path(scratch)))
