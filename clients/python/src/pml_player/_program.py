"""Finds the player's program."""

import importlib.metadata
import os
import shutil
from pathlib import Path

from ._errors import PlayerError

_NAME = "pml-player"


def find_program(named: str | os.PathLike[str] | None = None) -> str:
    """The first of `named`, `PML_PLAYER`, the program that came with this package, and the one on the `PATH`."""
    name = os.fspath(named or os.environ.get("PML_PLAYER") or _installed_with_package() or _NAME)
    if not (program := shutil.which(name)):
        raise PlayerError(f"cannot find the program {name}. Install pml-player, or name it in PML_PLAYER")
    return program


def _installed_with_package() -> Path | None:
    """The installer's record says where the program went, which need not be on the `PATH`."""
    site = Path(__file__).parent.parent
    for distribution in importlib.metadata.distributions(name=_NAME, path=[str(site)]):
        # `Distribution.files` would leave out a file that is not at its recorded place.
        for line in (distribution.read_text("RECORD") or "").splitlines():
            recorded = Path(line.rsplit(",", 2)[0])
            if recorded.name in (_NAME, f"{_NAME}.exe"):
                # `pip install --target` moves scripts to `bin` after it has written the record.
                places = (site / "bin" / recorded.name, site / recorded)
                return next((place.resolve() for place in places if place.is_file()), None)
    return None
