"""Late fusion across modalities, models or both (thesis Fig. 3.8)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.course import Course, Phase
from emolife.models.recipe import Recipe, Setup
from emolife.models.targets import key_of
from emolife.models.thesis.blend import Blend
from emolife.models.thesis.compound import Compound, Copies


class LateFusion(Compound):
    """Each member learns alone. Then the dev partition of that experience weighs them."""

    def __init__(self, setup: Setup, members: Mapping[str, Recipe], by_stream: bool) -> None:
        super().__init__()
        self._members = [
            Copies(label, recipe, setup.seed, by_stream) for label, recipe in members.items()
        ]
        self.members = nn.ModuleDict(dict(zip(map(key_of, members), self._members, strict=True)))
        self.blend = Blend()

    def _grow(self, widths: Mapping[str, int]) -> None:
        for member in self._members:
            member.grow(widths, self.targets)
        count = len(self._names(tuple(widths)))
        self.blend.grow(tuple(widths), self.targets, [1 / count] * count)

    def forward(self, x: Inputs) -> Tensor:
        return self.blend(tuple(x.streams), self._terms(x))

    def phases(self, course: Course) -> Iterator[Phase]:
        for member in self._members:
            yield from member.phases(course)
        self._shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        fitted = self.blend.fit(course, self._terms)
        inputs = Counter(target for _, target, _ in fitted)
        for streams, target, weights in fitted:
            shares = abs(weights) / (abs(weights).sum() or 1) / inputs[target]
            for name, share in zip(self._names(streams), shares.tolist(), strict=True):
                self._shares[target.name][name] += share

    def facts(self) -> dict[str, float]:
        shares = {
            f"share:{target}:{member}": share
            for target, members in self._shares.items()
            for member, share in members.items()
        }
        return shares | {
            key: one for member in self._members for key, one in member.facts().items()
        }

    def _terms(self, x: Inputs) -> Tensor:
        return torch.stack([outputs for member in self._members for outputs in member(x)], -1)

    def _names(self, streams: Sequence[str]) -> list[str]:
        return [one.name(group) for one in self._members for group in one.groups(streams)]
