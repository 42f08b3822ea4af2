"""Whether a model can work with a study's inputs, labels and training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from emolife.benchmark.components import Component
from emolife.benchmark.parts import Part
from emolife.models.catalogue import Backbone, ModelOptions, Needs
from emolife.scenarios.faults import suggestion
from emolife.scenarios.frames import Trace
from emolife.scenarios.loading import resolve
from emolife.strategies.catalogue import Training


def input_objections(model: Component, streams: Sequence[str]) -> Iterator[str]:
    """Why the model cannot read an input that has these streams over all its experiences."""
    for use in _uses(Use(model, model.name)):
        needs, own = use.needs, streams[:1] if use.one_stream else streams
        if len(own) < needs.streams:
            remedy = (
                "A member gets all the streams with `by_stream: false`"
                if use.one_stream
                else "Add a fusion to `inputs`, as in `both: [audio, face]`"
            )
            yield (
                f"{use.title} needs {needs.streams} streams, but would read only one. {remedy}. "
                f"{needs.otherwise}"
            ).strip()
        elif needs.stream and needs.stream not in streams:
            advice = suggestion(needs.stream, streams)
            yield f"{use.title} names the stream '{needs.stream}', which it would not get. {advice}"


def objections(model: Component, training: Training, train: Sequence[Part]) -> Iterator[str]:
    """Why the model cannot learn these train partitions in this way, whatever its input."""
    for use in _uses(Use(model, model.name)):
        if use.bare and not _is_backbone(use.model):
            yield f"{use.title} must be a backbone, such as gru, lstm or mlp."
        if use.needs.every_step and training.rate:
            yield (
                f"{use.title} reads its steps in sequence, so it must be trained at the rate that "
                "it is scored at. Leave out `training.rate`, or use svr or mlp."
            )
        if use.needs.numbers and all(all(part.classes.values()) for part in train):
            yield f"{use.title} tunes numbers, but the targets are classes. Leave out `tuning`."
        for part in train if use.needs.raters else []:
            if unrated := [name for name, labels in part.labels.items() if not _rated(labels)]:
                yield (
                    f"{use.title} needs the raters' disagreement, but {part.experience} has no "
                    f"traces of {' and '.join(unrated)} from several raters. Name their columns "
                    "under `raters`, or use another `difficulty`."
                )


@dataclass(frozen=True)
class Use:
    """A model, or a part of one."""

    model: Component
    title: str
    one_stream: bool = False
    bare: bool = False  # whether it is used without heads

    @property
    def needs(self) -> Needs:
        if isinstance(self.model.method, ModelOptions):
            return self.model.method.needs
        return Needs(every_step=getattr(resolve(self.model.implementation), "recurrent", True))


def _uses(use: Use) -> Iterator[Use]:
    yield use
    if isinstance(method := use.model.method, ModelOptions):
        for option, part in use.model.nested():
            one_stream = use.one_stream or method.reads_one_stream(option)
            title = f"{part.name}, in `{option}` of {use.title},".replace(",,", ",")
            yield from _uses(Use(part, title, one_stream, option in method.backbones))


def _is_backbone(model: Component) -> bool:
    if model.method:
        return isinstance(model.method, Backbone)
    from emolife.models.recipe import is_model

    return not is_model(resolve(model.implementation))


def _rated(labels: Sequence[object]) -> bool:
    return any(
        isinstance(one, Trace)
        and one.disagreement is not None
        and np.isfinite(one.disagreement).any()
        for one in labels
    )
