"""A study's data as a plain Avalanche benchmark, for use without the rest."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from avalanche.benchmarks import CLScenario

from emolife.benchmark.data import load_data
from emolife.benchmark.examples import examples, sequences, training_examples
from emolife.benchmark.parts import Part
from emolife.benchmark.plan import first_lineage
from emolife.benchmark.running import complete
from emolife.benchmark.scheduler import spread
from emolife.benchmark.study import load_study
from emolife.benchmark.workbench import Workbench
from emolife.benchmark.workers import workers_for
from emolife.models.batches import Example, collate
from emolife.reports.folder import ResultsFolder
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.stream import as_benchmark


def avalanche_benchmark(
    study: Path | str | Mapping[str, Any],
    *,
    input: str | None = None,
    order: Sequence[str] | None = None,
    fold: int = 1,
    jobs: int | None = None,
) -> CLScenario:
    """The streams `train`, `dev` and `test`, by default for the study's first input and order.

    `dev` is the partition that chooses, and `test` the one that is reported, followed by the
    experiences that are only scored. Batches are as in `emolife.models.batches`, with traces
    moved earlier by their delay. The benchmark's `targets` name the labels' columns.
    """
    checked = load_study(study)
    input, order = input or checked.compared_inputs[0], tuple(order or checked.orders[0])
    learned = [name for name, options in checked.experiences.items() if options.train]
    for name, known in [(input, checked.compared_inputs), *((one, learned) for one in order)]:
        if name not in known:
            raise DataError(f"The study has no '{name}' to learn with. {suggestion(name, known)}")
    with workers_for(jobs) as workers, TemporaryDirectory() as scratch:
        folds = load_data(checked, partial(spread, workers))
        if not 1 <= fold <= len(folds):
            raise DataError(f"The study's folds are numbered 1 to {len(folds)}, not {fold}.")
        lineage = first_lineage(checked, folds[fold - 1], input)
        learner = lineage.acquainted(order)
        experiences, targets = lineage.fold.experiences, learner.targets
        only_scored = [
            name
            for name in experiences
            if name not in learned and checked.streams_of(name, input) in learner.inputs
        ]
        parts = {
            "train": [lineage.part(name, "train") for name in order],
            "dev": [lineage.part(name, experiences[name].chooses_on) for name in order],
            "test": [
                lineage.part(one, experiences[one].reports_on) for one in (*order, *only_scored)
            ],
        }
        encoders = lineage.encoders(dict(learner.encoders), *chain(*parts.values()))
        with ResultsFolder.claim(Path(scratch)) as folder:
            if failures := complete(lineage.stages, folds, folder, workers, "cpu"):
                raise DataError(*(f"{one.description}: {one.error}" for one in failures))
            bench = Workbench(folder, folder.path, {}, "cpu")

            def made(stream: str, part: Part) -> list[Example]:
                if stream == "train":
                    return training_examples(part, encoders, targets, lineage.training, bench)
                return examples(part, sequences(part, encoders, bench), targets)

            streams = {name: [made(name, part) for part in own] for name, own in parts.items()}
    benchmark = as_benchmark(streams, collate)
    benchmark.targets = targets
    return benchmark
