"""The linear support vector machine of thesis 4.4.1 and 4.5.1."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.course import Attempt, Course, Phase
from emolife.models.losses import MaskedLoss
from emolife.models.recipe import Setup
from emolife.models.targets import Target, key_of, output_columns, output_keys
from emolife.models.thesis.compound import Compound
from emolife.models.thesis.margins import Intervals, Solver

# At this size the networks' learning rate suits it too: chosen on dev, on stitched speech.
_PARAMETER_SIZE = 0.04


class Machine(nn.Module):
    """One target as a linear function of one input."""

    c: Tensor  # 0 until it is chosen
    unit: Tensor  # a small C gives tiny weights, which an optimizer's steps would drown

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self._width, self._epsilon = width, epsilon
        self.heads = nn.ParameterDict()
        self.register_buffer("c", torch.zeros((), dtype=torch.float64))
        self.register_buffer("unit", torch.ones(width + 1))

    def grow(self, target: Target) -> None:
        self.target = target
        for output in output_keys([target]):
            self.heads.setdefault(output, torch.zeros(self._width + 1))

    @property
    def weights(self) -> Tensor:
        """`[output, width + 1]`, ending with the bias."""
        return torch.stack(list(self.heads.values())) * self.unit

    def take(self, c: float, weights: np.ndarray) -> None:
        size = np.linalg.norm(weights, axis=1).mean() / _PARAMETER_SIZE or 1.0
        self.c.fill_(c)
        self.unit.fill_(size / math.sqrt(self._width))[-1] = size
        for head, own in zip(self.heads.values(), torch.from_numpy(weights), strict=True):
            head.data.copy_(own.to(self.unit) / self.unit)

    def path(
        self, solver: Solver, labels: Tensor, criterion: MaskedLoss, grid: Sequence[float]
    ) -> np.ndarray:
        """The exact weights for each C."""
        bounds = [one.double().numpy().T for one in self._intervals(labels, criterion)]
        paths = [list(solver.path(Intervals(*own), grid)) for own in zip(*bounds, strict=True)]
        return np.stack(paths, axis=1)

    def loss(self, outputs: Tensor, labels: Tensor, criterion: MaskedLoss, count: int) -> Tensor:
        """The objective over C and the `count` of training labels: a mean, like any loss."""
        low, high, weight = self._intervals(labels, criterion)
        error = weight * (outputs - outputs.detach().clamp(low, high)).square()
        return error.sum(1).mean() + self.weights.square().sum() / (2 * float(self.c) * count)

    def _intervals(self, labels: Tensor, criterion: MaskedLoss) -> Sequence[Tensor]:
        """The lower ends, the upper ends and the weights, `[label, output]` each."""
        gold = labels.nan_to_num()
        weight = (criterion.weights(self.target, gold) * ~labels.isnan())[:, None]
        if not self.target.classes:
            return gold[:, None] - self._epsilon, gold[:, None] + self._epsilon, weight
        own = nn.functional.one_hot(gold.long(), len(self.target.classes)).bool()
        return torch.where(own, 1, -math.inf), torch.where(own, math.inf, -1), weight.expand_as(own)


class SVR(Compound):
    """A machine for each input and target, of a step's features or of a clip's mean.

    A machine keeps the C that it chose on its first experience. The exact solution is kept too if
    nothing was learned before and no strategy acts; otherwise the same objective is trained by
    gradient, from the weights that the model had.
    """

    def __init__(
        self,
        setup: Setup,
        c: float | None,
        lowest_c: float,
        highest_c: float,
        per_decade: int,
        epsilon: float,
    ) -> None:
        super().__init__()
        self._grid = [c] if c else grid(lowest_c, highest_c, per_decade)
        self._epsilon = epsilon
        self.machines = nn.ModuleDict()

    def _grow(self, widths: Mapping[str, int]) -> None:
        for target in self.targets:
            if (key := key_of(*widths, target.name)) not in self.machines:
                self.machines[key] = Machine(sum(widths.values()), self._epsilon)
        for machine, target in zip(self._of(tuple(widths)), self.targets, strict=True):
            machine.grow(target)

    def forward(self, x: Inputs) -> Tensor:
        weights = torch.cat([machine.weights for machine in self._of(tuple(x.streams))])
        return nn.functional.linear(x.pooled(x.frames), weights[:, :-1], weights[:, -1])

    def phases(self, course: Course) -> Iterator[Phase]:
        exact = course.unaided and not any(machine.c for machine in self.machines.values())
        self._counts: Counter[Machine] = Counter()
        solved = self._choose(course, self._paths(course))
        if not exact:
            for machine in solved:
                for head in machine.heads.values():
                    head.data.zero_()
            yield course.phase(self, lambda x: self._attempt(x, course.criterion))

    def facts(self) -> dict[str, float]:
        return {f"c:{machine.target.name}": float(machine.c) for machine in self._counts}

    def _paths(self, course: Course) -> dict[Machine, np.ndarray]:
        """Count each machine's labels, and solve the grid for those that have no C yet."""
        paths = {}
        for streams, (features, labels) in course.rows(lambda x: x.pooled(x.frames)).items():
            solver = Solver(features)
            for machine, own in zip(self._of(streams), torch.from_numpy(labels.T), strict=True):
                if count := int((~own.isnan()).sum()):
                    self._counts[machine] = count
                    if not machine.c:
                        paths[machine] = machine.path(solver, own, course.criterion, self._grid)
        return paths

    def _choose(self, course: Course, paths: dict[Machine, np.ndarray]) -> list[Machine]:
        scores = {target.name: np.zeros(len(self._grid)) for target in self.targets}
        for index, c in enumerate(self._grid if paths else []):
            for machine, path in paths.items():
                machine.take(c, path[index])
            for name, score in course.scores(self):
                scores[name][index] += -np.inf if np.isnan(score) else score
        for machine, path in paths.items():
            best = scores[machine.target.name].argmax()
            machine.take(self._grid[best], path[best])
        return list(paths)

    def _attempt(self, x: Inputs, criterion: MaskedLoss) -> Attempt:
        machines = self._of(tuple(x.streams))

        def loss(outputs: Tensor, labels: Tensor) -> Tensor:
            losses = []
            for position, _, columns in output_columns(self.targets):
                machine, labelled = machines[position], ~labels[..., position].isnan()
                if labelled.any() and (count := self._counts[machine]):
                    own, gold = outputs[..., columns][labelled], labels[..., position][labelled]
                    losses.append(machine.loss(own, gold, criterion, count))
            return torch.stack(losses).mean() if losses else outputs.sum() * 0

        return self(x), loss

    def _of(self, streams: Sequence[str]) -> list[Machine]:
        return [cast(Machine, self.machines[key_of(*streams, one.name)]) for one in self.targets]


def grid(lowest: float, highest: float, per_decade: int) -> list[float]:
    """Both ends, and the round values between them."""
    powers = range(math.floor(math.log10(lowest)), math.ceil(math.log10(highest)))
    values = [float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)[:per_decade]]
    return sorted({lowest, highest, *(c for c in values if lowest < c < highest)})
