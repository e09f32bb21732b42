"""A tutor who keeps still during the hard step, and fidgets as advice draws near. It needs only the standard library.

Start `pml-player serve stage.xml`, then run: python3 tutor.py [PORT]

The engine only speaks and states facts. All that the tutor does in between is her own. Take your time over a question
to see it.
"""

import socket
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

ALLOWANCE_MS = 30_000
# Each step's question, and its advice.
STEPS = {
    "leaves": ("Let us design a plant for the desert. First, its leaves.", "Which leaf loses the least water?"),
    "roots": ("Now the roots. This is the hard one, so take your time.", "Think about where the water is."),
    "stem": ("And last, the stem.", "Where could the plant keep what it has drunk?"),
}


def read(player: socket.socket) -> Iterator[Element]:
    for line in player.makefile(encoding="utf-8"):
        for item in fromstring(line):
            if item.get("type") == "failed":
                sys.exit(f"{item.text}\nIs the player serving stage.xml?")
            if item.tag == "fact":
                print(item.get("refId"), "=", item.get("value"), flush=True)
            yield item
    sys.exit("the player has closed the connection")


def teach(player: socket.socket) -> None:
    items = read(player)

    def state(name: str, value: object) -> None:
        player.sendall(f'<message><fact refId="{name}" value="{value}"/></message>'.encode())

    def say(text: str, controls: str = "") -> None:
        speak = f'<character refId="Tutor"><speak gestures="auto"><text>{text}</text></speak></character>'
        player.sendall(f'<actions start="true">{speak}<object refId="camera">{controls}</object></actions>'.encode())

    player.sendall(b'<message><command type="hello" subscribe="minds"/></message>')
    state("task.critical", "roots")
    state("task.idleAllowance", ALLOWANCE_MS)
    for step, (question, advice) in STEPS.items():
        menu = f"{step}Menu"
        state("task.focus", step)
        say(question, f'<setValue refId="{menu}" value=""/><show refId="{menu}"/>')
        for fact in (item for item in items if item.tag == "fact"):
            if fact.get("refId") == "task.idleExpired":
                say(advice)
            elif fact.get("refId") == menu:
                state("user", "acted")
                if fact.get("value") == "right":
                    break
                say("That plant would go thirsty. Try again.")
        say("Yes, that will do well.", f'<hide refId="{menu}"/>')
    state("task.idleAllowance", 0)
    say("Your plant is ready for the desert.")


if __name__ == "__main__":
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 4848)) as connection:
        teach(connection)
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(4096):  # The player hangs up once the last words are spoken.
            pass
