"""Streams a paragraph to Ada word by word, as a language model writes it.

It needs the package in clients/python. Start `pml-player serve` first.
"""

import argparse
import asyncio
import sys
from collections.abc import AsyncIterator

import pml_player

PARAGRAPH = (
    "I am speaking while this is still being written. Each sentence is voiced as soon as it is complete, "
    "so you never wait for the whole answer. If you interrupt me, I will tell you how far I got."
)


async def write(text: str) -> AsyncIterator[str]:
    """It need not know of an interruption, which closes it."""
    for word in text.split():
        yield word + " "
        await asyncio.sleep(0.03)


async def main(text: str, port: int, last_word: str | None) -> None:
    async with pml_player.connect(f"127.0.0.1:{port}") as player:
        events = player.events()
        player.subscribe("words")
        speech = player.say(write(text))
        async for event in events:
            match event:
                case pml_player.Progress(word=str(word)):
                    print(round(event.time_ms), word, flush=True)
                    if word == last_word:
                        speech.stop()
                case pml_player.State(type="finished" | "stopped" | "failed"):
                    break
        outcome = await speech
        print(
            f"stopped after {outcome.heard_ms} ms, having said: {outcome.heard}" if outcome.interrupted else "finished"
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("text", nargs="?", default=PARAGRAPH)
parser.add_argument("--port", type=int, default=4848)
parser.add_argument("--interrupt", metavar="WORD", help="stop the speech when it reaches this word")
arguments = parser.parse_args()
try:
    asyncio.run(main(arguments.text, arguments.port, arguments.interrupt))
except pml_player.PlayerError as error:
    sys.exit(str(error))
