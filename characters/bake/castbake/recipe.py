"""What describes a character. Colours are sRGB; face lengths are millimetres on the reference head."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Skin:
    photo: str  # the MakeHuman skin that lends its shading, under `skins/`
    tone: str
    lips: str
    pallor: str
    lines: float = 0  # how much the lines of expression show at rest
    creasing: float = 0.55  # and how much an expression adds to them
    aged: float = 0  # 1 at seventy
    make_up: float = 0
    freckles: float = 0
    beard: float = 0


@dataclass(frozen=True)
class Brows:
    colour: str
    height: float  # of the inner end above the eyes
    arch: float
    thickness: float


@dataclass(frozen=True)
class Eyes:
    inner: str  # the iris next to the pupil
    outer: str
    lashes: float  # length
    iris: float = 6.5  # radius
    white: str = "#e2dcd6"


@dataclass(frozen=True)
class Hair:
    style: Literal["loose", "gathered", "bunches", "short", "cropped"]
    dark: str
    light: str
    parting: float = 0  # towards the character's left
    bald: bool = False  # on top
    ties: str | None = None  # the colour of the bands round bunches


@dataclass(frozen=True)
class Garment:
    asset: str
    piece: Literal["top", "trousers", "shoes"]
    colour: str
    budget: int  # triangles
    pattern: float = 0  # how much of the asset's own light and dark shows
    roughness: float = 0.85
    weave: Literal["woven", "knit", "leather"] = "woven"
    snug: float = 0  # how much of the slack round the body is taken in
    draped: bool = False  # hangs from the chest
    shortened: bool = False  # a long top is taken up, clear of the thighs
    roomy: float = 0  # millimetres added round each trouser leg
    creases: float = 0  # the strength of the folds that are added
    buttons: str | None = None  # their colour
    stripes: str | None = None


@dataclass(frozen=True)
class Recipe:
    name: str
    sex: Literal["female", "male"]
    ancestry: dict[str, float]
    height: float  # metres, barefoot
    shape: dict[str, float]  # MakeHuman targets; `*` stands for both sides
    skin: Skin
    brows: Brows
    eyes: Eyes
    hair: Hair
    outfit: tuple[Garment, ...]
    studs: str | None = None  # the colour of ear studs
    ages: dict[str, float] = field(default_factory=lambda: {"young": 1.0})  # shares of child, young and old
    weight: float = 0  # from -1, thin, to 1, stout
