"""Times every feature through each interface, on a small and a large input, and prints a Markdown table.

Each run is a new process, and is checked to have done its work. The peak memory is that of the player and its children.
The embedded voice speaks, but for one case that takes a natural one from PML_VOICES. The cases with other people's
avatars need PML_CORPUS. The status is 1 if a case fails with this build; a missed target does not change it.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

from . import (
    commands,
    mcp,
    models,
    page,
    pictures,
    playing,
    python,
    report,
    serving,
    targets,
)
from .case import Case, Failure, Trial, Unavailable
from .report import Result, Row

CASES = [case for it in (commands, playing, pictures, models, serving, page, python, mcp, targets) for case in it.CASES]


def program(name: str) -> Path:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return Path(found).resolve()


def folder_in(variable: str) -> Path | None:
    return Path(os.environ[variable]).resolve() if os.environ.get(variable) else None


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benches/run", description=__doc__, allow_abbrev=False)
    parser.add_argument("--player", type=program, help="a ready build, in place of a release build of this checkout")
    parser.add_argument("--against", type=program, metavar="OTHER", help="a build to run in turn with it")
    parser.add_argument("--only", nargs="+", metavar="WORDS", default=[""], help="the cases with any of these in their name")
    parser.add_argument("--rounds", type=int, default=1, metavar="N", help="give the median of so many runs (default 1)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the inputs (default 0)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures of every round")
    parser.add_argument("--list", action="store_true", help="print the names of the cases, and run none")
    options = parser.parse_args()
    options.cases = [case for case in CASES if any(words.lower() in case.name.lower() for words in options.only)]
    if not options.cases:
        parser.error("no case has those words: see --list")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.list and (missing := [name for name in ("time", "ffmpeg", "ffprobe") if not shutil.which(name)]):
        parser.error(f"these programs are not on the PATH: {', '.join(missing)}")
    options.voices, options.corpus = folder_in("PML_VOICES"), folder_in("PML_CORPUS")
    return options


def raise_interrupt(error: BaseException | None) -> None:
    """Ctrl-C also ends the programs that a case has started, so its tidying up may fail and hide the interrupt."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            raise error
        error = error.__context__


def attempt(case: Case, size: int, player: Path, result: Result, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        random = Random(f"{options.seed} {case.work} {size}")
        try:
            result.rounds.append(case.run(Trial(player, size, random, Path(folder), options.player, options.voices, options.corpus)))
        except Unavailable as lack:
            result.lack = str(lack)
        except Failure as failure:
            result.failure = str(failure)
            raise_interrupt(failure)
        # Output that cannot be read raises anything, and ChromeDriver's refusals are exits. Neither must end the run.
        except (Exception, SystemExit) as error:  # noqa: BLE001
            result.failure = repr(error)[:300]
            raise_interrupt(error)


def measure(case: Case, size: int, smaller: Row | None, options: argparse.Namespace) -> Row:
    row = Row(case, size, Result(), Result() if options.against else None, smaller)
    builds = [(options.player, row.own)] + ([(options.against, row.other)] if row.other else [])
    for _ in range(options.rounds):
        for player, result in builds:
            if not result.excuse:
                attempt(case, size, player, result, options)
        # Neither build always has the first turn.
        builds.reverse()
    return row


def main() -> int:
    options = parse()
    if options.list:
        print("\n".join(case.name for case in options.cases))
        return 0
    os.environ["PML_VOICES"] = ""
    os.environ.pop("PML_TOKEN", None)
    print(report.table_heading(options.against is not None))
    rows: list[Row] = []
    for case in options.cases:
        row = None
        for size in case.sizes:
            row = measure(case, size, row, options)
            rows.append(row)
            print(report.table_line(row), flush=True)
    for line in report.summary(rows):
        print(line)
    if options.json:
        run = {"player": options.player, "other": options.against, "seed": options.seed, "cores": os.cpu_count()}
        options.json.write_text(json.dumps(run | {"rows": list(map(report.as_json, rows))}, indent=1, default=str) + "\n")
    return int(any(row.own.failure for row in rows))


if __name__ == "__main__":
    sys.exit(main())
