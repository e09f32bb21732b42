"""A dialogue engine for a football quiz, after Klesen and Gebhard (2007). It needs only the standard library.

Start `pml-player serve stage.xml`, then run: python3 engine.py [PORT]

The engine decides who says what, and what it means to them. How they feel about it, and how that shows, is up to the
player. It prints the dialogue, and each fact that it hears.
"""

import socket
import sys
from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element, fromstring
from xml.sax.saxutils import escape, quoteattr

HINTS = {"Ben": "Look at that run-up. It is going in.", "Mei": "The keeper has guessed the corner. I think."}


class Player:
    """One connection. Documents go out, and messages come back one a line."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.items = self.read()
        self.numbers = count(1)

    def read(self) -> Iterator[Element]:
        for line in self.connection.makefile(encoding="utf-8"):
            for item in fromstring(line):
                if item.get("type") == "failed":
                    sys.exit(f"{item.text}\nIs the player serving stage.xml?")
                if item.tag == "fact":
                    print(f"fact {item.get('refId')} = {item.get('value')}", flush=True)
                yield item
        sys.exit("the player has closed the connection")

    def send(self, document: str) -> None:
        self.connection.sendall(document.encode())

    def start(self, **groups: str) -> str:
        """Starts one document and returns its id. `stage` is for cameras, clips and controls; the rest are people."""
        name = f"turn{next(self.numbers)}"
        body = f'<object refId="camera">{groups.pop("stage", "")}</object>'
        body += "".join(f'<character refId="{who}">{actions}</character>' for who, actions in groups.items())
        for who, actions in groups.items():
            for text in fromstring(f"<group>{actions}</group>").iter("text"):
                print(f"{who}: {text.text}", flush=True)
        self.send(f'<actions id="{name}" start="true">{body}</actions>')
        return name

    def play(self, **groups: str) -> None:
        """Like `start`, but waits for the end."""
        name = self.start(**groups)
        next(item for item in self.items if item.get("refId") == name and item.get("type") in ("finished", "stopped"))

    def ask(self, menu: str, hints: dict[str, str]) -> str:
        """Shows a menu until the user has chosen. Meanwhile a click on a character gets their hint."""
        self.start(stage=f'<setValue refId="{menu}" value=""/><show refId="{menu}"/>')
        for fact in (item for item in self.items if item.tag == "fact"):
            name, value = fact.attrib["refId"], fact.attrib["value"]
            if name == menu:
                self.send('<message><command type="stop"/></message>')
                self.start(stage=f'<hide refId="{menu}" begin="700"/>')
                return value
            if name == "selection" and value in hints:
                self.start(**{value: say(hints[value])})
        raise EOFError


def say(text: str, *tags: str, about: str = "") -> str:
    """A line, and how its speaker appraises the matter `about` while saying it."""
    appraisals = "".join(f'<appraisal tag="{tag}" elicitor={quoteattr(about)}/>' for tag in tags)
    return f'<speak begin="300" gestures="auto"><text>{escape(text)}</text>{appraisals}</speak>'


def gesture(name: str, target: str = "", begin: int = 0) -> str:
    aim = f' target="{target}"' if target else ""
    return f'<animate begin="{begin}"><gesture refId="{name}"{aim}/></animate>'


def camera(name: str, dur: int = 0) -> str:
    return f'<setCamera refId="{name}" dur="{dur}"/>'


def pose_the_question(player: Player) -> None:
    player.play(
        stage='<show refId="kick"/>' + camera("onHost", 2000),
        Ada=say("Welcome to Stop the Ball! Here is a penalty. Watch closely.") + gesture("point", "Screen", 2200),
        Ben='<sit target="BensChair"/><animate dur="2000" hold="true"><posture refId="handsClasped"/></animate>',
        Mei='<sit target="MeisChair"/>',
    )
    player.play(
        stage=camera("onScreen", 700) + '<startVideo refId="kick"/>', Ada='<turn begin="900" target="0 0 3.4"/>'
    )
    player.play(stage=camera("onQuestion"), Ada=say("Stop! What happens next? Ben, you first."))
    player.play(stage=camera("onBen"), Ben=say("A goal. I am never wrong.", "GoodActSelf", about="his guess"))
    player.play(stage=camera("onMei"), Mei=say("I say the keeper saves it."))
    player.play(Mei=say("Oh dear. Was that a silly answer?", "BadActSelf", about="her guess") + '<pause dur="3200"/>')
    player.play(stage=camera("onAll"), Ada=say("Now, what is your guess? Click an expert for a hint."))


def react_to(guess: str, player: Player) -> None:
    if guess == "goal":
        player.play(Ada=say("So you side with Ben."))
        protest = say("With Ben? He has never kicked a ball in his life!", "BadEvent", "BadActOther", about="the guess")
        player.play(stage=camera("onMei"), Mei=protest)
        player.play(stage=camera("onDesk"), Ben=say("Some of us don't need to.", "GoodActSelf", about="the guess"))
    elif guess == "save":
        player.play(Ada=say("So you side with Mei."))
        player.play(stage=camera("onMei"), Mei=say("Thank you! That is kind.", "GoodEvent", about="the guess"))
    else:
        player.play(Ada=say("So you trust neither of them."), Ben=gesture("shrug", begin=900))


def reveal(guess: str, player: Player) -> None:
    player.play(stage=camera("onScreen"), Ada=say("Let's find out."))
    player.play(stage='<startVideo refId="goal"/>', Ben='<release type="posture"/><stand begin="1000"/>')
    triumph = say("Yes! What did I tell you?", "GoodEvent", about="the goal") + gesture("cheer")
    player.play(stage=camera("onWinner"), Ben=triumph)
    sulk = say("Oh, sit down, you show-off!", "BadEvent", "BadActOther", about="the goal")
    player.play(stage=camera("onMei"), Mei=sulk + '<pause dur="3000"/>')
    verdict = "You were right. Well done!" if guess == "goal" else "Bad luck. It was a goal."
    player.play(stage=camera("onAll"), Ada=say(verdict))


def host(player: Player) -> None:
    player.send('<message><command type="hello" onDisconnect="stop"/></message>')
    score = 0
    for rounds in count(1):
        player.send('<message><command type="reset"/></message>')
        player.start(stage=f'<setValue refId="score" value="{score} of {rounds - 1}"/>')
        pose_the_question(player)
        guess = player.ask("guess", HINTS)
        react_to(guess, player)
        reveal(guess, player)
        score += guess == "goal"
        player.start(stage=f'<setValue refId="score" value="{score} of {rounds}"/>')
        if player.ask("again", {}) == "no":
            break
    player.play(Ada=say("Thank you for playing. Good night!") + gesture("wave", begin=1200))


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 4848
    try:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            host(Player(connection))
    except ConnectionError as error:
        sys.exit(f"port {port}: {error.strerror}. Start `pml-player serve stage.xml` first.")
    except KeyboardInterrupt:
        pass
