"""Streams a WAV file to Ada as raw samples, as a cloud voice sends them.

It needs the package in clients/python. Start `pml-player serve` first.
"""

import argparse
import asyncio
import sys
import wave
from collections.abc import AsyncIterator

import pml_player

CHUNK_SECONDS = 0.5


async def voice(recording: wave.Wave_read) -> AsyncIterator[bytes]:
    """At twice the speed of the sound. It need not know of an interruption, which closes it."""
    while frames := recording.readframes(int(recording.getframerate() * CHUNK_SECONDS)):
        yield memoryview(frames).cast("h")[:: recording.getnchannels()].tobytes()
        await asyncio.sleep(CHUNK_SECONDS / 2)


async def main(recording: wave.Wave_read, text: str | None, port: int, interrupt_ms: int | None) -> None:
    async with pml_player.connect(f"127.0.0.1:{port}") as player:
        events = player.events()
        player.subscribe("actions")
        speech = player.say(voice(recording), rate=recording.getframerate(), text=text)
        async for event in events:
            match event:
                case pml_player.Progress(point="start") if interrupt_ms is not None:
                    asyncio.get_running_loop().call_later(interrupt_ms / 1000, speech.stop)
                case pml_player.State(type="finished" | "stopped" | "failed"):
                    break
        outcome = await speech
        print(
            f"stopped after {outcome.heard_ms} ms, having said: {outcome.heard}" if outcome.interrupted else "finished"
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", help="16 bits a sample; of several channels, the first is sent")
parser.add_argument("--text", help="what it says, for the lips, subtitles, gestures and the words heard")
parser.add_argument("--port", type=int, default=4848)
parser.add_argument("--interrupt", type=int, metavar="MS", help="stop the speech this long after it begins")
arguments = parser.parse_args()
with wave.open(arguments.file) as file:
    if file.getsampwidth() != 2:
        sys.exit(f"{arguments.file} does not have 16 bits a sample")
    try:
        asyncio.run(main(file, arguments.text, arguments.port, arguments.interrupt))
    except pml_player.PlayerError as error:
        sys.exit(str(error))
