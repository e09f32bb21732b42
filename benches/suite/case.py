"""What a benchmark is, and what it is given."""

import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIME, PEAK = "ms", "peak MB"

# By name. Each has TIME and PEAK.
Figures = dict[str, float]


class Failure(Exception):
    """The work was not done, so its time means nothing."""


class Unavailable(Exception):
    """The build or the machine lacks something. The message says what."""


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


def expect_count(found: int, wanted: int, what: str) -> None:
    expect(found == wanted, f"{found} {what} in place of {wanted}")


@cache
def help_text(player: Path, command: str) -> str:
    """Empty if there is no such command."""
    done = subprocess.run([player, "help", command], capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else ""


@dataclass(frozen=True)
class Trial:
    """One run of one case, at one size, by one build."""

    player: Path
    size: int
    # Starts from the same state for every build and round.
    random: random.Random
    # Empty, and removed afterwards.
    folder: Path
    # The build that makes the inputs which need a voice, so that every build gets the same.
    maker: Path
    voices: Path | None
    corpus: Path | None

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def needs(self, command: str, words: str = "") -> None:
        """The build must have this command, with these words in its help."""
        text = help_text(self.player, command)
        if not text:
            raise Unavailable(f"lacks `{command}`")
        if words not in text:
            raise Unavailable(f"lacks `{words}` in `{command}`")


@dataclass(frozen=True)
class Target:
    """A figure must be at most `limit` or, if `is_ratio`, that many times smaller than the other build's."""

    figure: str
    limit: float
    is_ratio: bool = False


@dataclass(frozen=True)
class Case:
    interface: str
    work: str
    run: Callable[[Trial], Figures]
    # The small input and the large one, counted in `unit`. Work that takes no input has one size and no unit.
    sizes: tuple[int, ...] = (1,)
    unit: str = ""
    targets: tuple[Target, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.interface}: {self.work}"
