"""Other people's avatars, from the corpus. Each file is a case, since no two differ in size alone."""

import json
from functools import partial
from pathlib import Path

from .case import Case, Figures, Trial, Unavailable, expect
from .measure import timed
from .outputs import expect_picture

MODELS = [
    "models/CesiumMan.glb",
    "models/rpm-brunette-t.glb",
    "models/vroid-talkinghead.glb",
    "imports/draco-teacher.glb",
    "imports/ktx2-head.glb",
    "models/vrm1-isBinary-Overrides.vrm",
    "models/cryptovoxels.vrm",
    "imports/rpm-avatar.fbx",
    "imports/rocketbox-woman.fbx",
]


def find(name: str, trial: Trial) -> Path:
    trial.needs("inspect", Path(name).suffix[1:].upper())
    if not trial.corpus or not (trial.corpus / name).is_file():
        raise Unavailable("needs that file in PML_CORPUS")
    return trial.corpus / name


def inspect(name: str, trial: Trial) -> Figures:
    done = timed(trial, "inspect", find(name, trial), "--json")
    expect(json.loads(done.text)["triangles"] > 0, "it found no triangles")
    return done.figures


def show(name: str, trial: Trial) -> Figures:
    done = timed(trial, "say", "Hello.", "--model", find(name, trial), "--headless", "--shot", "300=shot.png")
    expect_picture(trial.folder / "shot.png")
    return done.figures


CASES = [
    *(Case("inspect", f"the model {Path(name).name}", partial(inspect, name)) for name in MODELS),
    *(Case("say", f"a shot of the model {Path(name).name}", partial(show, name)) for name in MODELS),
]
