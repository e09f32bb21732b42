"""Times the player, three.js, Bevy and TalkingHead on one avatar, and saves what each drew."""

import argparse
import json
import statistics
import subprocess
import threading
from pathlib import Path

import browser
from take import BACKGROUND, Json, Rig, take

SIZE = [1280, 720]
FRAMINGS = {1: "head-and-shoulders", 3: "whole-body", 25: "whole-body"}
# The player's kinds, each with the samples a pixel that the peers take beside it.
ANTIALIASING = {"off": 1, "analytic": 4, "4x": 4}
CONTESTANTS = ["player", "three.js", "Bevy"]
WINDOW_WARM_UP_S = 5
WINDOW_DURATION_S = 15
# The player's window is open for 13 s or more.
WINDOW_SHOT_S = 12


def printed(*command: object) -> Json:
    output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout
    result: Json = json.loads(output)
    return result


class Contest:
    def __init__(self, options: argparse.Namespace) -> None:
        self.player, self.model, self.frames = options.player, options.model, options.frames
        self.bevy = options.work / "bevy/release/peer-bevy"
        self.names = CONTESTANTS[:2] if options.without_bevy else CONTESTANTS
        self.out = options.work / "results"
        self.out.mkdir(exist_ok=True)
        self.take, self.trace = options.work / "take.json", options.work / "trace.jsonl"
        self.served = browser.files(options.work / "node_modules", self.model, self.take)
        self.rig = Rig(self.model, printed(self.player, "inspect", self.model, "--json")["bones"])

    def bench(self, *arguments: object) -> Json:
        return printed(
            self.player, "bench", "--json", "--model", self.model, "--size", "{}x{}".format(*SIZE), *arguments
        )

    def same_scene(self, characters: int, antialiasing: str) -> dict[str, float]:
        """Each contestant's median milliseconds a frame. The peers replay the player's frames."""
        pictures = [self.out / f"{characters}-{antialiasing}-{name}.png" for name in self.names]
        report = self.bench(
            *("--characters", characters, "--frames", self.frames, "--framing", FRAMINGS[characters]),
            *("--quality", "high", "--antialiasing", antialiasing, "--shadows", "off"),
            *("--background", "#" + f"{BACKGROUND:02x}" * 3, "--trace", self.trace, "--picture", pictures[0]),
        )
        self.take.write_text(json.dumps(take(self.rig, report, self.trace, ANTIALIASING[antialiasing])))
        peers = [
            browser.run_page("three.html", self.served, SIZE, pictures[1]),
            *(printed(self.bevy, self.take, self.model, picture) for picture in pictures[2:]),
        ]
        if len({"llvmpipe" in result["adapter"] for result in [report, *peers]}) > 1:
            raise SystemExit(f"The adapters differ: {[result['adapter'] for result in [report, *peers]]}")
        medians = [report["frame_ms"]["p50"], *(statistics.median(peer["frame_ms"]) for peer in peers)]
        return dict(zip(self.names, medians, strict=True))

    def defaults(self) -> Json:
        """Frames a second in a window, each at its own default settings."""
        self.take.write_text(json.dumps({"size": SIZE, "warm_up_s": WINDOW_WARM_UP_S, "duration_s": WINDOW_DURATION_S}))
        head = browser.run_page("talkinghead.html", self.served, SIZE, self.out / "defaults-TalkingHead.png")
        grab = ["import", "-window", "root", self.out / "defaults-player.png"]
        screenshot = threading.Timer(WINDOW_SHOT_S, subprocess.run, [grab])
        screenshot.start()
        report = self.bench("--characters", 1, "--framing", "upper-body", "--window")
        screenshot.join()
        look = {key: report[key] for key in ("quality", "antialiasing", "shadows", "resolution_percent")}
        return {"player": report["fps"], "TalkingHead": head["fps"], "look": look}

    def contact_sheet(self, scenes: list[str]) -> None:
        pictures = [self.out / f"{scene}-{name}.png" for scene in scenes for name in self.names]
        pictures += [self.out / f"defaults-{name}.png" for name in ("player", "TalkingHead")]
        layout = ["-tile", f"{len(self.names)}x", "-geometry", "640x360+2+2", "-background", "#b0b0b0"]
        labels = ["-font", "DejaVu-Sans", "-label", "%t"]
        subprocess.run(["montage", *labels, *pictures, *layout, self.out / "all.png"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="TalkingHead's brunette-t.glb, or another Ready Player Me T-pose")
    parser.add_argument("--player", type=Path, required=True, help="the pml-player to time")
    parser.add_argument("--work", type=Path, required=True, help="where the peers are installed, and results go")
    parser.add_argument("--frames", type=int, default=20, help="frames timed in each round")
    parser.add_argument("--rounds", type=int, default=3, help="the contestants take turns, so that noise falls on all")
    parser.add_argument("--characters", type=int, nargs="+", choices=FRAMINGS, default=list(FRAMINGS))
    parser.add_argument("--antialiasing", nargs="+", choices=ANTIALIASING, default=list(ANTIALIASING))
    parser.add_argument("--without-bevy", action="store_true", help="leave out Bevy and its long build")
    options = parser.parse_args()
    contest = Contest(options)

    heads = ["characters", "antialiasing", *(f"{name}, ms" for name in contest.names), "fastest peer / player"]
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    results: Json = {}
    for antialiasing in options.antialiasing:
        for characters in options.characters:
            rounds = [contest.same_scene(characters, antialiasing) for _ in range(options.rounds)]
            ours, *peers = (statistics.median(times[name] for times in rounds) for name in contest.names)
            cells = [characters, antialiasing, *(f"{time:.1f}" for time in [ours, *peers]), f"{min(peers) / ours:.2f}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            results[f"{characters}-{antialiasing}"] = rounds

    defaults = contest.defaults()
    ours, theirs = defaults["player"], defaults["TalkingHead"]
    print(f"\nFrames a second at default settings: player {ours:.1f} ({defaults['look']}), TalkingHead {theirs:.1f}")
    (contest.out / "results.json").write_text(json.dumps(results | {"defaults": defaults}, indent=2))
    contest.contact_sheet(list(results))
    print(f"Pictures and figures are in {contest.out}")


if __name__ == "__main__":
    main()
