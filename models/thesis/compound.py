"""What the models that are made of several share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import methodcaller

import torch
from torch import Tensor, nn

from emolife.models.batches import Inputs
from emolife.models.course import Course, Phase
from emolife.models.model import Model
from emolife.models.recipe import Recipe, Setup
from emolife.models.targets import Target, key_of, output_columns


class Compound(Model):
    """A model with parts for each input, all of which must hear of a new target."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: dict[tuple[str, ...], Mapping[str, int]] = {}

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        self.targets = tuple(targets)
        self._inputs[tuple(widths)] = widths
        for known in self._inputs.values():
            self._grow(known)

    def _grow(self, widths: Mapping[str, int]) -> None:
        raise NotImplementedError


class Copies(nn.Module):
    """One model for each stream, or each input: the very one that a study would train on it."""

    def __init__(self, label: str, recipe: Recipe, seed: int, by_stream: bool = True) -> None:
        super().__init__()
        self._label, self._recipe, self._seed, self._by_stream = label, recipe, seed, by_stream
        self.models = nn.ModuleDict()

    def groups(self, streams: Sequence[str]) -> list[tuple[str, ...]]:
        """The streams that each of an input's copies reads."""
        return [(stream,) for stream in streams] if self._by_stream else [tuple(streams)]

    def name(self, group: Sequence[str]) -> str:
        return f"{'+'.join(group)}/{self._label}"

    def grow(self, widths: Mapping[str, int], targets: Sequence[Target]) -> None:
        for group in self.groups(list(widths)):
            if key_of(*group) not in self.models:
                self.models[key_of(*group)] = self._recipe.model(Setup(self._seed))
            self._model(group).grow({stream: widths[stream] for stream in group}, targets)

    def phases(self, course: Course) -> Iterator[Phase]:
        self._learned = list(
            dict.fromkeys(group for streams in course.inputs() for group in self.groups(streams))
        )
        for group in self._learned:
            own = course.having(group).through(self.name(group), methodcaller("only", *group))
            yield from self._model(group).phases(own)

    def forward(self, x: Inputs) -> list[Tensor]:
        """Each copy's outputs. Where its stream is missing, those of the first that is there."""
        groups = self.groups(list(x.streams))
        outputs = [self._model(group)(x.only(*group)) for group in groups]
        if len(groups) == 1:
            return outputs
        seen = [x.observed(stream)[..., None] for stream in x.streams]
        fallback = outputs[0]
        for there, own in reversed(list(zip(seen, outputs, strict=True))):
            fallback = torch.where(there, own, fallback)
        return [torch.where(there, own, fallback) for there, own in zip(seen, outputs, strict=True)]

    def facts(self) -> dict[str, float]:
        return {
            f"{self.name(group)}/{fact}": value
            for group in self._learned
            for fact, value in self._model(group).facts().items()
        }

    def _model(self, group: Sequence[str]) -> Model:
        model = self.models[key_of(*group)]
        assert isinstance(model, Model)
        return model


class Appender(nn.Module):
    """Puts named columns after a stream's features.

    A network cannot widen once it has learned. So a column that comes with a later experience,
    such as a new target's prediction, is added onto the others along a direction that is learned
    with the network, from zero.
    """

    def __init__(self) -> None:
        super().__init__()
        self._first: dict[str, list[str]] = {}
        self._columns: dict[str, list[str]] = {}
        self.directions = nn.ParameterDict()

    def grow(self, stream: str, width: int, columns: list[str]) -> int:
        """The stream's width with its columns."""
        first = self._first.setdefault(stream, columns)
        self._columns[stream] = columns
        for column in self._later(stream):
            self.directions.setdefault(key_of(stream) + column, torch.zeros(width + len(first)))
        return width + len(first)

    def forward(self, x: Inputs, appended: Sequence[Tensor]) -> Inputs:
        """`appended` has each stream's columns, for every step or for a whole clip."""
        streams = {}
        for (stream, frames), columns in zip(x.streams.items(), appended, strict=True):
            values = torch.where(x.within[..., None], columns, 0)
            position = {column: index for index, column in enumerate(self._columns[stream])}
            first = values[..., [position[column] for column in self._first[stream]]]
            streams[stream] = torch.cat([frames, first], -1)
            for column in self._later(stream):
                direction = self.directions[key_of(stream) + column]
                streams[stream] = streams[stream] + values[..., position[column], None] * direction
        return replace(x, streams=streams)

    def _later(self, stream: str) -> list[str]:
        first = set(self._first[stream])
        return [column for column in self._columns[stream] if column not in first]


def fused(x: Inputs) -> Inputs:
    """An input's streams as one, named after them."""
    return replace(x, streams={key_of(*x.streams): x.frames})


def expectations(outputs: Tensor, targets: Sequence[Target]) -> Tensor:
    """Outputs on the labels' scale: numbers as they are, and each class's probability."""
    return torch.cat(
        [
            outputs[..., columns].softmax(-1) if target.classes else outputs[..., columns]
            for _, target, columns in output_columns(targets)
        ],
        -1,
    )
