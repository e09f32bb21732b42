"""Draws the quiz's clips and stills. It needs Pillow and ffmpeg. Run: python3 make_clips.py

Both clips are cut from one penalty kick. Lengths are metres, with the goal line at z = 0 and the pitch at z > 0.
"""

import math
import random
import struct
import subprocess
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float, float]
Joints = list[tuple[float, float]]

HERE = Path(__file__).parent
SIZE, OVERSAMPLING, FPS, SAMPLE_RATE = (768, 432), 3, 25, 22050
WIDTH, HEIGHT = SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING
# Seconds of play.
KICK, FREEZE, NET = 2.0, 2.24, 2.62
POST, BAR = 3.66, 2.44

# Seen along the pitch: the head, neck and hips, then two elbows and hands, then two knees and feet.
READY: Joints = [(0, 1.62), (0, 1.4), (0, 0.85), (-0.42, 1.15), (-0.7, 1.1), (0.42, 1.15), (0.7, 1.1)]
READY += [(-0.3, 0.48), (-0.36, 0.04), (0.3, 0.48), (0.36, 0.04)]
DIVE: Joints = [(-1.75, 1.3), (-1.52, 1.22), (-0.95, 0.98), (-1.8, 1.06), (-2.2, 1.2), (-1.82, 1.56), (-2.2, 1.62)]
DIVE += [(-0.58, 0.66), (-0.15, 0.42), (-0.5, 0.95), (-0.08, 0.78)]
FALLEN: Joints = [(x - 0.55, 0.12 + 0.22 * (y - 0.4)) for x, y in DIVE]
STANDING: Joints = [(0, 1.7), (0, 1.47), (0, 0.92), (-0.3, 1.15), (-0.3, 0.88), (0.3, 1.15), (0.3, 0.88)]
STANDING += [(-0.13, 0.5), (-0.15, 0.04), (0.13, 0.5), (0.15, 0.04)]
STRIDE: Joints = [(0.03, 1.68), (0.02, 1.45), (0, 0.92), (-0.33, 1.2), (-0.22, 1.35), (0.33, 1.15), (0.36, 0.92)]
STRIDE += [(-0.12, 0.52), (-0.13, 0.42), (0.1, 0.48), (0.08, 0.04)]
STRIKE: Joints = [(-0.2, 1.62), (-0.16, 1.41), (0, 0.9), (-0.55, 1.42), (-0.85, 1.52), (0.2, 1.2), (0.42, 1.05)]
STRIKE += [(-0.05, 0.47), (0.02, 0.04), (0.3, 0.58), (0.52, 0.26)]
CHEER: Joints = [*STANDING[:3], (-0.38, 1.68), (-0.5, 2.0), (0.38, 1.68), (0.5, 2.0), *STANDING[7:]]


