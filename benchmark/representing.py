"""The stages that fit a representation, and adapt it to each dyad."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from emolife.benchmark.components import Component
from emolife.benchmark.parts import Stream
from emolife.benchmark.stages import Encoder, Stage
from emolife.models.representations.catalogue import Representation
from emolife.scenarios.loading import resolve


@dataclass(frozen=True, eq=False)
class Represent(Stage):
    """An input's scalers, codebook or network are fitted."""

    kind = "represent"
    work = "emolife.benchmark.encoding:represent"

    representation: Component
    train: tuple[Stream, ...]
    seed: int

    @property
    def seconds(self) -> float:
        return _options(self.representation).seconds(_frames(self.train))


@dataclass(frozen=True, eq=False)
class Adapt(Stage):
    """A fitted representation is adapted to one dyad's speech. It is given no labels."""

    kind = "adapt"
    work = "emolife.benchmark.encoding:adapt"

    general: str
    representation: Component
    speech: Stream
    seed: int

    @property
    def needs(self) -> list[str]:
        return [self.general]

    @property
    def seconds(self) -> float:
        return _options(self.representation).dyad_seconds(_frames([self.speech]))


@dataclass(frozen=True, eq=False)
class Gather(Stage):
    """The adaptations to some dyads are listed, to stand for a represent stage."""

    kind = "gather"
    work = "emolife.benchmark.encoding:gather"

    adaptations: dict[str, str]  # by the key of each dyad's speech
    general: str = field(compare=False)

    @property
    def needs(self) -> list[str]:
        return [self.general, *self.adaptations.values()]

    @property
    def seconds(self) -> float:
        return 0.01


def adapts(representation: Component) -> bool:
    if representation.method:
        return _options(representation).adapts
    return hasattr(resolve(representation.implementation), "adapt")


def general(title: str, representation: Component, train: Iterable[Stream], seed: int) -> Represent:
    method = _options(representation)
    shared = _without(representation, method.adapting_options + method.reading_options)
    return Represent(title, shared, tuple(stream.speech for stream in train), seed)


def adapted(
    encoder: Encoder, streams: Iterable[Stream], seed: int, add: Callable[[Stage], Stage]
) -> Encoder:
    """The encoder for these streams, after `add` has planned what their dyads need."""
    representation = encoder.representation
    if not adapts(representation):
        return encoder
    shared = _without(representation, _options(representation).reading_options)
    adaptations = {}
    for name, speech in (dyad for stream in streams for dyad in stream.dyads.items()):
        title = f"adapt {representation.name} to {name}; seed {seed}"
        adaptations[speech.key] = add(Adapt(title, encoder.stage, shared, speech, seed)).key
    title = f"gather {representation.name}'s adaptations; seed {seed}"
    return replace(encoder, stage=add(Gather(title, adaptations, encoder.stage)).key)


def _options(representation: Component) -> Representation:
    """A user's class has only the defaults."""
    method = representation.method
    return method if isinstance(method, Representation) else Representation()


def _without(representation: Component, ignored: tuple[str, ...]) -> Component:
    """With the options that a stage ignores at their defaults, so that their values share it."""
    fields = type(_options(representation)).model_fields
    defaults = {name: fields[name].default for name in ignored}
    return replace(representation, options=representation.options | defaults)


def _frames(streams: Iterable[Stream]) -> float:
    """Roughly, for estimates."""
    return 100 * sum(take.description.duration for stream in streams for take in stream.takes)
