"""Models, inputs and strategies side by side: their final means, and paired differences."""

from math import nan

import pandas as pd

from emolife.reports import wording
from emolife.reports.expected import over_seeds
from emolife.reports.layout import blocks_of
from emolife.reports.metrics import METRICS
from emolife.reports.record import StudyRecord
from emolife.reports.results import Results
from emolife.reports.summary import RAW, minus
from emolife.reports.typeset import Table

GAIN = "gain"

_RAW_MEANS = f"{RAW.title()} is the reported score before post-processing"
_KEYS = ["strategy", "input", "model", "order", "seed", "experience", "target"]


def final_scores(results: Results) -> pd.DataFrame:
    """The final scores on what was learned. `kind` names the partitions, or is `raw`."""
    study = results.study
    learned = [e for e in study.experiences if e.learned]
    kinds = {wording.reported_on(study, results.reported): results.reported}
    if all(e.reports_on == "test" for e in learned):
        kinds = {wording.marked_dev(study, learned): results.development} | kinds
    if study.post_processed:
        kinds[RAW] = results.unprocessed.reported
    rows = pd.concat(one.assign(kind=kind) for kind, one in kinds.items())
    return rows[rows["final"] & (rows["position"] > 0)]


def main_axis(study: StudyRecord) -> tuple[str, str]:
    """Of model and input, the one that has more entries, and the other."""
    return ("model", "input") if len(study.models) >= len(study.inputs) else ("input", "model")


def models_table(results: Results) -> Table:
    study, rows = results.study, final_scores(results)
    reported = rows[rows["kind"] == wording.reported_on(study, results.reported)]
    gains = minus(reported, rows[rows["kind"] == RAW], _KEYS).assign(kind=GAIN)
    main, other = main_axis(study)
    rows = pd.concat([rows, gains])
    rows = rows.assign(row=rows[main], block=_context(study, rows, [other, "strategy"]))
    caption = (
        f"The final mean of each {main}. {wording.spread(study)} The best is bold. "
        + f"{_RAW_MEANS}, and {GAIN} is what that adds. " * study.post_processed
        + wording.fitted_on_dev(study)
    )
    return _table(study, "models", caption.strip(), main.title(), rows, ranked=True)


def differences_table(results: Results) -> Table:
    """For the study's `compare` pairs, which are of strategies, of models or of inputs."""
    study, rows = results.study, final_scores(results)
    parts = []
    for first, second in study.compare:
        column = next(c for c in _KEYS if {first, second} <= set(study.entries(c)))
        keys = [key for key in [*_KEYS, "kind"] if key != column]
        pairs = minus(rows[rows[column] == first], rows[rows[column] == second], keys)
        context = _context(study, pairs, keys[:2])
        parts.append(pairs.assign(row=f"{first} minus {second}", block=context))
    caption = (
        "Differences in the final mean, taken within each seed. "
        f"{wording.spread(study)} They are not tested for significance. "
        + f"{_RAW_MEANS}. " * study.post_processed
        + wording.fitted_on_dev(study)
    )
    return _table(study, "differences", caption.strip(), "Pair", pd.concat(parts), ranked=False)


def _context(study: StudyRecord, rows: pd.DataFrame, columns: list[str]) -> list[str]:
    varying = [column for column in columns if len(study.entries(column)) > 1]
    return ["; ".join(names) for names in rows[varying].to_numpy()]


def _table(
    study: StudyRecord, name: str, caption: str, heading: str, rows: pd.DataFrame, ranked: bool
) -> Table:
    cells = over_seeds(rows, ["block", "row", "target", "kind"])
    present = set(zip(cells["target"], cells["kind"], strict=True))
    columns = {
        f"{target} {kind}": (f"{target} ({METRICS[metric].title})", kind)
        for target, metric in study.targets.items()
        for kind in cells["kind"].unique()
        if (target, kind) in present and (metric == "ccc" or kind not in (RAW, GAIN))
    }
    signs = {key: 1 if ranked and kind != GAIN else nan for key, (_, kind) in columns.items()}
    blocks = blocks_of(cells.assign(column=cells["target"] + " " + cells["kind"]), signs)
    return Table((name,), caption, [("", heading), *columns.values()], blocks, cells)
