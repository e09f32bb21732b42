"""Ada has a word in mind, and says nothing. Her face leads you to it. This needs the package in clients/python.

Start `pml-player serve stage.xml`, then run: python3 puzzle.py [PORT] [WORD]

The engine scripts no reaction. After each move it states how complete the word is, and her emotivector does the rest.
It prints what she feels.
"""

import asyncio
import random
import sys

import pml_player
from pml_player import pml

WORDS = ["LIFE", "LEAF", "TALE", "FELT", "TILE", "FLAT", "LIFT", "TAIL"]


def completeness(letters: str, word: str) -> float:
    """Each letter in its place adds an eighth to a half, and each other takes one away."""
    return 0.5 + sum(1 if laid == wanted else -1 for laid, wanted in zip(letters, word, strict=False)) / 8


async def play(address: str, word: str) -> None:
    async with pml_player.connect(address) as player:

        def say(text: str, *controls: pml.Element) -> pml_player.Run:
            return player.perform(pml.character("Ada", pml.speak(text, begin=1200)), pml.stage(*controls))

        async def lay(letters: str) -> None:
            board = " ".join(letters.ljust(4, "_"))
            await player.perform(pml.stage(pml.set_value("board", board), pml.set_value("letter", "")))
            player.set_fact("word", completeness(letters, word))

        facts = player.facts()
        player.subscribe("minds")
        player.set_fact("word", "")  # An empty value makes her forget the last game.
        say("I am thinking of a word. Lay a letter, and watch me.", pml.show("board"), pml.show("letter"))
        letters = ""
        await lay(letters)
        async for fact in facts:
            if fact.name == "Ada.sensation.word":
                print(letters.ljust(4, "_"), fact.value, flush=True)
            elif fact.name == "letter":
                letters = letters[:-1] if fact.value == "back" else (letters + fact.value)[:4]
                await lay(letters)
                if letters == word:
                    break
        await say(f"{word.capitalize()}. That was my word!", pml.hide("letter"))


if __name__ == "__main__":
    address = sys.argv[1] if len(sys.argv) > 1 else "4848"
    try:
        asyncio.run(play(address, sys.argv[2].upper() if len(sys.argv) > 2 else random.choice(WORDS)))
    except pml_player.PlayerError as error:
        sys.exit(f"{error}\nThe player must be serving stage.xml.")
