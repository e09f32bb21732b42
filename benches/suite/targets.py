"""The work for which the project has set itself targets. Their ratios are to a build of BASELINE."""

import json
from functools import partial

from . import inputs
from .case import PEAK, TIME, Case, Figures, Target, Trial, expect
from .measure import timed
from .outputs import expect_picture, expect_sound, frames

BASELINE = "dc0fcb8"
GREETING = "Hello, and welcome to the studio. Let me show you around."
FRAME, FIRST_FRAME = "frame p50 ms", "first frame ms"


def record(is_wide: bool, trial: Trial) -> Figures:
    wide = inputs.STAGE + inputs.actions("greeting", "Ben", f"<speak><text>{GREETING}</text></speak>")
    command = ["play", trial.write("wide.xml", wide)] if is_wide else ["say", GREETING]
    video = trial.folder / "out.mp4"
    done = timed(trial, *command, "--headless", "--record", video)
    count = frames(video, 1280, 720)
    expect(count >= 3 * 60, f"the video has only {count} frames")
    expect_picture(video)
    expect_sound(video, 3)
    return done.figures | {"frames": count}


def bench(characters: int, quality: str, count: int, trial: Trial) -> Figures:
    framing = ["--framing", "upper-body"] * (characters == 1)
    done = timed(trial, "bench", "--characters", characters, "--quality", quality, *framing, "--frames", count, "--json")
    report = json.loads(done.text)
    drawn = [report[field] for field in ("characters", "quality", "frames", "size", "resolution_percent")]
    expect(drawn == [characters, quality, count, [1280, 720], 100], f"it drew {drawn}")
    return done.figures | {FRAME: report["frame_ms"]["p50"], FIRST_FRAME: report["first_frame_ms"]}


FOUR_TIMES = Target(TIME, 4, is_ratio=True)
SOONER = Target(FIRST_FRAME, 2, is_ratio=True)
CASES = [
    Case("target", "a close-up to MP4", partial(record, False), targets=(FOUR_TIMES,)),
    Case("target", "a wide shot to MP4", partial(record, True), targets=(FOUR_TIMES,)),
    Case("target", "bench, one at medium", partial(bench, 1, "medium", 120), targets=(Target(FRAME, 1.6, is_ratio=True),)),
    Case("target", "bench, three at low", partial(bench, 3, "low", 60), targets=(Target(PEAK, 250), SOONER)),
    Case("target", "bench, three at high", partial(bench, 3, "high", 30), targets=(Target(PEAK, 350), SOONER)),
]
