"""Writes the weights as src/layers.rs reads them: rows of 8-bit numbers, with a scale and a bias for each."""

from pathlib import Path

import torch
from torch import nn

from corpus import RATE
from features import Floats, levels, spectra
from network import Network


def quantised(parts: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """The steps and each row's scale, for matrices side by side. The parts are rounded in place to what these give."""
    scale = torch.cat([it.flatten(1) for it in parts], 1).abs().amax(1) / 127
    steps = [(it.flatten(1) / scale[:, None]).round() for it in parts]
    for part, rounded in zip(parts, steps, strict=True):
        part.copy_((rounded * scale[:, None]).reshape(part.shape))
    return torch.cat(steps, 1).to(torch.int8), scale


def export(network: Network, probe: Floats, folder: Path) -> None:
    """`probe` is a moment of synthetic speech. It is written with the network's answers, for a test of the Rust code."""
    tensors: list[torch.Tensor] = []
    with torch.no_grad():
        for module in network.eval().modules():
            own: dict[str, torch.Tensor] = dict(module.named_parameters())
            if isinstance(module, nn.LSTM):
                parts, bias = [own["weight_ih_l0"], own["weight_hh_l0"]], own["bias_ih_l0"] + own["bias_hh_l0"]
            elif isinstance(module, nn.Conv2d | nn.Linear):
                # A convolution's row goes by frame, then by band, then by channel.
                parts, bias = [own["weight"].movedim(1, -1)], own["bias"]
            else:
                continue
            tensors += [*quantised(parts), bias]
        # The last frame's window reaches beyond the samples.
        live, whole, _ = network(levels(torch.from_numpy(spectra(probe, RATE)[:-1])[None]), [])
    for name, content in (("weights.bin", tensors), ("probe.bin", [torch.from_numpy(probe), live[-1], whole])):
        (folder / name).write_bytes(b"".join(it.detach().numpy().tobytes() for it in content))
