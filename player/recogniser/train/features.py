"""What the network hears. src/features.rs computes the same."""

import numpy as np
import scipy.fft
import torch
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]

BANDS = 48
LOW_HZ, TOP_HZ = 60.0, 7400.0
WINDOW_MS, FRAME_MS = 25, 10
# In power, about the noise of 16-bit samples.
FLOOR = 1e-10
# What the running mean of a band's power keeps from one frame to the next.
KEPT = 0.993


def mel(hz: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.log1p(np.asarray(hz) / 700))


def spectra(samples: Floats, rate: int) -> Floats:
    """The mean power in each triangular band, by frame and band. `rate` is a multiple of 100."""
    length, hop = rate * WINDOW_MS // 1000, rate * FRAME_MS // 1000
    size = 1 << (length - 1).bit_length()
    padded = np.pad(samples, (length // 2 - hop // 2, length))
    windows = np.lib.stride_tricks.sliding_window_view(padded, length)[::hop][: len(samples) // hop]
    window = (np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2).astype(np.float32)
    power = np.abs(scipy.fft.rfft(windows * window, size)[:, : size // 2]) ** 2
    places = (mel(np.arange(size // 2) * (rate / size)) - mel(LOW_HZ)) / (mel(TOP_HZ) - mel(LOW_HZ)) * (BANDS + 1)
    triangles = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(1, BANDS + 1)))
    return np.asarray(power @ (triangles * 16 / (3 * length * size)).astype(np.float32))


def levels(power: torch.Tensor) -> torch.Tensor:
    """From power by row, frame and band: its level, and its level above the running mean, by row, kind, frame and band."""
    power = power + FLOOR
    frames = torch.arange(power.shape[1])
    weights = (KEPT ** (frames[:, None] - frames).clamp(min=0)).tril()
    means = (weights / weights.sum(1, keepdim=True)) @ power
    return torch.stack([(power.log() + 14) / 4, ((power / means).log() + 2) / 3], 1)
