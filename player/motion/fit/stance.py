#!/usr/bin/env python3
"""Prints the habitual posture of the captured women and men beside Ada's and Ben's.

    stance.py PLAYER CLIPS

CLIPS is as for fit.py. The last column is what to add to `posture` of `Habit::NARROW` and `Habit::WIDE` in src/style.rs.
"""

import argparse
from pathlib import Path

import numpy as np
from capture import CHANNELS, measure, play, trace
from fit import WAITING, is_among

SEEDS = 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player")
    parser.add_argument("clips", type=Path)
    options = parser.parse_args()
    for prefix, who in (("f", "Ada"), ("m", "Ben")):
        clips = [clip for clip in sorted(options.clips.glob(f"{prefix}_*.glb")) if is_among(clip.stem, WAITING)]
        captured = np.median(np.vstack([measure(clip.stem, trace(options.player, clip)).channels for clip in clips]), axis=0)
        own = np.median([measure(who, play(options.player, who, '<pause dur="1s"/>', seed=seed)).channels[-1] for seed in range(SEEDS)], axis=0)
        print(f"{who:14}{'capture':>8}{'player':>8}{'amiss':>8}")
        for name, theirs, ours in zip(CHANNELS, captured, own):
            print(f"{name:14}{theirs:8.1f}{ours:8.1f}{theirs - ours:8.1f}")


if __name__ == "__main__":
    main()
