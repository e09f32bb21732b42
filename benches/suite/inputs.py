"""Inputs of any size, drawn from a seed."""

import base64
import re
import shutil
import subprocess
from functools import cache
from random import Random

from live import RATE, ffmpeg

from .case import ROOT, Trial

CAST = ["Ada", "Ben", "Mei"]
STAGE = "<definitions>" + "".join(f'<character id="{name}"/>' for name in CAST) + "</definitions>"
# Older builds know these too.
GESTURES = ["nod", "shake", "shrug", "wave", "ponder", "thumbsUp", "present", "welcome", "clap", "bow"]
FACES = ["Joy", "Distress", "Anger", "Fear", "Pride", "Relief"]
CUES = ["happy", "surprised", "sceptical", "nod", "shrug", "think", "present", "idea"]
PEOPLE = ["Anna", "Carlos", "the doctor", "my neighbour", "Priya", "our teacher", "Tom", "the driver", "Yusuf", "Grace"]
VERBS = ["said", "wrote", "whispered", "replied", "added", "insisted"]
TIMES = ["Today", "Later", "On Monday", "In 1998", "At noon", "Last week", "Twice", "After lunch", "In the end"]


@cache
def plain_lines() -> list[str]:
    lines = (line for name in ("chat.txt", "sentences.txt") for line in (ROOT / "benches" / name).read_text().splitlines())
    return [line for line in lines if re.fullmatch(r"[A-Z][A-Za-z0-9 ,']+[.?!]", line)]


def sentence(random: Random) -> str:
    """One of some hundred thousand, so that the player's cache of speech seldom helps."""
    line = random.choice(plain_lines())
    return f"{random.choice(TIMES)} {random.choice(PEOPLE)} {random.choice(VERBS)}, {line}"


def prose(random: Random, sentences: int) -> str:
    return " ".join(sentence(random) for _ in range(sentences))


def answer(random: Random, sentences: int) -> str:
    """As a language model writes, with cues and Markdown."""
    patterns = ["{line}", "{line}", "[{cue}] {line}", "**{line}**"]
    return " ".join(random.choice(patterns).format(line=sentence(random), cue=random.choice(CUES)) for _ in range(sentences))


def tokens(random: Random, text: str) -> list[str]:
    pieces, at = [], 0
    while at < len(text):
        pieces.append(text[at : at + random.randint(2, 7)])
        at += len(pieces[-1])
    return pieces


def actions(name: str, character: str, body: str, attributes: str = 'start="true"') -> str:
    return f'<actions id="{name}" {attributes}><character refId="{character}">{body}</character></actions>'


def turn(random: Random, name: str, attributes: str = 'start="true"') -> str:
    """One of the cast says a sentence, with a face and a look, and another reacts."""
    speaker, hearer = random.sample(CAST, 2)
    return (
        f'<actions id="{name}" {attributes}><character refId="{speaker}">'
        f'<speak id="s" gestures="auto"><text>{sentence(random)}</text></speak>'
        f'<animate alignTo="s" alignType="starts"><face refId="{random.choice(FACES)}"/></animate>'
        f'<animate alignTo="s" alignType="equals"><gesture refId="gazeAt{hearer}"/></animate>'
        f'</character><character refId="{hearer}">'
        f'<animate alignTo="s" alignType="finishes"><gesture refId="{random.choice(GESTURES)}"/></animate>'
        "</character></actions>"
    )


def dialogue(random: Random, turns: int) -> str:
    return "\n".join([STAGE, *(turn(random, f"turn{index}") for index in range(turns))])


def gestures(random: Random, count: int) -> str:
    """One document, in which each gesture follows one of the last few."""
    body = '<pause id="a0" dur="100"/>' + "".join(
        f'<animate id="a{index}" alignTo="a{max(0, index - random.randint(1, 3))}" alignType="after">'
        f'<gesture refId="{random.choice(GESTURES)}" intensity="{random.uniform(0.6, 1.2):.2f}"/></animate>'
        for index in range(1, count + 1)
    )
    return actions("chain", "Ada", body)


