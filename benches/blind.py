#!/usr/bin/env python3
"""A blind test of the player's motion against motion capture.

    blind.py make PLAYER CLIPS TEXTS FOLDER [--seed N]    writes FOLDER/strips/01.png and so on, and FOLDER/key.json
    blind.py score FOLDER VERDICTS                        compares a judge's verdicts with the key

CLIPS is a folder of Microsoft Rocketbox's animations as GLB files, and TEXTS has a speech of 40 words or more on each
line. VERDICTS has a line for each strip: its number, `capture` or `player`, and a rating from 1 to 5.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from xml.sax.saxutils import escape

FRAMES = 7
FPS = 30
SHOWN = ["--size", "270x440", "--quality", "medium", "--subtitles", "off", "--background", "#8a97a3"]
PROPS = '<target id="board" position="{side}1.6 1.5 -0.3"/>'
CHAIR = '<object id="chair" src="builtin:chair" position="0 0 -0.45"/>'
LISTEN = '<message><fact refId="user" value="speaking"/></message>'


@dataclass(frozen=True)
class Activity:
    name: str
    # A pattern for the captured takes, and what the player does instead. `{speech}` is filled in.
    takes: str
    actions: str
    # The longest stretch that a strip covers, in seconds.
    seconds: float
    # What the captured takes get too, since they have no face.
    face: str = ""
    after: str = ""


def gesture(name: str, element: str = "gesture", timing: str = "") -> str:
    return f'<animate begin="1000" {timing}><{element} refId="{name}"/></animate>'


def face(name: str) -> str:
    return f'<animate dur="30s"><face refId="{name}" intensity="0.8"/></animate>'


SPEAK = '<speak gestures="{gestures}"><text>{speech}</text></speak>'
PRESENT = '<animate begin="{first}"><gesture refId="reach" target="board"/></animate>'
POINT = '<animate begin="{second}"><gesture refId="point" target="board"/></animate>'
ACTIVITIES = [
    Activity("talking", "*_talk*", SPEAK, 9, SPEAK),
    # No two captured takes follow one script, so the player's do not either.
    *[Activity("talking", "*_presentation_*", SPEAK + showing, 9, SPEAK) for showing in (PRESENT, POINT)],
    Activity("waiting", "*_idle_neutral_*", "", 12),
    Activity("waiting", "*_idle_[nl]*[ld]_0[1-3]", "", 10),
    Activity("listening", "*_gestic_listen_neutral_*", "", 12, after=LISTEN),
    Activity("listening", "*_gestic_listen_accept_0[345]", "", 8, after=LISTEN),
    Activity("shrugging", "*_gestic_shrug_02", gesture("shrug"), 3),
    Activity("thinking", "*_gestic_thoughtful_*", gesture("thinkChin", timing='dur="7000"'), 9, face("concentration")),
    Activity("laughing", "*_gestic_laugh_lo*", gesture("laugh"), 5, face("Joy")),
    Activity("waving", "*_wave_*", gesture("waveBig"), 4, face("Joy")),
    Activity("walking", "*_walk_[ns][et][ur]*", '<walk target="0 0 9"/>', 1),
    Activity("sitting down", "*_sit_down_chair_01", '<sit begin="1000" target="chair"/>', 5),
]


@dataclass(frozen=True)
class Scene:
    who: str
    definitions: str
    actions: str
    options: tuple[str, ...]
    props: str
    after: str = ""

    def play(self, player: str, folder: Path, camera: str, *options: str) -> None:
        document = folder / "scene.xml"
        pml = f'<definitions><character id="C" src="builtin:{self.who}">{self.definitions}</character>{self.props}{camera}</definitions>'
        pml += f'<actions start="true"><character refId="C">{self.actions}</character></actions>' if self.actions else ""
        document.write_text(pml + self.after)
        command = [player, "play", str(document), "--headless", "--voice", "builtin", "--fps", str(FPS)]
        subprocess.run([*command, *self.options, *options], check=True, stdout=subprocess.DEVNULL)

    def bones(self, player: str, folder: Path, *options: str) -> list[dict[str, list[float]]]:
        self.play(player, folder, "", "--trace", str(folder / "trace.jsonl"), *options)
        return [json.loads(line)["characters"]["C"]["bones"] for line in (folder / "trace.jsonl").read_text().splitlines()]


@dataclass(frozen=True)
class View:
    degrees: float = 0
    is_mirrored: bool = False


def render(player: str, scene: Scene, activity: Activity, first: float, last: float, view: View, out: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        duration = ["--duration", str(round(1000 * last) + 50)]
        # Each actor's takes stand a few centimetres off the origin, which would mark them. So the camera goes by the feet.
        bones = scene.bones(player, folder, *duration)[round(FPS * ((first + last) / 2 if activity.name == "walking" else first))]
        left, _, ahead = (0, 0, 0) if activity.name == "sitting down" else (statistics.fmean(pair) for pair in zip(bones["leftFoot"][:3], bones["rightFoot"][:3]))
        azimuth = math.radians(view.degrees + (32 if activity.name in ("walking", "sitting down") else 0))
        camera = f'<camera id="view" position="{left + 4.8 * math.sin(azimuth):.3f} 1.2 {ahead + 4.8 * math.cos(azimuth):.3f}" lookAt="{left:.3f} 1.02 {ahead:.3f}" fov="28"/>'
        times = [round(1000 * (first + (last - first) * frame / (FRAMES - 1))) for frame in range(FRAMES)]
        scene.play(player, folder, camera, *SHOWN, *duration, *(f"--shot={ms}={folder}/{index}.png" for index, ms in enumerate(times)))
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", f"{folder}/%d.png", "-vf", f"{'hflip,' * view.is_mirrored}tile={FRAMES}x1", str(out)], check=True)


def make(player: str, clips: Path, texts: list[str], folder: Path, seed: int, varies_view: bool) -> None:
    rng, key, used = random.Random(seed), {}, set[Path]()
    numbers = rng.sample(range(1, 2 * len(ACTIVITIES) + 1), 2 * len(ACTIVITIES))
    (folder / "strips").mkdir(parents=True, exist_ok=True)
    for activity in ACTIVITIES:
        takes = sorted(path for path in clips.glob(activity.takes + ".glb") if path not in used and ("_sit_" in path.name) == ("_sit_" in activity.takes))
        take = rng.choice(takes)
        used.add(take)
        who = "ben" if take.name.startswith("m") else rng.choice(["ada", "mei"])
        props = PROPS.format(side="-" if "right" in take.name else "") + (CHAIR if activity.name == "sitting down" else "")
        words = {"speech": escape(texts.pop(rng.randrange(len(texts)))) if "{speech}" in activity.actions else "", "first": rng.randint(1000, 3500), "second": rng.randint(6000, 8000)}
        repeat = 4 if activity.name == "walking" else 1
        clip = Scene(who, f'<multiPoses id="take" src="{take.resolve().as_uri()}"/>', f'<animate repeat="{repeat}"><gesture refId="take"/></animate>', ("--still",), props)
        own = Scene(who, "", activity.actions.format(gestures="auto", **words), ("--seed", str(rng.randrange(10**6))), props, activity.after)
        with tempfile.TemporaryDirectory() as scratch:
            clip_seconds, own_seconds = (len(scene.bones(player, Path(scratch))) / FPS for scene in (clip, own))

        # A single act is shown from its start to its end, and the rest for a stretch chosen at random.
        if activity.name == "walking":
            spans = [(2.0, 3.0)] * 2
        elif 'begin="1000"' in activity.actions:
            ends = [(0.0, clip_seconds), (1.0, own_seconds)]
            spans = [(start + 0.1 * min(end - start, activity.seconds), start + 0.88 * min(end - start, activity.seconds)) for start, end in ends]
        else:
            length = min(activity.seconds, clip_seconds - 1)
            starts = [rng.uniform(0.5, clip_seconds - length - 0.4), rng.uniform(1, 2 if activity.actions else 30)]
            spans = [(start, start + length) for start in starts]
        clip = replace(clip, actions=clip.actions + activity.face.format(gestures="none", **words))
        view = View(rng.uniform(-28, 28), rng.random() < 0.5) if varies_view else View()
        for source, scene, (first, last) in zip(["capture", "player"], [clip, own], spans):
            number = f"{numbers.pop():02}"
            render(player, scene, activity, first, last, view, folder / "strips" / f"{number}.png")
            key[number] = {"source": source, "activity": activity.name, "take": take.stem}
    (folder / "key.json").write_text(json.dumps(dict(sorted(key.items())), indent=1))


def score(folder: Path, verdicts: Path) -> None:
    key = json.loads((folder / "key.json").read_text())
    rows = [(key[f"{int(number):02}"], guess, float(rating)) for number, guess, rating, *_ in map(str.split, verdicts.read_text().splitlines())]
    for truth, guess, rating in sorted(rows, key=lambda row: (row[0]["activity"], row[0]["source"])):
        print(f"{truth['activity']:13}{truth['source']:8} taken for {guess:8}{rating}")
    print(f"right: {sum(truth['source'] == guess for truth, guess, _ in rows)} of {len(rows)}")
    for source in ("capture", "player"):
        print(f"{source}: {statistics.fmean(rating for truth, _, rating in rows if truth['source'] == source):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    making, scoring = commands.add_parser("make"), commands.add_parser("score")
    making.add_argument("player")
    for name in ("clips", "texts", "folder"):
        making.add_argument(name, type=Path)
    making.add_argument("--seed", type=int, default=0)
    making.add_argument("--vary-view", action="store_true", help="turn and mirror the camera from pair to pair, since all of an actor's takes begin in one stance")
    for name in ("folder", "verdicts"):
        scoring.add_argument(name, type=Path)
    options = parser.parse_args()
    if options.command == "make":
        make(options.player, options.clips, options.texts.read_text().splitlines(), options.folder, options.seed, options.vary_view)
    else:
        score(options.folder, options.verdicts)


if __name__ == "__main__":
    main()
