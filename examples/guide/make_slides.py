"""Draws the guide's slides. It needs Pillow and the font DejaVu Serif. Run: python3 make_slides.py

Each exhibit is drawn in a square from -1 to 1, with y down.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

SIZE, OVERSAMPLING, SIDE = (960, 540), 3, 1400
WALL, INK, FAINT = "#1d2733", "#f3ead8", "#aeb6bf"


class Drawing:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (SIDE, SIDE), WALL)
        self.pen = ImageDraw.Draw(self.image)

    def fill(self, points: Iterable[Point], colour: str) -> None:
        self.pen.polygon([((x + 1) * SIDE / 2, (y + 1) * SIDE / 2) for x, y in points], colour)

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        pixels = [((x + 1) * SIDE / 2, (y + 1) * SIDE / 2) for x, y in points]
        self.pen.line(pixels, colour, round(width * SIDE / 2), "curve")


def polar(radius: float, degrees: float, centre: Point = (0, 0)) -> Point:
    return centre[0] + radius * math.cos(math.radians(degrees)), centre[1] + radius * math.sin(math.radians(degrees))


def arc(radius: float, centre: Point, begin: int = 0, end: int = 364) -> list[Point]:
    return [polar(radius, degrees, centre) for degrees in range(begin, end, 2)]


def amphora() -> Image.Image:
    clay, black, drawing = "#cf7440", "#241510", Drawing()
    outline = [(-0.92, 0.27), (-0.84, 0.25), (-0.8, 0.17), (-0.52, 0.16), (-0.44, 0.34), (-0.33, 0.48), (-0.15, 0.54)]
    outline += [(0.1, 0.51), (0.35, 0.41), (0.6, 0.25), (0.78, 0.12), (0.84, 0.16), (0.92, 0.28)]
    for _ in range(4):  # Cutting the corners again and again rounds them.
        cuts = [
            (a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])) for a, b in pairwise(outline) for t in (0.25, 0.75)
        ]
        outline = [outline[0], *cuts, outline[-1]]
    for side in (-1, 1):
        drawing.line(
            [(side * x, y) for x, y in [(0.15, -0.76), *arc(0.16, (0.27, -0.6), -90, 10), (0.41, -0.36)]], clay, 0.06
        )
    for top, bottom, colour in [
        (-1, 1, clay),
        (-0.79, -0.72, black),
        (-0.5, -0.42, black),
        (-0.26, 0.08, black),
        (0.5, 0.76, black),
    ]:
        band = [(half, y) for y, half in outline if top <= y <= bottom]
        drawing.fill(band + [(-x, y) for x, y in reversed(band)], colour)
    key = [(0, 4), (0, 0), (4, 0), (4, 2.7), (2.7, 2.7), (2.7, 1.3), (1.3, 1.3), (1.3, 4), (5.3, 4)]
    meander = [((x + 5.3 * turn) / 31.8 * 2.5 - 1.2, y) for turn in range(6) for x, y in key]
    drawing.line([(0.51 * math.sin(angle), -0.19 + y * 0.05) for angle, y in meander], clay, 0.018)
    for ray in range(-3, 4):
        drawing.fill([(ray * 0.115, 0.17), (ray * 0.082 - 0.041, 0.51), (ray * 0.082 + 0.041, 0.51)], black)
    return drawing.image


def astrolabe() -> Image.Image:
    brass, bright, dark, centre, drawing = "#c39a3f", "#f0d68a", "#4d3a14", (0, 0.14), Drawing()
    drawing.line(arc(0.09, (0, -0.85)), bright, 0.03)
    drawing.fill([(-0.3, -0.56), (-0.06, -0.8), (0.06, -0.8), (0.3, -0.56)], brass)
    drawing.fill(arc(0.8, centre), brass)
    drawing.fill(arc(0.66, centre), dark)
    for degrees in range(0, 360, 5):
        drawing.line(
            [polar(0.74 if degrees % 15 else 0.68, degrees, centre), polar(0.78, degrees, centre)], dark, 0.008
        )
    for step in range(1, 9):
        drawing.line(arc(0.055 * step, (0, 0.02 - 0.008 * step)), brass, 0.005)
    drawing.line(arc(0.63, centre), bright, 0.03)
    drawing.line(arc(0.42, (0.08, 0.3)), bright, 0.06)
    for degrees in range(160, 350, 26):
        star = polar(0.42, degrees + 14, centre)
        drawing.fill([polar(0.63, degrees - 4, centre), star, polar(0.63, degrees + 4, centre)], bright)
    drawing.fill([polar(0.05 if step % 2 else 0.78, 90 * step - 35, centre) for step in range(4)], INK)
    drawing.fill(arc(0.035, centre), dark)
    return drawing.image


def ammonite() -> Image.Image:
    drawing, centre = Drawing(), (-0.1, 0.14)

    def shell(degrees: float, across: float) -> Point:
        """`across` runs from the seam with the last whorl, at 0, to the rim."""
        swept = degrees + 7 * math.sin(across * math.pi)
        return polar(1.02 * 1.9 ** ((degrees - 360 * (1 - across)) / 360), swept + 20, centre)

    for degrees in range(-2160, 0, 8):
        for step in range(20):
            near, far = step / 20, (step + 1) / 20
            for begin, end, light in [(0, 5, 1.0), (5, 8, 0.68)]:
                level = light * (0.42 + 0.58 * math.sin(math.pi * (0.03 + 0.85 * near)) ** 0.7)
                corners = [(begin, near), (end, near), (end, far), (begin, far)]
                colour = f"rgb({round(226 * level)},{round(198 * level)},{round(150 * level)})"
                drawing.fill([shell(degrees + along, across) for along, across in corners], colour)
    return drawing.image


def save(name: str, pictures: list[tuple[Image.Image, int, int, int]], texts: list[tuple[str, int, int, int]]) -> None:
    """Pictures come with their left, top and side, and texts with their middle and size, in pixels of the slide."""
    slide = Image.new("RGB", (SIZE[0] * OVERSAMPLING, SIZE[1] * OVERSAMPLING), WALL)
    for picture, left, top, side in pictures:
        slide.paste(picture.resize((side * OVERSAMPLING,) * 2), (left * OVERSAMPLING, top * OVERSAMPLING))
    for text, x, y, size in texts:
        font = ImageFont.truetype("DejaVuSerif.ttf", size * OVERSAMPLING)
        ImageDraw.Draw(slide).text((x * OVERSAMPLING, y * OVERSAMPLING), text, INK if size > 36 else FAINT, font, "mm")
    slide.resize(SIZE, Image.Resampling.LANCZOS).save(Path(__file__).with_name(f"{name}.jpg"), quality=85)


EXHIBITS = [
    ("Amphora", amphora(), "Clay, from Athens", "about 500 BC"),
    ("Astrolabe", astrolabe(), "Brass, from Toledo", "about 1070"),
    ("Ammonite", ammonite(), "A fossil from Dorset", "190 million years old"),
]
for title, picture, origin, age in EXHIBITS:
    save(title.lower(), [(picture, 30, 35, 470)], [(title, 725, 200, 68), (origin, 725, 300, 34), (age, 725, 350, 34)])
save(
    "welcome",
    [(exhibit[1], 25 + 310 * place, 70, 290) for place, exhibit in enumerate(EXHIBITS)],
    [(exhibit[0], 170 + 310 * place, 430, 44) for place, exhibit in enumerate(EXHIBITS)],
)
