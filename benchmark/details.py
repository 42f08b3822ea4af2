"""A sample of a model's by-products, such as its embeddings, for the report to draw."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from emolife.benchmark.examples import labels_of
from emolife.benchmark.parts import Part
from emolife.models.batches import Inputs
from emolife.models.model import Model, evaluating

MOST_ROWS = 500


def write_details(model: Model, part: Part, inputs: Sequence[Inputs], path: Path) -> None:
    """Rows of `recording`, `time`, `label:TARGET` and a vector per detail. No details, no file."""
    device = next(model.parameters()).device
    chosen = _evenly(len(inputs), MOST_ROWS)
    rows = []
    with evaluating(model), torch.no_grad():
        for index in chosen:
            if not (details := model.details(inputs[index].to(device))):
                return
            labels = labels_of(part, index, inputs[index], model.targets).numpy()
            for step in _evenly(len(labels), MOST_ROWS // len(chosen)):
                row = {"recording": part.names[index], "time": step / part.rate}
                for target, label in zip(model.targets, labels[step], strict=True):
                    named = target.classes and not np.isnan(label)
                    row[f"label:{target.name}"] = target.classes[int(label)] if named else label
                vectors = {
                    name: (one[0].mean(0) if part.per_clip else one[0, step]).cpu().numpy()
                    for name, one in details.items()
                }
                rows.append(row | vectors)
    pd.DataFrame(rows).to_parquet(path, index=False, compression="zstd")


def _evenly(count: int, most: int) -> list[int]:
    return ((np.arange(taken := min(count, most)) + 0.5) * count / taken).astype(int).tolist()
