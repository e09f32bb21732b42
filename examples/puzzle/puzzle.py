"""Ada has a word in mind, and says nothing. Her face leads you to it. This needs only the standard library.

Start `pml-player serve stage.xml`, then run: python3 puzzle.py [PORT] [WORD]

The engine scripts no reaction. After each move it states how complete the word is, and her emotivector does the rest.
It prints what she feels.
"""

import random
import socket
import sys
from xml.etree.ElementTree import fromstring

WORDS = ["LIFE", "LEAF", "TALE", "FELT", "TILE", "FLAT", "LIFT", "TAIL"]


def completeness(letters: str, word: str) -> float:
    """Each letter in its place adds an eighth to a half, and each other takes one away."""
    return 0.5 + sum(1 if laid == wanted else -1 for laid, wanted in zip(letters, word, strict=False)) / 8


def play(player: socket.socket, word: str) -> None:
    def act(controls: str, text: str = "") -> None:
        speak = f'<speak gestures="auto" begin="1200"><text>{text}</text></speak>'
        groups = f'<object refId="camera">{controls}</object>'
        groups += f'<character refId="Ada">{speak}</character>' if text else ""
        player.sendall(f'<actions start="true">{groups}</actions>'.encode())

    def lay(letters: str) -> None:
        act(f'<setValue refId="board" value="{" ".join(letters.ljust(4, "_"))}"/><setValue refId="letter" value=""/>')
        player.sendall(f'<message><fact refId="word" value="{completeness(letters, word)}"/></message>'.encode())

    # An empty value makes her forget the last game.
    player.sendall(b'<message><command type="hello" subscribe="minds"/><fact refId="word" value=""/></message>')
    act('<show refId="board"/><show refId="letter"/>', "I am thinking of a word. Lay a letter, and watch me.")
    letters = ""
    lay(letters)
    for item in (item for line in player.makefile(encoding="utf-8") for item in fromstring(line)):
        name, value = item.get("refId"), item.get("value", "")
        if item.get("type") == "failed":
            sys.exit(f"{item.text}\nIs the player serving stage.xml?")
        elif name == "Ada.sensation.word":
            print(letters.ljust(4, "_"), value, flush=True)
        elif name == "letter" and letters != word:
            letters = letters[:-1] if value == "back" else (letters + value)[:4]
            lay(letters)
            if letters == word:
                act('<hide refId="letter"/>', f"{word.capitalize()}. That was my word!")
                player.shutdown(socket.SHUT_WR)  # The player hangs up once she has said it.


if __name__ == "__main__":
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 4848)) as connection:
        play(connection, sys.argv[2].upper() if len(sys.argv) > 2 else random.choice(WORDS))
