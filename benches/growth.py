"""Times `pml-player check` on each kind of input, at one size and at ten times that.

Usage: python3 benches/growth.py PLAYER [WORDS OF A ROW...]
"""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

RUNS = 2
# One run checks this many copies, so that the time to start and to load Ada counts for little.
REPEATS = 4


def numbered(count: int, pattern: str) -> str:
    """`pattern` for 1 to `count`, with `#` for the number and `@` for the one before it."""
    return "".join(pattern.replace("#", str(n)).replace("@", str(n - 1)) for n in range(1, count + 1))


def actions(body: str, attributes: str = "") -> str:
    first = '<pause id="a0" dur="5000"/>'
    return f'<actions {attributes}><character refId="Ada">{first}{body}</character></actions>'


def chain(count: int, relation: str) -> str:
    nod = f'<animate id="a#" alignTo="a@" alignType="{relation}"><gesture refId="nod"/></animate>'
    return numbered(count - 1, nod)


def take(frames: int) -> str:
    head = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\n}\nMOTION\n"
    return f"{head}Frames: {frames}\nFrame Time: 0.01\n" + "1.5 20 3\n" * frames


def nodes(count: int) -> str:
    children = numbered(count - 1, "#,")[:-1]
    return f'{{"asset": {{"version": "2.0"}}, "nodes": [{{"children": [{children}]}}{",{}" * (count - 1)}]}}'


FIT = '<pause id="a#" dur="1500" alignTo="a@" alignType="metBy"/><pause alignTo="a#" alignType="equals"/>'
TARGET = '<target id="t#" position="0 0 0"/>'
NEST = '<pause id="a#" alignTo="a@" alignType="during"/>'
CLASH = '<pause id="a#" dur="9" alignTo="a0" alignType="equals"/>'
NOD = '<head id="h#" lexeme="NOD" start="h@:end"/>\n'
EVENT = '<Item time="#"><AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput></Item>'
SAY = '<Say act="a#"><Line>Yes.</Line></Say>'
GESTURE = "[gesture.g#]\ndur = 900\nhead = [{ t = 400, bend = 4 }]\n"
ELEMENT = "A# LASTS 900 MSECS\nSCRIPT #\nA#\n"

# The larger size of each, and the file for a size.
ROWS: dict[str, tuple[int, Callable[[int], str]]] = {
    "bytes of comment": (4_000_000, lambda n: actions(f"<!--{'x' * n}-->")),
    "documents in a file": (20_000, lambda n: '<message><fact refId="f" value="1"/></message>' * n),
    "gestures in a chain": (5000, lambda n: actions(chain(n, "after"))),
    "actions fitted into others": (5000, lambda n: actions(numbered(n // 2 - 1, FIT))),
    "actions each during the last": (1000, lambda n: actions(numbered(n - 1, NEST))),
    "faulty actions": (5000, lambda n: actions('<animate><gesture refId="nood"/></animate>' * (n - 1))),
    "dropped relations": (5000, lambda n: actions(numbered(n - 1, CLASH), 'onError="drop"')),
    "characters of speech": (20_000, lambda n: actions(f"<speak>{numbered(n, 'It is %%, #. ')[:n]}</speak>")),
    "definitions, made again and again": (10_000, lambda n: f"<definitions>{numbered(n, TARGET)}</definitions>"),
    "BML behaviours": (4900, lambda n: f'<bml id="b"><head id="h0" lexeme="NOD"/>{numbered(n, NOD)}</bml>'),
    "AffectML items": (20_000, lambda n: f"<AffectScript>{numbered(n, EVENT)}</AffectScript>"),
    "language templates": (20_000, lambda n: f"<Language>{numbered(n, SAY)}</Language>"),
    "gesticon entries": (2000, lambda n: numbered(n, GESTURE)),
    "scripts": (20_000, lambda n: numbered(n, ELEMENT) + f"POOL NCA OF SCRIPTS [1-{n}]\n"),
    "BVH frames": (200_000, take),
    "glTF nodes": (30_000, nodes),
}


def cpu_ms(player: str, text: str, repeats: int) -> float:
    """The least of a few runs."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(copy)) for copy in range(repeats)]
        for copy, file in enumerate(files):
            # Speech that has been heard before would come from the cache.
            file.write_text(text.replace("%%", f"{copy:02}"))
        for _ in range(RUNS):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([player, "check", "--voice", "builtin", *files], capture_output=True, check=False)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            times.append(1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return min(times)


def main() -> None:
    player, *words = sys.argv[1:]
    print("| input | size | a tenth, ms | all, ms |\n|---|---|---|---|")
    for name, (size, make) in ROWS.items():
        if all(word in name for word in words):
            start_ms = cpu_ms(player, make(3), 1)
            tenth = (cpu_ms(player, make(size // 10), 10 * REPEATS) - start_ms) / (10 * REPEATS)
            whole = (cpu_ms(player, make(size), REPEATS) - start_ms) / REPEATS
            print(f"| {name} | {size:,} | {tenth:.1f} | {whole:.0f} |", flush=True)


if __name__ == "__main__":
    main()
