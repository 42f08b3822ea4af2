"""`synchrony`: whether partners in a conversation come to sound alike."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from emolife.benchmark.components import named
from emolife.benchmark.inputs import InputOptions, StreamEntry
from emolife.benchmark.presets import SYNCHRONY_PRESETS
from emolife.benchmark.rooms import Levels, evened_conditions
from emolife.benchmark.scheduler import spread
from emolife.benchmark.slopes import Course, Pair, courses, levels_of
from emolife.benchmark.stand_ins import Dyad, culture_of, dyads_of, groups_of, pairings
from emolife.benchmark.study_file import Place, read_study
from emolife.benchmark.sweeps import validated
from emolife.benchmark.workers import workers_for
from emolife.models.autoencoders import AutoencoderOptions
from emolife.models.options import Options
from emolife.reports import synchrony_folder
from emolife.reports.synchrony import PublishedCulture, Synchrony
from emolife.reports.synchrony_control import control_table
from emolife.scenarios.descriptors.catalogue import Descriptors, Supplied
from emolife.scenarios.descriptors.extraction import Spread, extract
from emolife.scenarios.experience import Recording
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.talks import Talk, Voice, fading, read_talks

LEAST_FRAMES = 20
_PAIRS_IN_A_BATCH = 8
_VALUES_IN_A_BATCH = 25_000_000  # so long or wide recordings travel in smaller batches

Courses = dict[frozenset[Voice], dict[Voice, Course]]  # by pair, and by whose error it is


class Settings(Options):
    descriptors: str | dict[str, Any] = {"name": "compare", "deltas": True}  # noqa: RUF012
    autoencoder: AutoencoderOptions = AutoencoderOptions()
    least_speech: float = Field(5.0, gt=0)  # seconds, of each speaker alone
    note: str = ""
    published: tuple[PublishedCulture, ...] = ()


def synchrony(
    manifest: Path | str,
    out: Path | str,
    *,
    descriptors: str | None = None,
    preset: Path | str | Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    with_report: bool = True,
) -> Synchrony:
    """Fit each speaker's slope, compare real partners with stand-ins, and write the report.

    `preset` is a preset's name, or settings of your own as a YAML file or a mapping. Bad input
    raises a `DataError` or a `ResultsError` before any training.
    """
    settings, place = _settings(preset)
    folder = Path(out).resolve()
    synchrony_folder.check_usable(folder)
    choose = partial(_descriptors, descriptors, settings, place)
    with workers_for(jobs) as workers:
        shared = partial(spread, workers)
        talks, method = read_talks(Path(manifest), choose, settings.least_speech, shared)
        longest, levels = _levels([voice for talk in talks for voice in talk], shared)
        dyads = dyads_of(talks)
        groups, conditions = groups_of(dyads, seed), evened_conditions(dyads, levels)
        strangers = list(dict.fromkeys(talk for group in groups for talk in _strangers(group)))
        pairs = [Pair(talk, {}) for talk in talks] + [
            Pair(talk, {c: conditions[c] for c in conditions.keys() & _conversations(talk)})
            for talk in strangers
        ]
        columns = talks[0][0].description.load().columns
        size = _VALUES_IN_A_BATCH // (2 * longest * len(columns))
        with synchrony_folder.claimed(folder):
            found = _measure(pairs, size, settings.autoencoder, seed, shared)
            compared = [(group[0].culture, _mean_slopes(group, found)) for group in groups]
            result = Synchrony(
                folder=folder,
                slopes=pd.DataFrame(_slope_rows(talks, found)),
                curves=pd.concat(_curves(talks, found), ignore_index=True),
                stand_ins=_stand_in_table(strangers, found),
                control=control_table(compared, seed),
                dyads=len(dyads),
                evened=bool(conditions and groups),
                published=settings.published,
                settings=settings.model_dump(mode="json", exclude={"published"})
                | {
                    "descriptors": {"name": method.name} | method.model_dump(mode="json"),
                    "layers": [len(columns), *settings.autoencoder.hidden, len(columns)],
                    "deltas_made_anew": fading(columns),
                    "seed": seed,
                },
            )
            synchrony_folder.write(result, shared if with_report else None)
    return result


def _settings(preset: Path | str | Mapping[str, Any] | None) -> tuple[Settings, Place]:
    if isinstance(preset, str | Path):
        preset = SYNCHRONY_PRESETS.get(str(preset), Path(preset))
        if not preset.is_file():
            advice = suggestion(str(preset), SYNCHRONY_PRESETS)
            raise DataError(f"There is no preset for synchrony, nor a file, '{preset}'. {advice}")
    values, place = read_study(preset or {})
    return validated(Settings, values, place), place


def _descriptors(
    asked: str | None, settings: Settings, place: Place, recordings: Sequence[Recording]
) -> Descriptors:
    """A supplied set hides an extractor, and the settings' extractor keeps its options."""
    raw = settings.descriptors
    usual, _ = named(raw, place / "descriptors")
    columns = {column for one in recordings for column in one.sources}
    supplied = sorted(one.partition(":")[2] for one in columns if one.startswith("features:"))
    if (name := (asked or usual).lower().removeprefix("features:")) in supplied:
        return Supplied(features=name)
    if asked is None and supplied and not columns & {"audio", "video"}:
        if len(supplied) == 1:
            return Supplied(features=supplied[0])
        raise DataError(
            f"The manifest has no audio to make '{usual}' from. Name one of its feature sets: "
            f"--descriptors {' or '.join(supplied)}."
        )
    if asked not in (None, usual):
        raw, place = str(asked), Place("", Path.cwd(), {})
    entry = StreamEntry(InputOptions(descriptors=raw), [], place)
    return entry.descriptors("the manifest", recordings)