def ease(time: float, begin: float, end: float) -> float:
    share = min(max((time - begin) / (end - begin), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def blend(first: Joints, second: Joints, share: float) -> Joints:
    return [(a + (c - a) * share, b + (d - b) * share) for (a, b), (c, d) in zip(first, second, strict=True)]


def mirror(pose: Joints) -> Joints:
    return [(-pose[index][0], pose[index][1]) for index in (0, 1, 2, 5, 6, 3, 4, 9, 10, 7, 8)]


class Canvas:
    """One frame, from a camera behind the penalty spot that creeps toward the goal."""

    def __init__(self, time: float) -> None:
        self.image = Image.new("RGB", (WIDTH, HEIGHT), "#0b1430")
        self.draw = ImageDraw.Draw(self.image, "RGBA")
        self.distance = 22.5 - 1.5 * ease(time, 0, 3)

    def scale(self, z: float) -> float:
        return 1.42 * WIDTH / (self.distance - z)

    def at(self, point: Point) -> tuple[float, float]:
        x, y, z = point
        return WIDTH / 2 + x * self.scale(z), 0.23 * HEIGHT + (2.75 - y) * self.scale(z)

    def fill(self, corners: list[Point], colour: str) -> None:
        self.draw.polygon([self.at(corner) for corner in corners], colour)

    def disc(self, centre: Point, radius: float, colour: str, flatness: float = 1.0) -> None:
        (x, y), reach = self.at(centre), radius * self.scale(centre[2])
        self.draw.ellipse((x - reach, y - reach * flatness, x + reach, y + reach * flatness), colour)

    def rod(self, points: list[Point], width: float, colour: str, rounded: bool = True) -> None:
        self.draw.line([self.at(point) for point in points], colour, max(round(width * self.scale(points[0][2])), 1))
        for point in points if rounded else []:
            self.disc(point, width / 2, colour)


def stadium(canvas: Canvas, time: float) -> None:
    chance, joy = random.Random(1), ease(time, NET, NET + 0.3)
    for row in range(11, -1, -1):
        for seat in range(-32, 33):
            jump = (0.02 + 0.2 * joy) * abs(math.sin(7 * time + chance.uniform(0, 6)))
            x, y, z = 0.5 * seat + chance.uniform(-0.15, 0.15), 0.9 + 0.42 * row + jump, -6 - 0.6 * row
            shirt = chance.choice(["#8d2a35", "#8d2a35", "#2c4678", "#8993a8", "#27304a", "#94793a"])
            canvas.disc((x, y, z), 0.23, shirt, 1.2)
            canvas.disc((x, y + 0.34, z), 0.11, chance.choice(["#a98670", "#7c5c48", "#543c30"]))
    canvas.fill([(-30, 0, -5), (30, 0, -5), (30, 12, -5), (-30, 12, -5)], "#0b143070")
    for board in range(-3, 4):
        left, right = 4.4 * board - 2.2, 4.4 * board + 2.2
        canvas.fill(
            [(left, 0, -4), (right, 0, -4), (right, 0.85, -4), (left, 0.85, -4)], ("#173a80", "#12285c")[board % 2]
        )
    for stripe, z in enumerate(range(-4, 20, 2)):
        canvas.fill([(-30, 0, z), (30, 0, z), (30, 0, z + 2), (-30, 0, z + 2)], ("#35924a", "#2e8542")[stripe % 2])
    for left, far, right, near in [(-30, 0, 30, 0.2), (-9.2, 5.4, 9.2, 5.56)]:
        canvas.fill([(left, 0, far), (right, 0, far), (right, 0, near), (left, 0, near)], "#e6f2e6")
    canvas.disc((0, 0, 11), 0.2, "#e6f2e6", 0.28)


def net(canvas: Canvas, time: float) -> None:
    bulge = ease(time, NET, NET + 0.12) * math.exp(-3 * max(time - NET - 0.12, 0))

    def knot(x: float, y: float) -> Point:
        push = bulge * math.exp(-((x + 3.2) ** 2) - (y - 1.9) ** 2)
        return x - 0.5 * push, y + 0.35 * push, -1.8

    across, up = [POST * step / 16 for step in range(-16, 17)], [2.2 * step / 10 for step in range(11)]
    for x in across:
        canvas.rod([*(knot(x, y) for y in up), (x, BAR, 0)], 0.018, "#ffffff70", rounded=False)
    for y in up:
        ends = y * BAR / 2.2
        canvas.rod(
            [(-POST, ends, 0), *(knot(x, y) for x in across), (POST, ends, 0)], 0.018, "#ffffff70", rounded=False
        )


def player(canvas: Canvas, pose: Joints, place: Point, shirt: str, shorts: str, number: str = "") -> None:
    """One with a `number` has his back to us, and the other is the keeper."""
    head, neck, hips, *limbs = [(place[0] + x, place[1] + y, place[2]) for x, y in pose]

    def between(a: Point, b: Point, share: float) -> Point:
        return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2]

    skin, chest = "#c98f68", between(neck, hips, 0.25)
    canvas.disc((hips[0], 0, place[2]), 0.5, "#00000040", 0.2)
    for knee, foot in (limbs[4:6], limbs[6:8]):
        thigh = between(hips, knee, 0.25)
        canvas.rod([thigh, knee], 0.15, skin)
        canvas.rod([between(knee, foot, 0.2), foot], 0.125, shirt)
        canvas.disc(foot, 0.08, "#15151c")
        canvas.rod([hips, between(hips, knee, 0.55)], 0.22, shorts)
    for elbow, hand in (limbs[0:2], limbs[2:4]):
        canvas.rod([chest, elbow, hand], 0.1, skin if number else shirt)
        canvas.rod([between(neck, hips, 0.1), between(chest, elbow, 0.75)], 0.15, shirt)
        canvas.disc(hand, 0.06 if number else 0.1, skin if number else "#ffffff")
    canvas.rod([neck, head], 0.1, skin)
    canvas.rod([chest, between(neck, hips, 0.78)], 0.37, shirt)
    canvas.disc(between(neck, head, 1.1), 0.125, "#2b1c14")
    if number:
        font = ImageFont.load_default(round(0.3 * canvas.scale(place[2])))
        canvas.draw.text(canvas.at(between(neck, hips, 0.45)), number, "#ffffff", font, "mm", stroke_width=2)
    else:
        canvas.disc(between(neck, head, 0.92), 0.11, skin)


def ball_at(time: float) -> Point:
    flight = min(max((time - KICK) / (NET - KICK), 0.0), 1.14)
    after = max(time - NET - 0.1, 0.0)
    height = 0.13 + 3.1 * flight - 1.2 * flight * flight
    return (
        -3.1 * flight**1.3,
        0.13 + (height - 0.13) * abs(math.cos(3 * after)) * math.exp(-2.2 * after),
        11 - 11 * flight,
    )


def ball(canvas: Canvas, time: float) -> None:
    x, y, z = ball_at(time)
    if KICK < time < NET + 0.1:
        for older, newer in pairwise(range(10, -1, -1)):
            trail = [ball_at(time - 0.016 * older), ball_at(time - 0.016 * newer)]
            canvas.rod(trail, 0.2 - 0.016 * older, f"#ffffff{110 - 10 * older:02x}", rounded=False)
    canvas.disc((x, 0, z), 0.15, "#00000050", 0.25)
    canvas.disc((x, y, z), 0.135, "#ffffff")
    spin = 14 * min(max(time, KICK), NET + 1)
    canvas.disc((x, y, z), 0.04, "#20242e")
    for patch in range(5):
        angle = spin + patch * math.tau / 5
        canvas.disc((x + 0.1 * math.cos(angle), y + 0.1 * math.sin(angle), z), 0.028, "#20242e")


def picture(time: float, caption: str = "") -> Image.Image:
    canvas = Canvas(time)
    stadium(canvas, time)
    net(canvas, time)
    canvas.rod([(-POST, 0, 0), (-POST, BAR, 0), (POST, BAR, 0), (POST, 0, 0)], 0.13, "#ffffff")
    keeper = blend(blend(READY, DIVE, ease(time, KICK - 0.1, NET - 0.1)), FALLEN, ease(time, NET, NET + 0.45))
    sway = 0.25 * math.sin(5 * time) * (1 - ease(time, KICK - 0.5, KICK))
    player(canvas, keeper, (sway, 0, 0.3), "#ffd23c", "#1b1d26")
    ball(canvas, time)

    run, joy = min(max((time - 0.7) / (KICK - 0.7), 0.0), 1.0), ease(time, NET + 0.1, NET + 0.5)
    pose = blend(STANDING, blend(STRIDE, mirror(STRIDE), 0.5 + 0.5 * math.sin(13 * time)), ease(time, 0.6, 0.9))
    pose = blend(blend(pose, mirror(STRIKE), ease(time, KICK - 0.2, KICK)), CHEER, joy)
    hop = 0.22 * joy * abs(math.sin(6 * (time - NET)))
    player(canvas, pose, (1.7 - 1.1 * run + 0.5 * joy, hop, 13.4 - 2.2 * run), "#e23a45", "#f4f4f8", "9")
    if caption:
        place, font = (0.27 * WIDTH, 0.76 * HEIGHT), ImageFont.load_default(HEIGHT // 5)
        canvas.draw.text(place, caption, "#ffc864", font, "mm", stroke_width=HEIGHT // 70, stroke_fill="#10182e")
    return canvas.image.resize(SIZE, Image.Resampling.LANCZOS)


def soundtrack(seconds: float, clock: Callable[[float], float]) -> bytes:
    """The crowd, a whistle and the kick, as 16-bit samples."""
    chance, low, lower, kicked, samples = random.Random(2), 0.0, 0.0, math.inf, []
    for second in (index / SAMPLE_RATE for index in range(round(seconds * SAMPLE_RATE))):
        time = clock(second)
        low += 0.25 * (chance.uniform(-1, 1) - low)
        lower += 0.05 * (low - lower)
        level = (low - lower) * (0.08 + 0.08 * ease(time, 1, FREEZE) + 0.3 * ease(time, NET, NET + 0.3))
        if 0.15 < time < 0.55:
            level += 0.06 * math.sin(math.tau * 2700 * second + 3 * math.sin(math.tau * 38 * second))
        if second > 0.1 and clock(second - 1 / SAMPLE_RATE) < KICK <= time:
            kicked = second
        if second >= kicked:
            level += 0.5 * math.exp(-28 * (second - kicked)) * math.sin(math.tau * 110 * (second - kicked))
        samples.append(round(32767 * level * ease(second, 0, 0.2) * (1 - ease(second, seconds - 0.5, seconds))))
    return struct.pack(f"<{len(samples)}h", *samples)


def clip(name: str, seconds: float, clock: Callable[[float], float]) -> None:
    """`clock` gives the time of play at each second of the clip. Its last frame is saved as a still too."""
    times = [clock(frame / FPS) for frame in range(round(seconds * FPS))]
    frames = [picture(time, "GOAL!" if time > NET + 0.2 else "") for time in times]
    frames[-1].save(HERE / f"{name}.jpg", quality=80)
    with tempfile.TemporaryDirectory() as folder:
        sound = Path(folder, "sound")
        sound.write_bytes(soundtrack(seconds, clock))
        inputs = f"-f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FPS} -i - -f s16le -ar {SAMPLE_RATE} -ac 1 -i"
        output = "-c:v libx264 -preset slow -crf 29 -pix_fmt yuv420p -c:a aac -b:a 32k -fflags +bitexact"
        command = ["ffmpeg", "-v", "error", "-y", *inputs.split(), str(sound), *output.split(), f"{HERE / name}.mp4"]
        subprocess.run(command, input=b"".join(frame.tobytes() for frame in frames), check=True)


if __name__ == "__main__":
    # Time slows to a halt after the kick, and gathers speed again in the second clip.
    clip("kick", 3.6, lambda at: at if at < KICK else FREEZE - (FREEZE - KICK) * math.exp(-3.5 * (at - KICK)))
    clip("goal", 3.0, lambda at: FREEZE + 0.3 * at + 0.7 * max(at - 1.2, 0))
