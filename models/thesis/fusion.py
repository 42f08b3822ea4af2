"""Model-level fusion (thesis Fig. 3.2c)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.model import seeded
from emolife.models.network import Network, hidden_width
from emolife.models.recipe import Recipe, Setup
from emolife.models.targets import Target, key_of


class Fusion(Network):
    """An encoder for each stream, under a network that reads their embeddings side by side."""

    def __init__(self, setup: Setup, encoder: Recipe, shared: Recipe) -> None:
        super().__init__(self._stack, *setup)
        self._encoder, self._shared = encoder, shared
        self.encoders = nn.ModuleDict()

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        if not self.targets:
            self._bottom, *_ = widths.items()
            with seeded(0):
                self._width = hidden_width(self._encoder.backbone(1), 1)
        super().grow(self._embedded_widths(widths), targets)
        for stream, width in widths.items():
            self._add(self.encoders, key_of(stream), partial(self._encoder.backbone, width))

    def hidden(self, x: Inputs) -> Tensor:
        return super().hidden(self.embedded(x))

    def embedded(self, x: Inputs) -> Inputs:
        streams = {
            stream: self.encoders[key_of(stream)](frames, x.lengths)
            for stream, frames in x.streams.items()
        }
        return replace(x, streams=streams)

    def _embedded_widths(self, widths: Mapping[str, int]) -> dict[str, int]:
        return dict.fromkeys(widths, self._width)

    def _stack(self, n_inputs: int) -> nn.Module:
        # The first encoder and the shared layers draw their initial weights in one run, so on one
        # stream they start as the plain network of that depth does.
        stream, width = self._bottom
        self.encoders[key_of(stream)] = self._encoder.backbone(width)
        return self._shared.backbone(n_inputs)
