"""The training loop."""

from collections.abc import Iterator

import torch
from torch.nn import functional

from batches import ROWS, Batches
from corpus import CLOSURES, UNKNOWN, Speaker
from features import levels, spectra
from network import LIVE_LAGS, WHOLE_LAGS, Network, State


def loss(logits: torch.Tensor, labels: torch.Tensor, lags: range, weights: list[float]) -> torch.Tensor:
    """Cross-entropy of the phoneme, of whether the lips close, and of the stress. `weights` has one for each lag."""
    frames = 2 * torch.arange(len(logits))[:, None] + 1 - torch.tensor(lags)
    phoneme, stress = labels[:, frames.clamp(min=0)].transpose(0, 1).unbind(-1)
    logits = logits.float()
    likelihoods = logits[..., :-1].log_softmax(-1)
    named = -0.96 * likelihoods.gather(-1, phoneme[..., None])[..., 0] - 0.04 * likelihoods.mean(-1)
    closing = likelihoods[..., CLOSURES].exp().sum(-1).clamp(1e-5, 1 - 1e-5)
    closed = functional.binary_cross_entropy(closing, torch.isin(phoneme, torch.tensor(CLOSURES)).float(), reduction="none")
    stressed = functional.binary_cross_entropy_with_logits(logits[..., -1], stress.clamp(min=0).float(), reduction="none")
    return ((named + 2 * closed + 0.5 * stressed * (stress != UNKNOWN)) * (frames >= 0)[:, None] * torch.tensor(weights)).sum(-1).mean()


def accuracy(network: Network, speakers: list[Speaker]) -> str:
    """The share of frames with the right phoneme, and the F-score of the frames with closed lips."""
    guesses: dict[str, list[torch.Tensor]] = {"live": [], "whole": []}
    for speaker in speakers:
        with torch.no_grad():
            live, whole, _ = network(levels(torch.from_numpy(spectra(speaker.samples, 16_000))[None]), [])
        for name, logits, lag in (("live", live, LIVE_LAGS[0]), ("whole", whole, WHOLE_LAGS[0])):
            guess = logits[:, 0, :2, :-1].argmax(-1).flatten()[lag - 1 :]
            guesses[name].append(torch.stack([guess, torch.from_numpy(speaker.labels[: len(guess), 0]).long()]))
    parts = []
    for name, pairs in guesses.items():
        guess, truth = torch.cat(pairs, 1)
        drawn, real = (torch.isin(it, torch.tensor(CLOSURES)) for it in (guess, truth))
        parts.append(f"{name} {(guess == truth).float().mean():.3f}, closures {2 * (drawn & real).sum() / (drawn.sum() + real.sum()):.3f}")
    return "; ".join(parts)


def fit(network: Network, batches: Batches, steps: int) -> Iterator[float]:
    """Yields each step's loss."""
    hidden = {name: it for name, it in network.named_parameters() if it.ndim == 2 and name.split(".")[0] not in ("live", "whole")}
    others = [it for name, it in network.named_parameters() if name not in hidden]
    optimisers = [
        torch.optim.Muon(hidden.values(), lr=3e-3, weight_decay=0.15, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=3e-3, betas=(0.9, 0.98), weight_decay=0.02),
    ]
    schedules = [torch.optim.lr_scheduler.LambdaLR(it, lambda step: min((step + 1) / 60, 1, 1.4 * (1 - step / steps) + 0.01)) for it in optimisers]
    state: State = []
    for _ in range(steps):
        network.train()
        heard, labels = batches.next()
        with torch.autocast("cpu", torch.bfloat16):
            live, whole, state = network(heard, state)
        # Most rows go on from the last batch's state, so that the network stays steady in a stream of any length.
        goes_on = (torch.rand(1, ROWS, 1) < 0.6).float()
        state = [(hidden * goes_on, cell * goes_on) for hidden, cell in state]
        total = loss(live, labels, LIVE_LAGS, [0.4, 0.4] + [0.05] * 8) + loss(whole, labels, WHOLE_LAGS, [0.5, 0.5])
        network.zero_grad()
        torch.autograd.backward(total)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        yield total.item()
