"""A study's data, validated, as the parts that its stages read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from emolife.benchmark.parts import Part, Stream, kept_columns
from emolife.benchmark.study import Study
from emolife.scenarios.assembly import Unassembled, load_experiences, targets_of
from emolife.scenarios.descriptors.extraction import Description, Spread
from emolife.scenarios.descriptors.survey import Request, survey
from emolife.scenarios.experience import Experience, Recording
from emolife.scenarios.faults import Faults, suggestion

CLIP_RATE = 10.0  # steps a second, where no trace sets the rate
PARTITIONS = ("train", "holdout", "dev", "test")

_UNNAMED = re.compile(r"\d+|W\(\d+\)")  # the columns of a headerless table, or of openXBOW's


@dataclass(frozen=True)
class Fold:
    """The study's experiences under one split: the corpora's own, or one fold's."""

    study: Study
    experiences: dict[str, Experience]
    descriptions: dict[tuple[Recording, str], Description]  # by recording and stream
    _parts: dict[tuple[object, ...], Part] = field(default_factory=dict)

    @property
    def targets(self) -> dict[str, bool]:
        """Whether each has classes."""
        return {
            target: bool(classes)
            for experience in self.experiences.values()
            for target, classes in experience.targets.items()
        }

    @property
    def scored_partitions(self) -> list[tuple[str, str]]:
        return [
            (name, partition)
            for name, experience in self.experiences.items()
            for partition in PARTITIONS[1:]
            if experience.partition(partition)
        ]

    def class_weighting(
        self, experience: str, target: str
    ) -> Literal["balanced", "equal"] | dict[str, float]:
        return targets_of(self.study.experiences[experience], self.study.targets)[target].weights

    def part(
        self, name: str, partition: str, compared_input: str, targets: tuple[str, ...]
    ) -> Part:
        streams = self.study.streams_of(name, compared_input)
        identity = (name, partition, streams, targets)
        if identity not in self._parts:
            self._parts[identity] = self._part(self.experiences[name], partition, streams, targets)
        return self._parts[identity]

    def _part(
        self,
        experience: Experience,
        partition: str,
        names: tuple[str, ...],
        wanted: tuple[str, ...],
    ) -> Part:
        recordings = sorted(experience.partition(partition), key=lambda one: one.name)
        speakers = tuple(one.speaker for one in recordings)
        streams = {}
        for name in names:
            options = self.study.streams[name].options
            described = tuple(self.descriptions[one, name] for one in recordings)
            streams[name] = Stream(described, options.patterns, options.normalise, speakers)
        targets = [target for target in experience.targets if target in wanted]
        return Part(
            experience=experience.name,
            names=tuple(one.name for one in recordings),
            speakers=speakers,
            streams=streams,
            labels={name: tuple(one.labels.get(name) for one in recordings) for name in targets},
            classes={name: experience.targets[name] for name in targets},
            delay={name: experience.delay.get(name, 0.0) for name in targets},
            rate=self.study.file.rate or experience.rate or CLIP_RATE,
            per_clip=experience.rate is None,
            durations=tuple(
                max(self.descriptions[one, name].duration for name in names) for one in recordings
            ),
        )


def load_data(study: Study, spread: Spread) -> list[Fold]:
    """Read and check everything short of extracting descriptors, or list every fault."""
    faults, folds = Faults(), []
    try:
        loaded = load_experiences(study.experiences, study.targets, study.folds)
    except Unassembled as error:
        faults.add(*error.faults)
        _describe(study, error.sound, spread, faults)
        loaded = []
    for experiences in loaded:
        recordings = {name: experience.recordings for name, experience in experiences.items()}
        folds.append(Fold(study, experiences, _describe(study, recordings, spread, faults)))
    for fold in folds[:1]:
        faults.add(*stream_faults(fold))
    faults.raise_any()
    return folds


def _describe(
    study: Study, experiences: Mapping[str, Sequence[Recording]], spread: Spread, faults: Faults
) -> dict[tuple[Recording, str], Description]:
    wanted: dict[tuple[Recording, str], Request] = {}
    for name, recordings in experiences.items():
        used = {stream for one in study.compared_inputs for stream in study.streams_of(name, one)}
        for stream in sorted(used if recordings else ()):
            with faults.collected():
                method = study.streams[stream].descriptors(name, recordings)
                wanted |= {(one, stream): (one, method) for one in recordings}
    with faults.collected():
        return dict(zip(wanted, survey(list(wanted.values()), spread), strict=True))
    return {}


def stream_faults(fold: Fold, extracted: bool = False) -> Iterator[str]:
    """What keeps an input's recordings from being read alike.

    An extractor's columns are known only once it has run.
    """
    for stream, entry in fold.study.streams.items():
        seen: dict[tuple[str, ...], tuple[str, Recording]] = {}
        packages = set()
        for name, experience in fold.experiences.items():
            for position, recording in enumerate(experience.recordings):
                if (description := fold.descriptions.get((recording, stream))) is None:
                    break
                columns = description.columns
                if columns is None and extracted and position == 0:
                    columns = description.load().columns
                if columns is not None:
                    seen.setdefault(columns, (name, recording))
                    if _UNNAMED.fullmatch(columns[-1]):
                        packages.add(fold.study.experiences[name].path)
        causes = [*_column_faults(seen, entry.options.patterns)]
        if len(packages) > 1:
            causes.append(
                f"its tables in {' and '.join(sorted(map(str, packages)))} have no column names. "
                "Bags from different packages have different codebooks, so they cannot share an "
                "input: rebuild them from descriptors with `representation: bag-of-words`. Give "
                "other features a header."
            )
        yield from (str(entry.place.fault(cause)) for cause in causes)


def _column_faults(
    seen: dict[tuple[str, ...], tuple[str, Recording]], patterns: tuple[str, ...]
) -> Iterator[str]:
    kept = {}
    for columns, (experience, recording) in seen.items():
        whose = f"{experience}'s {recording.name} ({recording.origin})"
        if unmatched := [pattern for pattern in patterns if not kept_columns(columns, (pattern,))]:
            advice = suggestion(unmatched[0].strip("*"), columns)
            yield f"no column of {whose} matches '{unmatched[0]}'. {advice}"
        else:
            kept[whose] = set(kept_columns(columns, patterns))
    first = next(iter(kept), "")
    for whose, names in kept.items():
        if differing := sorted(names ^ kept[first]):
            listed = ", ".join(differing[:5]) + (", ..." if len(differing) > 5 else "")
            yield (
                f"{first} and {whose} have different columns ({listed}). Choose those that they "
                "share with `columns`, or give each experience its own `input`."
            )
