"""A results folder, opened for reading."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

from emolife.reports.expected import expected
from emolife.reports.folder import ResultsFolder
from emolife.reports.record import StudyRecord

_IMPORTANCES = "importances.safetensors"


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

    @cached_property
    def reported(self) -> pd.DataFrame:
        """The selected settings' headline scores on the reported partitions, NaN where lacking."""
        return self._selected({e.name: e.reports_on for e in self.study.experiences})

    @cached_property
    def development(self) -> pd.DataFrame:
        """The same on the dev partitions."""
        return self._selected({e.name: "dev" for e in self.study.experiences})

    @cached_property
    def tried(self) -> pd.DataFrame:
        """Every setting's final scores on the partitions that choose between settings."""
        entries = [(s.label, name) for s in self.study.strategies for name in s.settings or [""]]
        rows = expected(
            self.study,
            self.scores,
            {e.name: e.chooses_on for e in self.study.experiences},
            pd.DataFrame(entries, columns=["strategy", "setting"]),
        )
        return rows[rows["final"] & (rows["position"] > 0)]

    @cached_property
    def winners(self) -> dict[tuple[str, str, str, str], str]:
        """The selected setting of each strategy, input, model and order that has one."""
        columns = ["strategy", "input", "model", "order", "setting"]
        rows = self.scores.loc[self.scores["selected"].astype(bool), columns].drop_duplicates()
        return {row[:-1]: row[-1] for row in rows.itertuples(index=False)}

    def importances(self, stage: str) -> dict[str, np.ndarray]:
        """Each parameter's importance to the experience that a consolidate stage measured."""
        return load_file(self.folder.stage(stage) / _IMPORTANCES)

    def has_importances(self, stage: str) -> bool:
        return (self.folder.stage(stage) / _IMPORTANCES).is_file()

    def _selected(self, partitions: dict[str, str]) -> pd.DataFrame:
        entries = pd.DataFrame({"strategy": [s.label for s in self.study.strategies]})
        return expected(self.study, self.scores, partitions, entries.assign(selected=True))
