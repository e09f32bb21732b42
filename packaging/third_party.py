"""Prints the licence of each crate in the player's binary for this system, as the crate itself ships it."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
RULE = "=" * 100
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|^notice", re.IGNORECASE)
NOT_BUILT = {"assets", "benches", "examples", "tests"}
SOURCE_SUFFIXES = {".py", ".rs"}
# Terms of embedded fonts, in files whose names do not say so.
FONT_TERMS = "fonts/*.txt"
# C and C++ libraries that state their terms only in a comment of this source file.
IN_SOURCE = {"meshopt": "vendor/src/meshoptimizer.h"}
# What stands in where a crate that offers this licence ships no file.
STANDARD_TEXTS = {"Apache-2.0": "LICENSE-APACHE", "MIT": "LICENSE-MIT"}

INTRODUCTION = """\
The libraries in pml-player, and their licences

NOTICE.md credits the data in the program. This file lists the libraries, and then gives each licence text once, after the
names of all that it applies to. The source of each is published on crates.io under that name and version. The program also
holds Rust's standard library, which is copyright The Rust Project Contributors, under MIT OR Apache-2.0.
"""


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    licence: str
    authors: str
    folder: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=TOP, encoding="utf-8")


def linked_crates() -> list[Crate]:
    tree = cargo("tree", "--package", "pml-player", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))
    return [
        Crate(
            package["name"],
            package["version"],
            package["license"] or "see its licence file",
            ", ".join(re.sub(r"\s*<.*>", "", it) for it in package["authors"]) or f"the {package['name']} authors",
            Path(package["manifest_path"]).parent,
        )
        for package in metadata["packages"]
        if package["source"] and (package["name"], f"v{package['version']}") in linked
    ]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")


def is_licence(path: Path) -> bool:
    """`path` is relative to its crate."""
    is_named = any(LICENCE_NAME.search(part) for part in path.parts) or path.match(FONT_TERMS)
    return is_named and path.suffix not in SOURCE_SUFFIXES and path.parts[0] not in NOT_BUILT


def standard_text(crate: Crate) -> str:
    choices = re.split(r" OR |/", crate.licence.split(" AND ")[0].strip("()"))
    for licence, file in STANDARD_TEXTS.items():
        if licence in choices:
            return re.sub(r"(?m)^Copyright \(c\) .*", f"Copyright (c) {crate.authors}", read(TOP / file))
    sys.exit(f"error: {crate} ships no licence file, and there is no standard text for {crate.licence}")


def texts(crate: Crate) -> list[str]:
    paths = (path.relative_to(crate.folder) for path in sorted(crate.folder.rglob("*")) if path.is_file())
    files = [path for path in paths if is_licence(path)]
    found = [read(crate.folder / file) for file in files]
    if not any(LICENCE_NAME.search(file.parts[0]) for file in files):
        found.append(standard_text(crate))
    if source := IN_SOURCE.get(crate.name):
        comments = re.findall(r"(?s)/\*.*?\*/", read(crate.folder / source))
        if not (terms := [it for it in comments if "Permission is hereby granted" in it]):
            sys.exit(f"error: {source} of {crate} no longer states its licence")
        found += terms
    return found


def main() -> None:
    crates = linked_crates()
    # Copies that differ only in their spacing count as one.
    users: defaultdict[str, list[str]] = defaultdict(list)
    wording: dict[str, str] = {}
    owned = [(str(crate), text) for crate in crates for text in texts(crate)]
    for name, text in [*owned, ("the font Inter", read(TOP / "player/ui/fonts/OFL.txt"))]:
        key = " ".join(text.split())
        wording.setdefault(key, text)
        users[key].append(name)

    lines = [INTRODUCTION, *(f"{crate}, by {crate.authors}: {crate.licence}" for crate in crates)]
    for key, names in users.items():
        lines += ["", RULE, *dict.fromkeys(names), RULE, "", wording[key]]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
