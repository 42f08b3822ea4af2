"""Dynamic difficulty awareness training (thesis 3.2.2)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.course import Attempt, Course, Phase
from emolife.models.network import Network, side_by_side
from emolife.models.recipe import Recipe, Setup
from emolife.models.targets import Target, key_of, label_columns
from emolife.models.thesis.blend import Blend
from emolife.models.thesis.compound import Appender, Compound, fused


class MultiTask(Network):
    """The first stage: a network with an auxiliary task, whose result indicates difficulty."""

    def __init__(self, network: Recipe, setup: Setup) -> None:
        super().__init__(network.backbone, *setup)
        self.auxiliary = nn.ModuleDict()

    def columns(self, width: int) -> list[str]:
        """The names of the indicator's columns, for an input of this width."""
        raise NotImplementedError

    def indicator(self, x: Inputs, hidden: Tensor) -> Tensor:
        """`[batch, time, column]`, on the scale of standardised features."""
        raise NotImplementedError

    def scalars(self, x: Inputs, hidden: Tensor) -> Tensor:
        """`[batch, time, 1]`, or a number for each target."""
        raise NotImplementedError

    def auxiliary_loss(self, x: Inputs, hidden: Tensor, labels: Tensor) -> Tensor:
        raise NotImplementedError

    def usual_weight(self, x: Inputs) -> float:
        return 1.0


class Reconstruction(MultiTask):
    def __init__(self, network: Recipe, setup: Setup, vector: bool) -> None:
        super().__init__(network, setup)
        self._vector = vector

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        super().grow(widths, targets)
        decoder = partial(nn.Linear, self._hidden, sum(widths.values()))
        self._add(self.auxiliary, f"decoder{key_of(*widths)}", decoder)

    def columns(self, width: int) -> list[str]:
        return [str(column) for column in range(width if self._vector else 1)]

    def indicator(self, x: Inputs, hidden: Tensor) -> Tensor:
        if self._vector:
            return self._error(x, hidden)
        return self.scalars(x, hidden) / math.sqrt(x.width)

    def scalars(self, x: Inputs, hidden: Tensor) -> Tensor:
        return self._error(x, hidden).norm(dim=-1, keepdim=True)  # eq. 3.34

    def auxiliary_loss(self, x: Inputs, hidden: Tensor, labels: Tensor) -> Tensor:
        return self._error(x, hidden).square().sum(-1)[x.within].mean()  # eq. 3.32

    def usual_weight(self, x: Inputs) -> float:
        return 1 / x.width

    def _error(self, x: Inputs, hidden: Tensor) -> Tensor:
        return x.frames - self.auxiliary[f"decoder{key_of(*x.streams)}"](hidden)  # eq. 3.33


class Uncertainty(MultiTask):
    """The thesis feeds on the raters' true disagreement, which leaks labels. This predicts it."""

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        super().grow(widths, targets)
        for column in self.columns(0):
            self._add(self.auxiliary, column, partial(nn.Linear, self._hidden, 1))

    def columns(self, width: int) -> list[str]:
        return [f"uncertainty{key_of(target.name)}" for target in self.targets]

    def indicator(self, x: Inputs, hidden: Tensor) -> Tensor:
        return self.scalars(x, hidden)

    def scalars(self, x: Inputs, hidden: Tensor) -> Tensor:
        return side_by_side([self.auxiliary[column] for column in self.columns(0)], hidden)

    def auxiliary_loss(self, x: Inputs, hidden: Tensor, labels: Tensor) -> Tensor:
        gold = x.extras["disagreement"]
        known = ~(gold.isnan() | labels.isnan())
        errors = (self.scalars(x, hidden)[known] - gold[known]).square()
        return errors.sum() / max(len(errors), 1)  # eq. 3.38, as a mean


class DDAT(Compound):
    def __init__(
        self,
        setup: Setup,
        network: Recipe,
        difficulty: str,
        weight: float | None,
        stages: int,
        tuning: bool,
    ) -> None:
        super().__init__()
        self._weight = weight
        self.first = (
            Uncertainty(network, setup)
            if difficulty == "uncertainty"
            else Reconstruction(network, setup, vector=difficulty == "error-vector")
        )
        self.appender = Appender()
        self.second = network.model(setup) if stages == 2 else None
        self.tuning = Blend() if tuning else None

    def _grow(self, widths: Mapping[str, int]) -> None:
        self.first.grow(widths, self.targets)
        if self.second:
            name, width = key_of(*widths), sum(widths.values())
            wider = self.appender.grow(name, width, self.first.columns(width))
            self.second.grow({name: wider}, self.targets)
        if self.tuning:
            self.tuning.grow(tuple(widths), self.targets, [1.0, 0.0])

    def forward(self, x: Inputs) -> Tensor:
        if self.tuning:
            return self.tuning(tuple(x.streams), self._terms(x))
        return self._untuned(x, self.first.hidden(x))

    def phases(self, course: Course) -> Iterator[Phase]:
        def both_tasks(x: Inputs) -> Attempt:
            hidden = self.first.hidden(x)
            weight = self.first.usual_weight(x) if self._weight is None else self._weight

            def loss(outputs: Tensor, labels: Tensor) -> Tensor:  # eq. 3.30 and 3.37
                auxiliary = self.first.auxiliary_loss(x, hidden, labels)
                return course.criterion(outputs, labels) + weight * auxiliary

            return self.first.read_out(x.pooled(hidden)), loss

        yield course.through("retrieval").phase(self.first, both_tasks)
        if self.second:
            aware = course.through(
                "exploitation", lambda x: self._aware(x, self.first.hidden(x)), self.appender
            )
            yield from self.second.phases(aware)
        if self.tuning:
            self.tuning.fit(course, self._terms)

    def details(self, x: Inputs) -> dict[str, Tensor]:
        return {"difficulty": self.first.scalars(x, self.first.hidden(x))}

    def _aware(self, x: Inputs, hidden: Tensor) -> Inputs:
        return self.appender(fused(x), [self.first.indicator(x, hidden)])

    def _untuned(self, x: Inputs, hidden: Tensor) -> Tensor:
        if self.second:
            return self.second(self._aware(x, hidden))
        return self.first.read_out(x.pooled(hidden))

    def _terms(self, x: Inputs) -> Tensor:
        """Each output beside its target's difficulty."""
        hidden = self.first.hidden(x)
        difficulty = x.pooled(self.first.scalars(x, hidden)).expand(-1, -1, len(self.targets))
        beside = difficulty[..., label_columns(self.targets)]
        return torch.stack([self._untuned(x, hidden), beside], -1)
