"""The commands that play nothing."""

import json
from functools import partial

from . import inputs
from .case import Case, Figures, Trial, expect, expect_count
from .measure import timed
from .outputs import expect_picture


def prints(arguments: list[str], words: str, trial: Trial) -> Figures:
    command, *options = arguments
    trial.needs(command, next((option for option in options if option.startswith("--")), ""))
    done = timed(trial, *arguments)
    expect(words in done.text, f"it did not print `{words}`")
    return done.figures


def check(trial: Trial) -> Figures:
    files = [trial.write(f"scene{index}.xml", inputs.dialogue(trial.random, 5)) for index in range(trial.size)]
    done = timed(trial, "check", *files)
    expect_count(done.text.count(": ok"), trial.size, "files passed")
    return done.figures


def encode_dialogue(trial: Trial) -> Figures:
    done = timed(trial, "encode", trial.write("in.xml", inputs.dialogue(trial.random, trial.size)))
    expect_count(done.text.count("<schedule"), trial.size, "schedules")
    return done.figures


def encode_gestures(trial: Trial) -> Figures:
    done = timed(trial, "encode", trial.write("in.xml", inputs.gestures(trial.random, trial.size)))
    expect_count(done.text.count("<action "), trial.size + 1, "scheduled actions")
    return done.figures


def affect(trial: Trial) -> Figures:
    script = trial.write("in.xml", inputs.appraisals(trial.random, trial.size))
    done = timed(trial, "affect", script, "--duration", f"{trial.size}s")
    expect(done.text.count("\n") >= 2 * trial.size and "Joy" in done.text, "states are missing")
    return done.figures


def sheet(trial: Trial) -> Figures:
    names = trial.random.sample(inputs.GESTURES, trial.size)
    done = timed(trial, "gesticon", "--sheet", *names, "--frames", 2, "--out", "sheet.png")
    expect_picture(trial.folder / "sheet.png")
    return done.figures


def animation(trial: Trial) -> Figures:
    done = timed(trial, "bench", "--no-render", "--characters", trial.size, "--frames", 300, "--json")
    report = json.loads(done.text)
    expect_count(report["characters"], trial.size, "characters")
    return done.figures | {"frame p50 ms": report["frame_ms"]["p50"]}


CASES = [
    Case("completions", "bash", partial(prints, ["completions", "bash"], "complete ")),
    Case("voices", "the list", partial(prints, ["voices"], "ada")),
    Case("doctor", "the report", partial(prints, ["doctor"], "graphics")),
    Case("gesticon", "the list", partial(prints, ["gesticon", "--json"], '"shrug"')),
    Case("gesticon", "the prompt", partial(prints, ["gesticon", "--prompt"], "[shrug]")),
    Case("gesticon", "a sheet", sheet, (1, 10), "entries"),
    Case("check", "dialogues", check, (5, 50), "files"),
    Case("encode", "a dialogue", encode_dialogue, (25, 250), "turns"),
    Case("encode", "related gestures", encode_gestures, (490, 4900), "gestures"),
    Case("affect", "a script", affect, (1000, 10_000), "appraisals"),
    Case("bench", "animation alone", animation, (20, 200), "characters"),
]
