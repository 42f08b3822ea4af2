"""Figures that set models side by side: their scores, and their shares in a late fusion."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from emolife.reports import style
from emolife.reports.comparison import final_scores, main_axis
from emolife.reports.expected import over_seeds
from emolife.reports.metrics import METRICS
from emolife.reports.results import Results
from emolife.reports.style import DOUBLE_COLUMN, SINGLE_COLUMN, ReportFigure, wrapped
from emolife.reports.summary import RAW
from emolife.reports.wording import INCOMPLETE, reported_on, spread

_ROW = 0.15  # inches
_FIT = ["target", "seed", "order", "fit"]


def models_figure(results: Results, target: str) -> ReportFigure:
    """The final mean of every model on every input (thesis Fig. 4.9)."""
    study = results.study
    partitions = reported_on(study, results.reported)
    rows = final_scores(results)
    kinds = [partitions, RAW] if study.targets[target] == "ccc" else [partitions]
    rows = rows[(rows["target"] == target) & rows["kind"].isin(kinds)]
    data = over_seeds(rows, ["input", "model", "strategy", "kind"])
    main, other = main_axis(study)
    names, titles, labels = map(study.entries, (main, other, "strategy"))
    columns = ceil(len(titles) / ceil(len(titles) / 4))
    width = SINGLE_COLUMN if columns == 1 else DOUBLE_COLUMN
    size = (width, len(names) * max(_ROW, 0.07 * (len(labels) + 1)))
    unjoined: dict[str, Any] = {"linestyle": "none"}
    looks = {label: style.look_of(study, label) | unjoined for label in labels}
    caption = f"The mean score after the last step, over the learned experiences. {spread(study)}"
    subject = "; ".join([target, *(titles if len(titles) == 1 else [])])
    with style.drawing(study, size, data, subject, caption) as figure:
        panels = figure.panels(len(titles), columns, sharex=True, sharey=True)
        for axes, title in zip(panels, titles, strict=True):
            for (label, kind), own in data[data[other] == title].groupby(["strategy", "kind"]):
                nudge = style.side_by_side(len(labels), 0.8)[labels.index(label)]
                hollow = {"mfc": "white", "mew": 0.6, "alpha": 0.7, "zorder": 1.8}
                look = looks[label] | (hollow if kind == RAW else {})
                _dots(axes, own[main].map(names.index) + nudge, own, look, spread=kind != RAW)
            _label_rows(axes, names, f"{METRICS[study.targets[target]].title} ({partitions})")
            axes.set_title(wrapped(title, width / columns - 0.4) * (len(titles) > 1), pad=3)
        key: dict[str, Artist] = {label: Line2D([], [], **look) for label, look in looks.items()}
        if RAW in set(data["kind"]):
            key["before post-processing"] = Line2D([], [], **looks[labels[0]], mfc="white", mew=0.6)
        figure.add_key(key)
    return figure


def shares(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Each member's share of a fusion's weights, for the fits behind these scores."""
    found = [
        (row.target, row.seed, row.order, fit, stream, model, 100 * share)
        for row in rows.itertuples()
        for prefix in [f"share:{row.target}:"]
        for fit in row.fit.split()
        for key, share in results.facts(fit).items()
        if key.startswith(prefix)
        for stream, _, model in [key.removeprefix(prefix).partition("/")]
    ]
    return pd.DataFrame(found, columns=[*_FIT, "stream", "model", "value"])


def shares_figure(results: Results, members: pd.DataFrame, subject: str) -> ReportFigure:
    """One late fusion's `shares`, summed by stream and by model (thesis Fig. 4.10)."""
    study = results.study
    kinds = [kind for kind in ("stream", "model") if members[kind].nunique() > 1]
    sums = pd.concat(
        members.assign(by=kind, name=members[kind])
        .groupby([*_FIT, "by", "name"], sort=False, as_index=False)["value"]
        .sum()
        for kind in kinds
    )
    data = over_seeds(sums, ["by", "name", "target"])
    targets = list(data["target"].unique())
    caption = (
        "Shares of the absolute standardised weights of a late fusion, which were fitted on dev. "
        f"{spread(study)}"
    )
    height = members[kinds].nunique().max() * 0.11 * (len(targets) + 1)
    with style.drawing(study, (SINGLE_COLUMN, height), data, subject, caption) as figure:
        key: dict[str, Artist] = {}
        for axes, kind in zip(figure.panels(len(kinds), 1, sharex=True), kinds, strict=True):
            names = list(members[kind].unique())
            for index, nudge in enumerate(style.side_by_side(len(targets), 0.8)):
                own = data[(data["by"] == kind) & (data["target"] == targets[index])]
                key[targets[index]] = axes.barh(
                    own["name"].map(names.index) + nudge,
                    own["value"],
                    0.8 / len(targets),
                    xerr=own["deviation"].fillna(0),
                    color=style.nth_colour(index),
                    error_kw={"elinewidth": 0.6, "ecolor": style.INK},
                ).patches[0]
            _label_rows(axes, names, "Share (%)" * (kind == kinds[-1]))
            axes.set_title(f"By {kind}", loc="left", pad=2)
            axes.set_xlim(0, 100)
        figure.add_key(key)
    return figure


def _dots(axes: Axes, y: pd.Series, rows: pd.DataFrame, look: dict[str, Any], spread: bool) -> None:
    value, deviation = rows["value"], rows["deviation"]
    axes.plot(value, y, **look)
    if spread:
        axes.hlines(y, value - deviation, value + deviation, color=look["color"], linewidth=0.6)
        for place in y[np.isnan(value)]:
            where = axes.get_yaxis_transform()
            axes.text(0.01, place, INCOMPLETE, transform=where, va="center", size=5.5)


def _label_rows(axes: Axes, names: list[str], measure: str) -> None:
    axes.set_yticks(range(len(names)), [wrapped(name, 2.2) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=measure)
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
