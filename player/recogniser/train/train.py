#!/usr/bin/env python3
"""Trains the network and writes data/weights.bin.

    train.py PLAYER VOICES CORPUS WORK

VOICES has `ada`, `ben` and `kokoro` installed. CORPUS has the speakers, as corpus.py reads them. WORK keeps the synthetic speech
for the next run. It needs requirements.txt, ffmpeg, espeak-ng, and FluidSynth with a General MIDI sound font.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
import torch

import corpus
import synthetic
from batches import Batches
from export import export
from features import Floats
from fit import accuracy, fit
from network import Network

DATA = Path(__file__).parent.parent / "data"


def probe(speakers: list[corpus.Speaker]) -> Floats:
    """The first 210 ms of the embedded voice."""
    return next(it for it in speakers if it.name.startswith("builtin")).samples[: corpus.RATE * 21 // 100]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("player", "voices", "corpus", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--font", type=Path, default=Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"))
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    synthetic.make(options.player.resolve(), options.voices, options.work)
    made, real = corpus.speakers(options.work), corpus.speakers(options.corpus)
    held_out = [it for it in real if corpus.is_held_out(it.name)]
    batches = Batches([it for it in real if not corpus.is_held_out(it.name)] + made, options.font, np.random.default_rng(0))
    network, losses = Network(), []
    for step, loss in enumerate(fit(network, batches, options.steps), 1):
        losses.append(loss)
        if step % 500 == 0:
            print(f"step {step}: loss {statistics.fmean(losses[-500:]):.3f}; held out: {accuracy(network.eval(), held_out)}", flush=True)
    export(network, probe(made), DATA)


if __name__ == "__main__":
    main()
