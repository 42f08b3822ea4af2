"""A results folder, opened for reading."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

from emolife.reports.folder import ResultsFolder
from emolife.reports.record import StudyRecord


@dataclass(frozen=True, eq=False)
class Results:
    """A study and its scores: a row per number, with the columns of `scores.csv`."""

    folder: ResultsFolder
    study: StudyRecord
    scores: pd.DataFrame

    @classmethod
    def open(cls, path: Path | str) -> "Results":
        folder = ResultsFolder.open(Path(path))
        return cls(folder, *folder.read_scores())

    def importances(self, stage: str) -> dict[str, np.ndarray]:
        """Each parameter's importance to the experience that a consolidate stage measured."""
        return load_file(self.folder.stage(stage) / "importances.safetensors")
