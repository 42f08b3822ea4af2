"""A study's `inputs`: streams of descriptors, and their fusions."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict, Field

from emolife.benchmark.components import Component, check_arguments, components, named, own_class
from emolife.benchmark.study_file import Place
from emolife.benchmark.sweeps import Sweep, validated
from emolife.models.options import Options
from emolife.models.representations.catalogue import REPRESENTATIONS
from emolife.scenarios.descriptors.catalogue import DESCRIPTORS, Descriptors, Supplied
from emolife.scenarios.experience import Recording
from emolife.scenarios.faults import Faults, suggestion
from emolife.scenarios.files import MEDIA

Normalising = Literal["train", "recording", "speaker"]


class InputOptions(Options):
    """One stream of descriptors, and what the model sees of it."""

    descriptors: str | dict[str, Any] | None = Field(
        None,
        description="An extractor or a feature set that the corpus supplies, or one for each "
        "experience by its name. Default: `egemaps`, or without sound the only feature set.",
    )
    columns: str | tuple[str, ...] = Field(
        "*", description="The descriptors to keep, by name; `*` stands for any text."
    )
    turns: Literal["all", "own"] = Field(
        "all",
        description="With `own`, frames are missing wherever the speaker's `turns` do not cover "
        "them, or the partner's do.",
    )
    normalise: Normalising = Field(
        "train",
        description="Also standardise each `recording` or `speaker` by its own statistics, "
        "before the statistics of the `train` partition.",
    )
    representation: str | dict[str, Any] = Field("frames", description="Its name and options.")
    fit_on: Literal["train", "corpus"] = Field(
        "train",
        description="`corpus` fits the representation on dev and test recordings too, without "
        "their labels, as some papers do. The report says so.",
    )

    @property
    def patterns(self) -> tuple[str, ...]:
        return (self.columns,) if isinstance(self.columns, str) else self.columns


class OwnDescriptors(Descriptors):
    """A user's extractor. Every option but `reference` is its own."""

    model_config = ConfigDict(extra="allow")

    reference: str = Field(exclude=True)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.reference.rpartition(":")[2]

    @property
    def implementation(self) -> str:  # type: ignore[override]
        return self.reference


@dataclass(frozen=True)
class StreamEntry:
    options: InputOptions
    representations: Sweep[Component]
    place: Place

    def descriptors(
        self, experience: str, recordings: Iterable[Recording], study: Iterable[Recording] = ()
    ) -> Descriptors:
        """What the stream is made of for this experience. A supplied set hides an extractor.

        `study` is every experience's recordings, since they must all get the same default.
        """
        raw, place = self.options.descriptors, self.place / "descriptors"
        if isinstance(raw, dict) and "name" not in raw:
            if experience not in raw:
                raise place.fault(f"names no descriptors for the experience '{experience}'.")
            raw, place = raw[experience], place / experience
        columns = {column for recording in recordings for column in recording.sources}
        supplied = sorted(one.partition(":")[2] for one in columns if one.startswith("features:"))
        silent = (one.sources.keys().isdisjoint(MEDIA) for one in study)
        if raw is None and supplied and columns.isdisjoint(MEDIA) and all(silent):
            if len(supplied) > 1:
                raise self.place.fault(
                    f"{experience} has no audio, and several feature sets: {', '.join(supplied)}. "
                    f"Choose, as in `inputs: {{{supplied[0]}: {{descriptors: {supplied[0]}}}}}`."
                )
            raw = supplied[0]
        name, options = named(raw or "egemaps", place)
        if name.lower() in supplied and not options:
            return Supplied(features=name.lower())
        if name in DESCRIPTORS:
            return validated(DESCRIPTORS[name], options, place).relative_to(place.folder)
        kind = f"extractor, nor in {experience} a feature set,"
        reference = own_class(name, [*supplied, *DESCRIPTORS], kind, place)
        check_arguments(reference, 0, {k: v for k, v in options.items() if k != "features"}, place)
        return OwnDescriptors(reference=reference, **options)


def input_entries(
    raw: dict[str, Any], experiences: Collection[str], place: Place
) -> tuple[dict[str, tuple[str, ...]], dict[str, StreamEntry]]:
    """The names of each input's streams, and those streams."""
    faults = Faults()
    inputs: dict[str, tuple[str, ...]] = {}
    streams: dict[str, StreamEntry] = {}
    single = [name for name, entry in raw.items() if not isinstance(entry, list)]
    for name, entry in raw.items():
        with faults.collected():
            if isinstance(entry, list):
                inputs[name] = _fusion([str(part) for part in entry], single, place / name)
            else:
                streams[name] = _stream(name, entry, experiences, place / name)
                inputs[name] = (name,)
    faults.raise_any()
    return inputs, streams


def _stream(name: str, raw: Any, experiences: Collection[str], place: Place) -> StreamEntry:
    options = validated(InputOptions, {"descriptors": raw} if isinstance(raw, str) else raw, place)
    if isinstance(options.descriptors, dict) and "name" not in options.descriptors:
        for key in options.descriptors.keys() - experiences:
            advice = suggestion(key, experiences)
            advice += " An extractor's options need its `name`."
            raise (place / "descriptors" / key).fault(f"there is no such experience. {advice}")
    at = place / "representation"
    sweep = components(options.representation, REPRESENTATIONS, "representation", at, f"{name}.")
    return StreamEntry(options, sweep, place)


def _fusion(parts: list[str], single: list[str], place: Place) -> tuple[str, ...]:
    for part in parts:
        if part not in single:
            raise place.fault(f"there is no input '{part}' to fuse. {suggestion(part, single)}")
    if not parts or len(set(parts)) < len(parts):
        raise place.fault("a fusion lists other inputs, each once.")
    return tuple(parts)