def _levels(voices: list[Voice], shared: Spread) -> tuple[int, dict[Voice, Levels]]:
    """Extract the descriptors. Returns the most frames that a voice has, and each one's levels."""
    extract([voice.description for voice in voices], shared)
    found = dict(zip(voices, shared(levels_of, voices, "Reading speech"), strict=True))
    faults = [
        f"{voice.origin}: the turns of '{voice.speaker}' in conversation '{voice.conversation}' "
        f"hold {count} frames, and at least {LEAST_FRAMES} that vary are needed. Check the "
        "recording, and that the descriptors have frames over time."
        for voice, (count, levels) in found.items()
        if count < LEAST_FRAMES or not levels.deviation.any()
    ]
    if faults:
        raise DataError(*faults)
    longest = max(count for count, _ in found.values())
    return longest, {voice: levels for voice, (_, levels) in found.items()}


def _conversations(talk: Talk) -> set[str]:
    return {voice.conversation for voice in talk}


def _strangers(group: list[Dyad]) -> Iterator[Talk]:
    for row, column in product(group, repeat=2):
        if row is not column:
            yield from pairings(group, row, column)


def _measure(
    pairs: list[Pair], size: int, options: AutoencoderOptions, seed: int, shared: Spread
) -> Courses:
    size = min(max(size, 1), _PAIRS_IN_A_BATCH)
    batches = [pairs[first : first + size] for first in range(0, len(pairs), size)]
    measure = partial(courses, options=options, seed=seed)
    found = (both for one in shared(measure, batches, "Training batches") for both in one)
    return {
        frozenset(pair.voices): dict(zip(pair.voices, both, strict=True))
        for pair, both in zip(pairs, found, strict=True)
    }


def _mean_slopes(group: list[Dyad], found: Courses) -> np.ndarray:
    """[first speaker's dyad, second speaker's dyad], with the real pairs on the diagonal."""

    def mean(row: Dyad, column: Dyad) -> float:
        pairs = (found[frozenset(talk)] for talk in pairings(group, row, column))
        return float(np.mean([course.slope for both in pairs for course in both.values()]))

    return np.array([[mean(row, column) for column in group] for row in group])


def _sides(talks: list[Talk], found: Courses) -> Iterator[tuple[Voice, Voice, Course]]:
    for talk in talks:
        for voice, partner in (talk, talk[::-1]):
            yield voice, partner, found[frozenset(talk)][voice]


def _slope_rows(talks: list[Talk], found: Courses) -> Iterator[dict[str, Any]]:
    for voice, partner, course in _sides(talks, found):
        yield {
            "conversation": voice.conversation,
            "speaker": voice.speaker,
            "slope": course.slope,
            "intercept": course.intercept,
            "partner": partner.speaker,
            "culture": culture_of((voice, partner)),
            "speech_seconds": round(voice.seconds, 3),
            "overlap_seconds": round(voice.overlap, 3),
            "own_error": course.own_error,
            "rounds": course.rounds,
        }


def _curves(talks: list[Talk], found: Courses) -> Iterator[pd.DataFrame]:
    for voice, _, course in _sides(talks, found):
        minute, error = course.curve.T
        who = {"conversation": voice.conversation, "speaker": voice.speaker}
        yield pd.DataFrame(who | {"minute": minute, "error": error})


def _stand_in_table(strangers: list[Talk], found: Courses) -> pd.DataFrame:
    rows = [
        (voice.conversation, voice.speaker, course.slope, other.speaker, other.conversation)
        for voice, other, course in _sides(strangers, found)
    ]
    columns = ["conversation", "speaker", "slope", "stand_in", "stand_in_conversation"]
    return pd.DataFrame(rows, columns=columns)
