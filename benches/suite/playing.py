"""What plays on virtual time, and draws nothing."""

import json
import wave
from functools import partial

from live import RATE

from . import inputs
from .case import ROOT, Case, Figures, Trial, Unavailable, expect, expect_count
from .measure import timed
from .outputs import end_s, expect_sound, expect_states, expect_subtitles
from .wire import REPLACING, stdio


def demo(trial: Trial) -> Figures:
    done = timed(trial, "--headless", "--record", "demo.srt")
    expect((trial.folder / "demo.srt").read_text().count("-->") > 3, "nothing was said")
    return done.figures


def say(trial: Trial, *options: object) -> Figures:
    text = inputs.prose(trial.random, trial.size)
    done = timed(trial, "say", text, "--headless", "--record", "out.wav", "--record", "out.srt", *options)
    expect_sound(trial.folder / "out.wav", trial.size)
    expect_subtitles(trial.folder / "out.srt", text)
    return done.figures


def say_naturally(trial: Trial) -> Figures:
    if not trial.voices or not any(trial.voices.glob("en_US-ljspeech-medium.onnx")):
        raise Unavailable("needs Ada's natural voice in PML_VOICES")
    return say(trial, "--voices", trial.voices, "--strict")


def lips(has_text: bool, trial: Trial) -> Figures:
    trial.needs("say", "--audio ")
    text, pcm = inputs.voice(trial, trial.size)
    with wave.open(str(trial.folder / "in.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    done = timed(trial, "say", "--audio", "in.wav", *[text] * has_text, "--headless", "--fps", 5, "--trace", "trace.jsonl")
    expect_lips(trial, pcm)
    return done.figures


def expect_lips(trial: Trial, pcm: bytes) -> None:
    """Of a trace at 5 frames a second."""
    moving = sum('"aa"' in line or '"PP"' in line for line in (trial.folder / "trace.jsonl").read_text().splitlines())
    expect(moving > 0.1 * 5 * len(pcm) / (2 * RATE), f"the lips moved in only {moving} frames")


def play(trial: Trial, pml: str, documents: int, *options: object) -> Figures:
    done = timed(trial, "play", trial.write("in.xml", pml), "--headless", *options)
    expect_states(done.text, "finished", documents)
    return done.figures | {"s played": end_s(done.text)}


def dialogue(trial: Trial, *options: object) -> Figures:
    return play(trial, inputs.dialogue(trial.random, trial.size), trial.size, *options)


def trace(trial: Trial) -> Figures:
    figures = dialogue(trial, "--trace", "trace.jsonl")
    with (trial.folder / "trace.jsonl").open("rb") as lines:
        expect(sum(1 for _ in lines) >= 59 * figures["s played"], "the trace lacks frames")
    return figures


def events(trial: Trial) -> Figures:
    trial.needs("play", "--events")
    figures = dialogue(trial, "--events", "events.csv")
    expect((trial.folder / "events.csv").read_text().count('"word"') > 4 * trial.size, "the table lacks words")
    return figures


def gestures(trial: Trial) -> Figures:
    return play(trial, inputs.gestures(trial.random, trial.size), 1)


def walks(trial: Trial) -> Figures:
    return play(trial, inputs.walks(trial.random, trial.size), trial.size)


def bml(trial: Trial) -> Figures:
    done = timed(trial, "play", trial.write("in.xml", inputs.bml(trial.random, trial.size)), "--headless")
    expect_count(sum(f'id="block{index}:h:stroke"' in done.text for index in range(trial.size)), trial.size, "strokes")
    return done.figures


def script(trial: Trial) -> Figures:
    stage = ROOT / "examples/writer/study.xml"
    done = timed(trial, "play", stage, "--headless", "--duration", f"{trial.size}s", "--fps", 1, "--trace", "trace.jsonl")
    lines = (trial.folder / "trace.jsonl").read_text().splitlines()
    hips = (character["bones"]["hips"] for line in lines for character in json.loads(line)["characters"].values())
    expect(len(lines) >= trial.size and len({round(place[0], 1) for place in hips}) > 2, "nobody has gone anywhere")
    return done.figures


def streamed_text(trial: Trial) -> Figures:
    text = inputs.prose(trial.random, trial.size)
    figures = play(trial, "\n".join(inputs.open_speech(inputs.tokens(trial.random, text))), 1, "--record", "out.srt")
    expect_subtitles(trial.folder / "out.srt", text)
    return figures


def streamed_sound(has_text: bool, trial: Trial) -> Figures:
    text, pcm = inputs.voice(trial, trial.size)
    figures = play(trial, "\n".join(inputs.open_sound(pcm, text * has_text)), 1, "--fps", 5, "--trace", "trace.jsonl")
    expect_lips(trial, pcm)
    return figures


def replay(trial: Trial) -> Figures:
    with stdio(trial, "--journal", "journal.jsonl") as (wire, _):
        for index in range(trial.size):
            wire.send(inputs.turn(trial.random, f"turn{index}", REPLACING))
            wire.awaits(f'type="started" refId="turn{index}"')
    done = timed(trial, "play", "journal.jsonl", "--headless", "--strict")
    expect_states(done.text, "started", trial.size)
    return done.figures


def story(name: str, trial: Trial) -> Figures:
    episode = ROOT / "examples" / name / "episode.xml"
    done = timed(trial, "story", episode, "--headless", "--episodes", trial.size, "--seed", trial.random.randrange(1000))
    expect(f"Episode {trial.size}\n" in done.text and done.text.count('"') >= 4 * trial.size, "episodes are missing")
    return done.figures


def present(trial: Trial) -> Figures:
    trial.needs("present")
    page = trial.write("lesson.md", inputs.lesson(trial))
    done = timed(trial, "present", page, "--headless", "--record", "out.srt")
    spoken = [line for line in page.read_text().splitlines() if not line.startswith(("#", "!"))]
    expect_subtitles(trial.folder / "out.srt", " ".join(spoken))
    return done.figures


def session(trial: Trial) -> Figures:
    program = trial.player.parent / "examples/session"
    if not program.is_file():
        raise Unavailable("lacks `examples/session` beside the player")
    done = timed(trial, trial.write("in.xml", inputs.dialogue(trial.random, trial.size)), program=program)
    expect_count(int(done.text), trial.size, "documents finished")
    return done.figures


CASES = [
    Case("demo", "to its end", demo),
    Case("say", "to WAV and subtitles", say, (10, 100), "sentences"),
    Case("say", "in a natural voice", say_naturally, (1, 10), "sentences"),
    Case("say", "lips from a sound file", partial(lips, False), (5, 50), "sentences"),
    Case("say", "lips from a sound file and its text", partial(lips, True), (5, 50), "sentences"),
    Case("play", "a dialogue", dialogue, (10, 100), "turns"),
    Case("play", "a dialogue, with a trace", trace, (3, 30), "turns"),
    Case("play", "a dialogue, with a table of events", events, (5, 50), "turns"),
    Case("play", "related gestures", gestures, (200, 2000), "gestures"),
    Case("play", "walks among chairs", walks, (10, 100), "walks"),
    Case("play", "BML", bml, (10, 100), "blocks"),
    Case("play", "a behaviour script", script, (300, 3000), "seconds"),
    Case("play", "streamed text", streamed_text, (15, 150), "sentences"),
    Case("play", "streamed sound", partial(streamed_sound, False), (5, 50), "sentences"),
    Case("play", "streamed sound and its text", partial(streamed_sound, True), (5, 50), "sentences"),
    Case("play", "the replay of a journal", replay, (20, 200), "turns"),
    Case("story", "tea", partial(story, "tea"), (1, 10), "episodes"),
    Case("story", "bullying", partial(story, "bullying"), (1, 10), "episodes"),
    Case("present", "a lesson, to subtitles", present, (4, 40), "slides"),
    Case("Session", "a dialogue", session, (10, 100), "turns"),
]
