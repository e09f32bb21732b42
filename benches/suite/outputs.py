"""Checks that what the player has written is what was asked for."""

import json
import re
import subprocess
from pathlib import Path

from live import ffmpeg

from .case import expect, expect_count


def expect_states(replies: str, state: str, count: int) -> None:
    expect_count(replies.count(f'<state type="{state}"'), count, f"documents {state}")


def end_s(replies: str) -> float:
    """When the last document finished, on the stage clock."""
    times = re.findall(r'<state type="finished"[^>]* time="([\d.]+)"', replies)
    expect(times, "no document has finished")
    return float(times[-1]) / 1000


def expect_subtitles(path: Path, text: str) -> None:
    shown = [line for line in path.read_text().splitlines() if "-->" not in line]
    left = iter(re.findall(r"\w+", " ".join(shown)))
    expect(all(word in left for word in re.findall(r"\w+", re.sub(r"\[\w+\]", "", text))), "the subtitles lack words")


def expect_sound(path: Path, least_s: float) -> None:
    samples = memoryview(ffmpeg("-i", str(path), "-ar", "4000", "-ac", "1", "-f", "s16le", "-")).cast("h")
    expect(len(samples) >= 4000 * least_s, f"only {len(samples) / 4000:.1f} s of sound")
    expect(max(samples) > 1000, "the sound is silent")


def expect_picture(path: Path, has_alpha: bool = False) -> None:
    """The first picture of the file shows something, or with `has_alpha` is both clear and opaque."""
    # ffmpeg's own decoder of VP9 leaves out alpha.
    decoder = ["-c:v", "libvpx-vp9"] * (path.suffix == ".webm")
    pixels = ffmpeg(*decoder, "-i", str(path), "-frames:v", "1", "-s", "64x36", "-pix_fmt", "rgba", "-f", "rawvideo", "-")
    expect(len(set(pixels[1::4])) > 20, f"{path.name} is blank")
    expect(not has_alpha or max(pixels[3::4]) - min(pixels[3::4]) > 245, f"{path.name} has no alpha")


def frames(path: Path, width: int, height: int) -> int:
    """How many the video has. They must be of this size."""
    entries = ["-select_streams", "v", "-count_packets", "-show_entries", "stream=width,height,nb_read_packets"]
    probed = subprocess.run(["ffprobe", "-v", "error", *entries, "-of", "json", path], capture_output=True, check=True)
    (stream,) = json.loads(probed.stdout)["streams"]
    expect((stream["width"], stream["height"]) == (width, height), f"the video is {stream['width']}x{stream['height']}")
    return int(stream["nb_read_packets"])
