"""Scoring one model's predictions for one partition."""

from typing import Any

import numpy as np
import pandas as pd

from emolife.reports.metrics import METRICS, ccc


def score(predictions: pd.DataFrame) -> list[dict[str, Any]]:
    """Every metric that suits each target, over the concatenated partition.

    `predictions` has a row per labelled frame or clip and target: `recording`, `time` (NaN for
    clips), `target`, and either the numbers `gold` and `prediction` or the text `gold_class` and
    `predicted_class`. Each result has the keys `target`, `metric` and `value`. Where
    post-processing has left a `prediction_raw`, that is scored too, as `ccc_raw` and so on.
    """
    codes, targets = pd.factorize(predictions["target"])
    return [
        {"target": target, "metric": metric, "value": value}
        for code, target in enumerate(targets)
        for metric, value in _score_target(predictions, np.flatnonzero(codes == code)).items()
    ]


def _score_target(predictions: pd.DataFrame, rows: np.ndarray) -> dict[str, float]:
    def column(name: str) -> pd.Series:
        return predictions[name].take(rows)

    for_classes = bool(column("gold_class").notna().any())
    if for_classes:
        codes, _ = pd.factorize(pd.concat([column("gold_class"), column("predicted_class")]))
        gold, prediction = np.where(codes < 0, np.nan, codes).reshape(2, -1)
    else:
        gold, prediction = (column(name).to_numpy(np.float64) for name in ("gold", "prediction"))
    values = {
        name: metric.function(gold, prediction)
        for name, metric in METRICS.items()
        if metric.for_classes == for_classes
    }
    if not for_classes and column("time").notna().any():
        recordings, _ = pd.factorize(column("recording"))
        values["ccc_per_recording"] = _mean_ccc(gold, prediction, recordings)
    if "prediction_raw" in predictions and (raw := column("prediction_raw")).notna().any():
        numeric = {name: metric for name, metric in METRICS.items() if not metric.for_classes}
        values |= {
            f"{name}_raw": one.function(gold, raw.to_numpy()) for name, one in numeric.items()
        }
    return values


def _mean_ccc(gold: np.ndarray, prediction: np.ndarray, recordings: np.ndarray) -> float:
    labelled = np.flatnonzero(np.isfinite(gold))
    by_recording = labelled[np.argsort(recordings[labelled], kind="stable")]
    starts = np.flatnonzero(np.diff(recordings[by_recording])) + 1
    return float(
        np.mean([ccc(gold[rows], prediction[rows]) for rows in np.split(by_recording, starts)])
    )
