"""Recordings, shots and streams. They are small, since `targets` records at the default settings."""

from functools import partial

from . import inputs
from .case import Case, Figures, Trial, expect
from .measure import timed
from .outputs import expect_picture, expect_sound, frames

WIDTH, HEIGHT, FPS = 480, 270, 30
SMALL = ["--headless", "--size", f"{WIDTH}x{HEIGHT}", "--fps", FPS]


def record(suffix: str, has_alpha: bool, trial: Trial) -> Figures:
    trial.needs("say", suffix)
    video = trial.folder / f"out{suffix}"
    options = ["--duration", round(1000 * trial.size / FPS), *["--background", "transparent"] * has_alpha]
    done = timed(trial, "say", inputs.prose(trial.random, 2), *SMALL, *options, "--record", video)
    expect(abs(frames(video, WIDTH, HEIGHT) - trial.size) <= 1, "the video lacks frames")
    expect_picture(video, has_alpha)
    return done.figures


def shots(trial: Trial) -> Figures:
    paths = [trial.folder / f"shot{index}.png" for index in range(trial.size)]
    options = [f"--shot={500 + 300 * index}={path}" for index, path in enumerate(paths)]
    done = timed(trial, "say", inputs.prose(trial.random, 2), "--headless", *options)
    for path in paths:
        expect_picture(path)
    return done.figures


def lesson(trial: Trial) -> Figures:
    trial.needs("present")
    page, video = trial.write("lesson.md", inputs.lesson(trial)), trial.folder / "out.mp4"
    done = timed(trial, "present", page, "--size", f"{WIDTH}x{HEIGHT}", "--fps", 1, "--record", video)
    expect(frames(video, WIDTH, HEIGHT) > 3 * trial.size, "the video lacks frames")
    expect_sound(video, 3 * trial.size)
    return done.figures


def stream(trial: Trial) -> Figures:
    trial.needs("say", "--stream")
    done = timed(trial, "say", inputs.prose(trial.random, 2), *SMALL, "--duration", f"{trial.size}s", "--stream", "-")
    expect_sound(done.output, trial.size / 2)
    return done.figures | {"frames": frames(done.output, WIDTH, HEIGHT)}


CASES = [
    Case("say", "to MP4", partial(record, ".mp4", False), (9, 90), "frames"),
    Case("say", "to WebM with alpha", partial(record, ".webm", True), (9, 90), "frames"),
    Case("say", "to MOV with alpha", partial(record, ".mov", True), (6, 60), "frames"),
    Case("say", "to shots", shots, (1, 10), "shots"),
    Case("say", "to a live stream", stream, (3,), "seconds"),
    Case("present", "a lesson, to MP4", lesson, (1, 10), "slides"),
]
