"""The calibrate and predict stages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from emolife.benchmark.checkpoints import Checkpoint
from emolife.benchmark.details import write_details
from emolife.benchmark.examples import sequences
from emolife.benchmark.judging import Gold, gold_of
from emolife.benchmark.stages import Calibrate, Predict
from emolife.benchmark.workbench import Workbench
from emolife.models.catalogue import PostProcessing
from emolife.models.post_processing import Chain, fit_chain
from emolife.reports.metrics import ccc
from emolife.reports.scoring import score

Outputs = Sequence[np.ndarray]


def calibrate(stage: Calibrate, bench: Workbench) -> None:
    model = Checkpoint.load(stage.blueprint, stage.weights, bench).model
    dev = defaultdict(list)
    for part in stage.dev:
        outputs = model.predict(sequences(part, stage.encoders, bench))
        for gold in gold_of(part, model.targets):
            if not gold.classes:
                dev[gold.target.name].append((gold, outputs))
    bench.record["chains"] = {
        name: asdict(best_chain(own, stage.options)) for name, own in dev.items()
    }


def best_chain(dev: Sequence[tuple[Gold, Outputs]], options: PostProcessing) -> Chain:
    """One for all the experiences of a joint lesson, by their mean CCC."""
    ends = np.cumsum([len(gold.values) for gold, _ in dev])[:-1]

    def mean_ccc(predictions: np.ndarray) -> float:
        pairs = zip(dev, np.split(predictions, ends), strict=True)
        return float(np.mean([ccc(gold.values, own) for (gold, _), own in pairs]))

    return fit_chain(
        options,
        np.concatenate([gold.values for gold, _ in dev]),
        lambda chain: np.concatenate([gold.predictions(outputs, chain) for gold, outputs in dev]),
        mean_ccc,
    )


def predict(stage: Predict, bench: Workbench) -> None:
    model = Checkpoint.load(stage.blueprint, stage.weights, bench).model
    inputs = sequences(stage.part, stage.encoders, bench)
    outputs, tables = model.predict(inputs), []
    for gold in gold_of(stage.part, model.targets):
        tables.append(table := _table(gold, gold.predictions(outputs)))
        if key := stage.calibrations.get(gold.target.name):
            chain = Chain(**bench.folder.record(key)["chains"][gold.target.name])
            table["prediction_raw"] = table["prediction"]
            table["prediction"] = gold.predictions(outputs, chain)
    table = pd.concat(tables, ignore_index=True)
    table.to_parquet(bench.scratch / "predictions.parquet", index=False, compression="zstd")
    bench.record["scores"] = score(table)
    write_details(model, stage.part, inputs, bench.scratch / "details.parquet")


def _table(gold: Gold, predictions: np.ndarray) -> pd.DataFrame:
    def named(names: Sequence[str], positions: np.ndarray) -> pd.Series:
        return pd.Series(names, dtype="string").take(positions).reset_index(drop=True)

    recordings = np.repeat(list(gold.times), [len(times) for times in gold.times.values()])
    table = pd.DataFrame(
        {
            "recording": named(gold.part.names, recordings),
            "speaker": named(gold.part.speakers, recordings),
            "time": np.concatenate(list(gold.times.values())),
            "target": gold.target.name,
            "gold": np.nan if gold.classes else gold.values,
            "prediction": np.nan if gold.classes else predictions,
        }
    )
    for column, values in (("gold_class", gold.values), ("predicted_class", predictions)):
        table[column] = named(gold.classes, values) if gold.classes else pd.Series(dtype="string")
    return table
