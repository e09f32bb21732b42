"""Results, as Markdown and as JSON."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from .case import PEAK, TIME, Case, Figures, Target
from .targets import BASELINE

# A cost is flagged when it grows this many times more than its input.
STEEP = 1.5


@dataclass
class Result:
    """Of one case at one size, by one build."""

    rounds: list[Figures] = field(default_factory=list)
    # Why there are no figures. One round that fails voids the others.
    failure: str = ""
    lack: str = ""

    @property
    def excuse(self) -> str:
        return f"failed: {self.failure}" if self.failure else self.lack

    @property
    def figures(self) -> Figures:
        """The medians."""
        return {} if self.excuse else {name: statistics.median(it[name] for it in self.rounds) for name in self.rounds[0]}


@dataclass
class Row:
    case: Case
    size: int
    own: Result
    other: Result | None
    # The same case on its small input.
    smaller: "Row | None"

    def ratio(self, figure: str) -> float | None:
        """The other build's over this one's."""
        if self.other and self.other.figures and self.own.figures:
            return self.other.figures[figure] / self.own.figures[figure]
        return None

    def growth(self, figure: str) -> float | None:
        if self.smaller and self.smaller.own.figures and self.own.figures:
            return self.own.figures[figure] / self.smaller.own.figures[figure]
        return None

    @property
    def is_steep(self) -> bool:
        growth = max(self.growth(TIME) or 0, self.growth(PEAK) or 0)
        return self.smaller is not None and growth > STEEP * self.size / self.smaller.size

    def reached(self, target: Target) -> float | None:
        return self.ratio(target.figure) if target.is_ratio else self.own.figures.get(target.figure)

    def meets(self, target: Target) -> bool | None:
        reached = self.reached(target)
        if reached is None:
            return None
        return reached >= target.limit if target.is_ratio else reached <= target.limit


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def heading(*cells: str) -> str:
    return line(*cells) + "\n" + "|---" * len(cells) + "|"


def table_heading(has_other: bool) -> str:
    other = [f"other, {TIME}", f"other, {PEAK}", "times as fast"] * has_other
    return heading("interface", "work", "input", TIME, PEAK, "time over the small input's", *other, "also")


def table_line(row: Row) -> str:
    def cells(result: Result) -> list[str]:
        return [result.excuse, ""] if result.excuse else [number(result.figures[name]) for name in (TIME, PEAK)]

    theirs = row.other.figures if row.other else {}
    also = (
        f"{name}: {number(value)}" + (f" (other {number(theirs[name])})" if name in theirs else "")
        for name, value in row.own.figures.items()
        if name not in (TIME, PEAK)
    )
    size = f"{row.case.unit}: {row.size:,}" if row.case.unit else ""
    growth = number(row.growth(TIME)) + " **steep**" * row.is_steep
    other = [*cells(row.other), number(row.ratio(TIME))] if row.other else []
    return line(row.case.interface, row.case.work, size, *cells(row.own), growth, *other, "; ".join(also))


def summary(rows: list[Row]) -> Iterator[str]:
    if aimed := [(row, target) for row in rows for target in row.case.targets]:
        yield f"\nThe targets' ratios count only if the other build is of {BASELINE}.\n"
        yield heading("work", "figure", "this build", "other", "target", "reached", "met")
        for row, target in aimed:
            both = [number(result.figures.get(target.figure)) if result else "" for result in (row.own, row.other)]
            wanted = f"{target.limit:g} times as fast" if target.is_ratio else f"at most {target.limit:g}"
            verdict = {True: "yes", False: "**no**", None: "not measured" if row.other or row.own.excuse else "needs --against"}
            yield line(row.case.work, target.figure, *both, wanted, number(row.reached(target)), verdict[row.meets(target)])
    if steep := [row.case.name for row in rows if row.is_steep]:
        yield f"\nTime or memory grows over {STEEP} times more than the input in: {'; '.join(steep)}."
    if failed := dict.fromkeys(row.case.name for row in rows if row.own.failure):
        yield f"\nFailed: {'; '.join(failed)}."


def as_json(row: Row) -> dict[str, object]:
    def result(it: Result) -> dict[str, object]:
        if it.excuse:
            return {"failed": it.failure} if it.failure else {"unavailable": it.lack}
        return {"median": it.figures, "rounds": it.rounds}

    return {
        "interface": row.case.interface,
        "work": row.case.work,
        "size": row.size,
        "unit": row.case.unit,
        "player": result(row.own),
        "other": result(row.other) if row.other else None,
        "times_as_fast": row.ratio(TIME),
        "growth": row.growth(TIME),
        "is_steep": row.is_steep,
        "targets": [{**vars(it), "reached": row.reached(it), "is_met": row.meets(it)} for it in row.case.targets],
    }
