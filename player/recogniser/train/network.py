"""The network. src/network.rs runs the same.

It takes a step every two frames. Two convolutions and two LSTM layers hear only the past. From them, `live` names the last ten
frames at each step. For a whole recording a third LSTM runs backward, and `whole` names two frames with all the future in view.
"""

import torch
from torch import nn
from torch.nn import functional

from corpus import PHONEMES
from features import BANDS

CHANNELS, WIDTH, BACKWARD_WIDTH = 32, 256, 192
# A logit for each phoneme, and one for stress.
OUTPUTS = len(PHONEMES) + 1
# By how many frames those that a step names lie behind its newest, oldest first.
LIVE_LAGS, WHOLE_LAGS = range(9, -1, -1), range(3, 1, -1)

State = list[tuple[torch.Tensor, torch.Tensor]]


def normalised(x: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(x, x.shape[-1:])


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(2, CHANNELS, (4, 5), (2, 2), (0, 2))
        self.second = nn.Conv2d(CHANNELS, CHANNELS, (2, 5), (1, 2), (0, 2))
        self.projection = nn.Linear(CHANNELS * BANDS // 4, WIDTH)
        self.layers = nn.ModuleList(nn.LSTM(WIDTH, WIDTH) for _ in range(2))
        self.live_hidden = nn.Linear(WIDTH, WIDTH)
        self.live = nn.Linear(WIDTH, len(LIVE_LAGS) * OUTPUTS)
        self.backward = nn.LSTM(WIDTH, BACKWARD_WIDTH)
        self.whole_hidden = nn.Linear(WIDTH + BACKWARD_WIDTH, WIDTH)
        self.whole = nn.Linear(WIDTH, len(WHOLE_LAGS) * OUTPUTS)

    def dropped(self, x: torch.Tensor) -> torch.Tensor:
        """Dropout that keeps one mask through time."""
        return x * functional.dropout(torch.ones_like(x[:1]), 0.15, self.training)

    def forward(self, levels: torch.Tensor, state: State) -> tuple[torch.Tensor, torch.Tensor, State]:
        """The live and the whole logits by step, row, lag and output, and the state to go on from. An empty state is a start."""
        x = self.first(functional.pad(levels, (0, 0, 2, 0)).contiguous(memory_format=torch.channels_last)).relu()
        x = self.second(functional.pad(x, (0, 0, 1, 0))).relu()
        x = normalised(self.projection(x.permute(2, 0, 3, 1).flatten(2)))
        after = []
        for index, layer in enumerate(self.layers):
            y, (hidden, cell) = layer(self.dropped(x), state[index] if state else None)
            x = normalised(0.5 * x + 2 * self.dropped(y))
            after.append((hidden.detach(), cell.detach()))
        future = self.backward(self.dropped(x).flip(0))[0].flip(0)
        live = self.live(self.live_hidden(x).relu())
        whole = self.whole(self.whole_hidden(torch.cat([x, 2 * self.dropped(future)], -1)).relu())
        return live.unflatten(-1, (-1, OUTPUTS)), whole.unflatten(-1, (-1, OUTPUTS)), after
