"""Venn diagrams of the parameters that matter to three networks (thesis Fig. 4.14)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib_venn import venn3, venn3_circles
from matplotlib_venn.layout.venn3 import DefaultLayoutAlgorithm

from emolife.reports import style
from emolife.reports.overlaps import REGIONS, count_regions
from emolife.reports.record import OverlapRecord
from emolife.reports.results import Results
from emolife.reports.style import DOUBLE_COLUMN, SINGLE_COLUMN, ReportFigure, wrapped

# Circles to scale hide their counts exactly where sets nearly coincide, so shading shows size.
_LAYOUT = DefaultLayoutAlgorithm(fixed_subset_sizes=(14, 14, 5, 14, 5, 5, 7))
_OUTLINES: list[dict[str, Any]] = [
    {"color": "#332288", "linestyle": "-"},
    {"color": "#999933", "linestyle": "--"},
    {"color": style.INK, "linestyle": ":"},
]


def venn_figure(
    results: Results,
    overlaps: list[OverlapRecord],
    share: float = 0.1,
    threshold: float | None = None,
) -> ReportFigure:
    """Diagrams without and with each strategy, for overlaps of one network, order and seed."""
    data = pd.concat(count_regions(results, overlap, share, threshold) for overlap in overlaps)
    network = overlaps[0]
    first, second = network.order[:2]
    total = data[["none", *REGIONS]].iloc[0].sum()
    rule = f"the top {100 * share:g}%" if threshold is None else f"those above {threshold:g}"
    subject = (
        f"{', '.join(network.targets)}; {network.input}; {network.model}; "
        f"{' > '.join(network.order)}; seed {network.seed}. "
        f"Important: {rule} of {total:,} shared parameters. Areas are not to scale"
    )
    caption = (
        "How many parameters are important to one, two or all three networks; darker is more. "
        "The networks that learned one experience are the same on both sides of a pair."
    )
    columns = 2 if len(overlaps) == 1 else 4
    size = (SINGLE_COLUMN if columns == 2 else DOUBLE_COLUMN, 1.6)
    with style.drawing(results.study, size, data, subject, caption) as figure:
        panels = figure.panels(len(data), columns)
        for axes, (_, row) in zip(panels, data.iterrows(), strict=True):
            _draw(axes, row, first, data[REGIONS].to_numpy().max())
        sets = [f"{first} only", f"{second} only", f"{second} after {first}"]
        lines = (Line2D([], [], **outline) for outline in _OUTLINES)
        figure.add_key(dict(zip(sets, lines, strict=True)))
    return figure


def _draw(axes: Axes, row: pd.Series, first: str, largest: int) -> None:
    counts = tuple(row[REGIONS])
    diagram = venn3(
        counts, None, ax=axes, layout_algorithm=_LAYOUT, subset_label_formatter="{:,}".format
    )
    for patch, label, count in zip(diagram.patches, diagram.subset_labels, counts, strict=True):
        patch.set(alpha=None, facecolor=to_rgba("#4292c6", 0.6 * count / max(largest, 1)))
        label.set_size(5.5)
    centres = np.array([centre.asarray() for centre in diagram.centers])
    for region, outsider in (("011", 0), ("101", 1), ("110", 2)):  # clear of the outlines
        away = centres.mean(axis=0) - centres[outsider]
        diagram.get_label_by_id(region).set_position(centres.mean(axis=0) + 1.25 * away)
    circles = venn3_circles(counts, ax=axes, layout_algorithm=_LAYOUT, linewidth=1)
    for circle, outline in zip(circles, _OUTLINES, strict=True):
        circle.set(fill=False, **outline)
    axes.set_anchor("N")  # so that the layout counts the title
    axes.autoscale()
    axes.margins(0.02)
    kept = row["first_and_after"] + row["all_three"]
    of_first = kept + row["first"] + row["first_and_second"]
    lines = [
        f"{'with' if row['with_strategy'] else 'without'} {row['strategy']}",
        f"keeps {kept / of_first:.0%} of {first}'s" if of_first else f"none matter to {first}",
    ]
    axes.set_title("\n".join(wrapped(line, 1.55) for line in lines), size=7, pad=3)
