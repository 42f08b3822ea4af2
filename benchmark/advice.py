"""What to tell someone who has just added a corpus: how it fits the study, and what to write."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from emolife.benchmark.study import Study, load_study
from emolife.benchmark.study_text import entry_line
from emolife.scenarios.assembly import load_experiences, targets_of
from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.corpora.catalogue import Corpus
from emolife.scenarios.corpora.contents import Contents
from emolife.scenarios.experience import Experience
from emolife.scenarios.faults import DataError
from emolife.scenarios.names import TARGETS, naming

MOST_PROBLEMS = 5


def usual_targets(contents: Contents) -> list[str]:
    dimensions = sorted({"arousal", "valence"}.intersection(contents.targets))
    known = [target for target in contents.targets if target in TARGETS]
    return dimensions or known[:1] or (list(contents.targets) if len(contents.targets) == 1 else [])


def review(
    path: Path, name: str, parts: list[str], contents: Contents
) -> tuple[list[str], list[str]]:
    """Notes on the new experiences, and the problems that keep the study from running."""
    notes: list[str] = []
    try:
        study = load_study(path)
        targets = targets_of(study.experiences[parts[0]], study.targets)
        _refuse_lacking_targets(name, targets, contents)
        notes += _lacking_classes(name, targets, contents)
        experiences = load_experiences(study.experiences, study.targets, study.folds)[0]
        notes += [note for part in parts for note in experiences[part].notes]
        _refuse_lacking_signals(study, parts[0], experiences, contents)
    except DataError as error:
        more = len(error.faults) - MOST_PROBLEMS
        rest = [f"`emolife check` lists {more:,} more."] if more > 0 else []
        return notes, [*error.faults[:MOST_PROBLEMS], *rest]
    return notes, []


def next_steps(study: Path, name: str, options: Corpus, contents: Contents) -> Iterator[str]:
    if len(contents.cultures) > 1 and not options.split_by:
        yield (
            f"{name} pools {len(contents.cultures)} cultures. "
            "For an experience each, give it `split_by: culture`."
        )
    if contents.traces and not options.delay:
        yield f"If its ratings lag the signal, give {name} the seconds, as in `delay: 2.0`."
    yield shlex.join(["emolife", "check", str(study)])


def _refuse_lacking_targets(
    name: str, targets: Mapping[str, TargetOptions], contents: Contents
) -> None:
    offered = (*contents.targets, *contents.columns)
    lacking = [target for target in targets if not naming(target, offered)]
    own = [target for target in targets if target not in lacking] or usual_targets(contents)
    if lacking and own:  # else its labels may be raters' columns, which loading explains
        raise DataError(
            f"The study predicts {' and '.join(lacking)}, which {name} lacks: it has "
            f"{', '.join(contents.targets or own)}. Give {name} `{entry_line('targets', own)}` to "
            "learn it as a task of its own, or change the study's `targets`."
        )


def _lacking_classes(
    name: str, targets: Mapping[str, TargetOptions], contents: Contents
) -> Iterator[str]:
    for target, options in targets.items():
        own = {options.merge.get(word, word) for word in contents.classes.get(target, ())}
        if own and (lacking := [word for word in options.classes or () if word not in own]):
            yield (
                f"{name} has no clips of the study's {target} classes {', '.join(lacking)}. "
                f"If it has another word for one, write `merge: {{WORD: {lacking[0]}}}` "
                f"under the study's {target}."
            )


def _refuse_lacking_signals(
    study: Study, name: str, experiences: Mapping[str, Experience], contents: Contents
) -> None:
    everything = [one for experience in experiences.values() for one in experience.recordings]
    has = {*contents.media, *(f"features:{features}" for features in contents.features)}
    for compared in study.compared_inputs:
        for stream in study.streams_of(name, compared):
            method = study.streams[stream].descriptors(
                name, experiences[name].recordings, everything
            )
            if has.isdisjoint(map(method.column, method.signals())):
                raise DataError(
                    f"The input '{stream}' needs {method.column(method.signals()[0])}, which "
                    f"{name} lacks: it has {', '.join(sorted(has))}. Add an input whose "
                    f"`descriptors` it has, and name that in {name} as `input: NAME`."
                )
