"""From finished stages to the rows of `scores.csv`, with each sweep's winner marked."""

import pandas as pd

from emolife.benchmark.plan import Cell
from emolife.reports.folder import ResultsFolder
from emolife.reports.record import PER_FOLD
from emolife.reports.scoring import score

HEADLINE_METRICS = {False: "ccc", True: "uar"}  # by whether the target has classes

_CONTEST = ["strategy", "input", "model", "order", "fold"]
_RUN = ["input", "model", "order", "seed", "step", "learned", "experience", "partition"]
COLUMNS = ["strategy", "setting", "selected", *_RUN, "target", "metric", "value", "fit", "stage"]


def gather_scores(planned: list[Cell], folder: ResultsFolder) -> pd.DataFrame:
    cells = pd.DataFrame(planned, columns=Cell._fields)
    records = {key: folder.finished(key) for key in cells["stage"].unique()}
    values = pd.DataFrame(
        [{"stage": key, **row} for key, one in records.items() if one for row in one["scores"]],
        columns=["stage", "target", "metric", "value"],
    ).astype({"value": float})
    cells["selected"] = _selected(cells, values)
    if cells["fold"].max() > 1:
        return _pooled(cells, {key for key, record in records.items() if record}, folder)
    return cells.merge(values, on=["stage", "target"])[COLUMNS]


def _selected(cells: pd.DataFrame, values: pd.DataFrame) -> pd.Series:
    """The best mean dev score wins, the first of equals. A setting with a gap cannot win.

    Each fold chooses for itself, because its dev speakers are other folds' test speakers.
    """
    headline = values[values["metric"].isin(HEADLINE_METRICS.values())]
    deciding = cells[cells["decides"]].merge(headline, on=["stage", "target"], how="left")
    by_setting = deciding.groupby([*_CONTEST, "setting"], sort=False)["value"]
    means = by_setting.mean().where(by_setting.count() == by_setting.size())
    contests = means.groupby(_CONTEST, sort=False)
    wins = (contests.rank(method="first", ascending=False) == 1) | (contests.transform("size") == 1)
    return cells.join(wins.rename("wins"), on=[*_CONTEST, "setting"])["wins"].astype(bool)


def _pooled(cells: pd.DataFrame, finished: set[str], folder: ResultsFolder) -> pd.DataFrame:
    """Scores over all the folds' predictions, for each setting and for each fold's winner."""
    swept = cells.groupby(_CONTEST)["setting"].transform("nunique") > 1
    winners = cells[swept & cells["selected"]].assign(setting=PER_FOLD)
    settings = cells.assign(selected=~swept)
    pools = pd.concat([settings, winners]).query("stage in @finished")
    columns = ["strategy", "setting", "selected", *_RUN, "target"]
    scored: dict[tuple[str, ...], list[dict[str, object]]] = {}
    rows = []
    for names, pool in pools.groupby(columns, sort=False):
        if len(pool) == cells["fold"].max():
            stages = tuple(pool["stage"])
            if stages not in scored:
                files = [folder.stage(key) / "predictions.parquet" for key in stages]
                scored[stages] = score(pd.concat(map(pd.read_parquet, files), ignore_index=True))
            keys = {"fit": " ".join(pool["fit"]), "stage": " ".join(stages)}
            row = dict(zip(columns, names, strict=True)) | keys
            rows += [row | one for one in scored[stages] if one["target"] == row["target"]]
    return pd.DataFrame(rows, columns=COLUMNS)
