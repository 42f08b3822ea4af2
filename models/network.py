"""A backbone with a head per target or class, and optionally an entry layer per input."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from urllib.parse import quote

import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.model import Model, evaluating, seeded
from emolife.models.seeding import seed_for
from emolife.models.targets import Target

ENTRY_WIDTH = 64


class Network(Model):
    """`backbone(n_inputs)` builds a module from `(frames, lengths)` to `[batch, time, hidden]`.

    Each part's initial weights depend on the seed and the part's name alone, so networks that
    meet their inputs and targets in different orders still start alike.
    """

    def __init__(
        self, backbone: Callable[[int], nn.Module], seed: int, entry_layers: bool = False
    ) -> None:
        super().__init__()
        self._build_backbone = backbone
        self._seed = seed
        self._entry_layers = entry_layers
        self.entries = nn.ModuleDict()
        self.heads = nn.ModuleDict()

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        width = sum(widths.values())
        if self._entry_layers:
            self._add(self.entries, _key(*widths), partial(nn.Linear, width, ENTRY_WIDTH))
            width = ENTRY_WIDTH
        if not self.targets:
            self._add_backbone(width)
        self.targets = tuple(targets)
        self._outputs = [key for target in targets for key in _head_keys(target)]
        for output in self._outputs:
            self._add(self.heads, output, partial(nn.Linear, self._hidden, 1))

    def forward(self, x: Inputs) -> Tensor:
        frames = self.entries[_key(*x.streams)](x.frames) if self._entry_layers else x.frames
        hidden = self.backbone(frames, x.lengths)
        if x.per_clip:
            hidden = _mean_over_time(hidden, x.lengths)
        heads = [self.heads[output] for output in self._outputs]
        return nn.functional.linear(
            hidden,
            torch.cat([head.get_parameter("weight") for head in heads]),
            torch.cat([head.get_parameter("bias") for head in heads]),
        )

    def _add_backbone(self, width: int) -> None:
        with seeded(seed_for(self._seed, "backbone")):
            self.backbone = self._build_backbone(width)
            with evaluating(self.backbone), torch.no_grad():
                self._hidden = self.backbone(torch.zeros(1, 64, width), torch.tensor([64])).shape[2]

    def _add(self, parts: nn.ModuleDict, key: str, build: Callable[[], nn.Module]) -> None:
        if key not in parts:
            with seeded(seed_for(self._seed, key)):
                parts[key] = build()


def _head_keys(target: Target) -> list[str]:
    return [_key(target.name, name) for name in target.classes] or [_key(target.name)]


def _key(*names: str) -> str:
    """Users' names as a module's: without dots, and unlike any attribute of a ModuleDict."""
    return "".join(f"[{quote(name, safe='').replace('.', '%2E')}]" for name in names)


def _mean_over_time(hidden: Tensor, lengths: Tensor) -> Tensor:
    lengths = lengths.to(hidden.device)[:, None, None]
    within = torch.arange(hidden.shape[1], device=hidden.device)[:, None] < lengths
    return torch.where(within, hidden, 0).sum(1, keepdim=True) / lengths
