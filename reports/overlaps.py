"""Which parameters matter to which networks: the counts in the Venn diagrams."""

import numpy as np
import pandas as pd

from emolife.reports.record import PER_FOLD, OverlapRecord
from emolife.reports.results import Results

# In matplotlib-venn's order: bit 1 is the first set, bit 2 the second and bit 4 the third.
REGIONS = [
    "first",
    "second",
    "first_and_second",
    "after",
    "first_and_after",
    "second_and_after",
    "all_three",
]


def stages(overlap: OverlapRecord) -> list[str]:
    return [
        overlap.first_only,
        overlap.second_only,
        overlap.second_after_first_without,
        overlap.second_after_first_with,
    ]


def available(results: Results) -> list[OverlapRecord]:
    """The selected settings' overlaps whose importances are in the folder."""
    winners = _first_fold_winners(results) if results.study.folds > 1 else results.winners
    return [
        overlap
        for overlap in results.study.overlaps
        if winners.get((overlap.strategy, overlap.input, overlap.model, ">".join(overlap.order)))
        == overlap.setting
        and all(map(results.has_importances, stages(overlap)))
    ]


def _first_fold_winners(results: Results) -> dict[tuple[str, str, str, str], str]:
    """The diagrams are of the first fold, whose winner's stages open the selected rows' `stage`."""
    contest = ["strategy", "input", "model", "order"]
    rows = results.scores.assign(stage=results.scores["stage"].str.extract(r"(\S+)", expand=False))
    rows = rows[[*contest, "setting", "selected", "stage"]].drop_duplicates()
    chosen = rows.loc[rows["selected"].astype(bool), [*contest, "stage"]].assign(won=True)
    rows = rows[rows["setting"] != PER_FOLD].merge(chosen, how="left")
    won = rows["won"].notna().groupby([rows[key] for key in [*contest, "setting"]]).all()
    return {key[:-1]: key[-1] for key in won.index[won]}


def important(values: np.ndarray, share: float, threshold: float | None) -> np.ndarray:
    """Which values exceed the threshold, or else are in the top share. Ties at the cut are out."""
    if threshold is None:
        left_out = values.size - round(share * values.size)
        threshold = np.partition(values, left_out - 1)[left_out - 1] if left_out else 0
    return values > threshold


def count_regions(
    results: Results, overlap: OverlapRecord, share: float, threshold: float | None
) -> pd.DataFrame:
    """Two rows, without and with the strategy, of the parameters in each region and no other."""
    networks = [results.importances(stage) for stage in stages(overlap)]
    shapes = ({(name, array.shape) for name, array in network.items()} for network in networks)
    common = [name for name, _ in sorted(set.intersection(*shapes))]
    first, second, *afters = (
        important(np.concatenate([[], *(net[name].ravel() for name in common)]), share, threshold)
        for net in networks
    )
    counts = [np.bincount(first + 2 * second + 4 * after, minlength=8) for after in afters]
    which = overlap.model_dump(include={"strategy", "setting", "seed"})
    table = pd.DataFrame(which | {"with_strategy": [False, True]})
    return table.join(pd.DataFrame(counts, columns=["none", *REGIONS]))
