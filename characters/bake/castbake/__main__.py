"""The command line: `python -m castbake [NAME ...]`."""

import argparse
import sys
import tempfile
from pathlib import Path

from .cast import CAST
from .character import build_character
from .checks import check
from .expressions import MORPH_NAMES
from .glb import write_glb
from .recipe import Recipe
from .sources import BakeError, Sources


def bake(sources: Sources, recipe: Recipe, folder: Path) -> None:
    character = build_character(sources, recipe)
    check(recipe.name, character)
    files = {
        f"{recipe.name.lower()}.glb": write_glb(
            recipe.name, character.rig, character.parts, MORPH_NAMES, character.extensions
        )
    }
    files |= {f"{name}.png": image for name, image in character.complexions.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    megabytes = sum(map(len, files.values())) / 1e6
    print(f"{recipe.name}: {character.triangle_count} triangles, {megabytes:.2f} MB in {folder}")


def main() -> None:
    recipes = {recipe.name.lower(): recipe for recipe in CAST}
    parser = argparse.ArgumentParser(prog="castbake", description="Bakes the bundled characters.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(recipes)} (default: all)")
    parser.add_argument(
        "--sources",
        type=Path,
        default=Path(tempfile.gettempdir()) / "castbake",
        help="where the source packages are kept (default: %(default)s)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "cast",
        help="gets a folder for each character (default: the data crates)",
    )
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in recipes:
            parser.error(f"there is no character named {name}; choose from {', '.join(recipes)}")
    try:
        sources = Sources.fetch(arguments.sources)
        for name in arguments.names or recipes:
            bake(sources, recipes[name], arguments.out / name)
    except (BakeError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