def walks(random: Random, count: int) -> str:
    """Ada walks between rows of chairs, to a new place in each document."""
    places = [(x, z) for x in range(-4, 5, 2) for z in range(-4, 3, 2)]
    chairs = "".join(f'<object id="chair{x}_{z}" src="builtin:chair" position="{x} 0 {z}"/>' for x, z in places)
    goals = (random.choice(places) for _ in range(count))
    bodies = (f'<walk target="{x + 1 + random.uniform(-0.2, 0.2):.2f} 0 {z + 1}"/>' for x, z in goals)
    documents = (actions(f"walk{index}", "Ada", body) for index, body in enumerate(bodies))
    return "\n".join([f'<definitions>{chairs}<character id="Ada" position="1 0 1"/></definitions>', *documents])


def bml(random: Random, blocks: int) -> str:
    def block(index: int) -> str:
        first, second, rest = sentence(random).split(" ", 2)
        return (
            f'<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="block{index}" characterId="{random.choice(CAST)}">'
            f'<speech id="s"><text>{first} {second} <sync id="m"/>{rest}</text></speech>'
            f'<head id="h" lexeme="{random.choice(["NOD", "SHAKE"])}" stroke="s:m"/>'
            f'<faceLexeme id="f" lexeme="{random.choice(["RAISE_BROWS", "RAISE_MOUTH_CORNERS"])}" start="s:start" end="s:end"/>'
            "</bml>"
        )

    return "\n".join(map(block, range(blocks)))


def appraisals(random: Random, count: int) -> str:
    """An AffectML script with about one a second."""
    signals = ['Event type="GoodEvent"', 'Event type="BadEvent"', 'Action type="GoodActSelf"', 'Action type="BadActOther"']
    items = (
        f'<Item time="{1000 * index + random.randrange(900)}"><AffectInput><Character name="{random.choice(CAST)}"/>'
        f'<{random.choice(signals)} intensity="{random.uniform(0.2, 1):.2f}" elicitor="cause {index}"/></AffectInput></Item>'
        for index in range(count)
    )
    characters = "".join(f'<CharacterAffect name="{name}"/>' for name in CAST)
    return f"<AffectDefinition>{characters}</AffectDefinition>\n<AffectScript>{''.join(items)}</AffectScript>"


def lesson(trial: Trial) -> str:
    """Sections with a title or a picture of their own, which is put in the trial's folder."""
    pictures = sorted((ROOT / "examples/guide").glob("*.jpg"))
    sections = []
    for index in range(trial.size):
        shutil.copy(trial.random.choice(pictures), trial.folder / f"slide{index}.jpg")
        picture = f"![](slide{index}.jpg)\n\n" * (index % 2)
        sections.append(f"# Part {index + 1}\n\n{picture}{answer(trial.random, 2)}\n")
    return "\n".join(sections)


def voice(trial: Trial, sentences: int) -> tuple[str, bytes]:
    """A text, and its sound as mono 16-bit samples at RATE."""
    text, path = prose(trial.random, sentences), trial.folder / "voice.wav"
    subprocess.run([trial.maker, "say", text, "--headless", "--fps", "1", "--record", path], capture_output=True, check=True)
    return text, ffmpeg("-i", str(path), "-ar", str(RATE), "-ac", "1", "-f", "s16le", "-")


def packets(pcm: bytes) -> list[bytes]:
    """Of 40 ms each."""
    step = 2 * RATE // 25
    return [pcm[at : at + step] for at in range(0, len(pcm), step)]


def open_speech(pieces: list[str], content: str = "") -> list[str]:
    """The document `speech` and its chunks."""
    chunks = [f'<message><chunk refId="speech" action="s">{piece}</chunk></message>' for piece in pieces]
    document = actions("speech", "Ada", f'<speak id="s" open="true" gestures="auto">{content}</speak>')
    return [document, *chunks, '<message><chunk refId="speech" action="s" last="true"/></message>']


def open_sound(pcm: bytes, text: str = "") -> list[str]:
    content = f"<text>{text}</text>" * bool(text) + f'<audio format="pcm16" rate="{RATE}"/>'
    return open_speech([base64.b64encode(packet).decode() for packet in packets(pcm)], content)
