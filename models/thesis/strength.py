"""Strength modelling (thesis 3.2.1)."""

from collections.abc import Iterator, Mapping

from torch import Tensor

from emolife.models.batches import Inputs
from emolife.models.course import Course, Phase
from emolife.models.recipe import Recipe, Setup
from emolife.models.targets import output_keys
from emolife.models.thesis.compound import Appender, Compound, Copies, expectations


class Strength(Compound):
    """The second model reads each stream with its first model's predictions (eq. 3.26-3.28)."""

    def __init__(self, setup: Setup, first: Recipe, second: Recipe) -> None:
        super().__init__()
        self.first = Copies("first", first, setup.seed)
        self.appender = Appender()
        self.second = second.model(setup)

    def _grow(self, widths: Mapping[str, int]) -> None:
        self.first.grow(widths, self.targets)
        columns = output_keys(self.targets)
        wider = {name: self.appender.grow(name, width, columns) for name, width in widths.items()}
        self.second.grow(wider, self.targets)

    def forward(self, x: Inputs) -> Tensor:
        return self.second(self.informed(x))

    def informed(self, x: Inputs) -> Inputs:
        return self.appender(x, [expectations(one, self.targets) for one in self.first(x)])

    def phases(self, course: Course) -> Iterator[Phase]:
        yield from self.first.phases(course)
        yield from self.second.phases(course.through("second", self.informed, self.appender))

    def facts(self) -> dict[str, float]:
        second = {f"second/{name}": value for name, value in self.second.facts().items()}
        return self.first.facts() | second
