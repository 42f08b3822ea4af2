"""The predict stage, and the dev score that early stopping watches."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from emolife.benchmark.alignment import predictions_at
from emolife.benchmark.checkpoints import Checkpoint
from emolife.benchmark.examples import sequences
from emolife.benchmark.parts import Part
from emolife.benchmark.stages import Lesson, Predict
from emolife.benchmark.workbench import Workbench
from emolife.models.batches import Inputs
from emolife.models.model import Model
from emolife.models.targets import output_columns
from emolife.reports.metrics import METRICS
from emolife.reports.scoring import score
from emolife.scenarios.frames import Trace


class _Pairs(NamedTuple):
    """One target's labels as given, each with the model's prediction."""

    target: str
    recordings: np.ndarray  # positions in the part
    times: np.ndarray  # NaN for clips
    gold: np.ndarray  # numbers, or positions in `classes`
    prediction: np.ndarray
    classes: list[str]


def predict(stage: Predict, bench: Workbench) -> None:
    model = Checkpoint.load(stage.blueprint, stage.weights, bench).model
    inputs = sequences(stage.part, stage.encoders, bench)
    tables = [_table(pairs, stage.part) for pairs in _paired(model, stage.part, inputs)]
    table = pd.concat(tables, ignore_index=True)
    table.to_parquet(bench.scratch / "predictions.parquet", index=False, compression="zstd")
    bench.record["scores"] = score(table)


def dev_judge(lesson: Lesson, stop_on: str, bench: Workbench) -> Callable[[Model], float]:
    """The mean dev score over the lesson's experiences and targets; higher is better."""
    dev = [(part, sequences(part, lesson.encoders, bench)) for part in lesson.dev]

    def judge(model: Model) -> float:
        values = []
        for part, inputs in dev:
            for pairs in _paired(model, part, inputs):
                metric = METRICS["uar" if pairs.classes else stop_on]
                value = metric.function(pairs.gold, pairs.prediction)
                values.append(value if metric.higher_is_better else -value)
        return float(np.mean(values))

    return judge


def _paired(model: Model, part: Part, inputs: Sequence[Inputs]) -> Iterator[_Pairs]:
    outputs = model.predict(inputs)
    for _, target, columns in output_columns(model.targets):
        labels = part.labels.get(target.name, ())
        # A class that the model has not met stays in the gold standard, as a miss.
        named = (label for label in labels if isinstance(label, str))
        classes = list(dict.fromkeys([*target.classes, *named]))
        pieces = []
        for index, label in enumerate(labels):
            output = outputs[index][:, columns]
            if isinstance(label, Trace):
                labelled = np.isfinite(label.values)
                times, delay = label.times[labelled], part.delay[target.name]
                shifted = predictions_at(times, output[:, 0], part.rate, delay)
                pieces.append((np.full(len(times), index), times, label.values[labelled], shifted))
            elif isinstance(label, str):
                pieces.append(([index], [np.nan], [classes.index(label)], [output[0].argmax()]))
            elif label is not None:
                pieces.append(([index], [np.nan], [label], [output[0, 0]]))
        if pieces:
            recordings, times, gold, prediction = map(np.concatenate, zip(*pieces, strict=True))
            yield _Pairs(target.name, recordings, times, gold, prediction, classes)


def _table(pairs: _Pairs, part: Part) -> pd.DataFrame:
    def named(names: Sequence[str], positions: np.ndarray) -> pd.Series:
        return pd.Series(names, dtype="string").take(positions).reset_index(drop=True)

    table = pd.DataFrame(
        {
            "recording": named(part.names, pairs.recordings),
            "speaker": named(part.speakers, pairs.recordings),
            "time": pairs.times,
            "target": pairs.target,
            "gold": np.nan if pairs.classes else pairs.gold,
            "prediction": np.nan if pairs.classes else pairs.prediction.astype(np.float64),
        }
    )
    for column, values in (("gold_class", pairs.gold), ("predicted_class", pairs.prediction)):
        table[column] = named(pairs.classes, values) if pairs.classes else pd.Series(dtype="string")
    return table
