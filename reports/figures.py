"""Figures of the reported scores: at the end, at every step, and as forgetting."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from emolife.reports import style
from emolife.reports.expected import over_seeds
from emolife.reports.metrics import METRICS
from emolife.reports.record import StudyRecord
from emolife.reports.results import Results
from emolife.reports.style import DOUBLE_COLUMN, GREY, INK, SINGLE_COLUMN, ReportFigure, wrapped
from emolife.reports.summary import forgetting, learned_so_far, reference
from emolife.reports.view import View
from emolife.reports.wording import INCOMPLETE, marked_names, reported_on, spread

_MEAN = "(mean)"
_POINT_ROOM = 0.075  # inches that one marker needs beside the next


def scores_figure(results: Results, view: View) -> ReportFigure:
    """Each strategy's final score on each experience (thesis Fig. 4.12)."""
    study = results.study
    final = view.of(results.reported[results.reported["final"]])
    partitions = reported_on(study, final)
    means = final[final["position"] > 0].assign(experience=_MEAN, partition=partitions)
    data = over_seeds(pd.concat([final, means]), ["strategy", "experience", "partition"])
    names = marked_names(study) | {_MEAN: "Mean"}
    sequence = [*view.sequence(study), *names]
    groups = [name for name in dict.fromkeys(sequence) if name in set(data["experience"])]
    needed = len(groups) * max(0.4, (len(style.strategy_styles(study)) + 2) * _POINT_ROOM)
    width = SINGLE_COLUMN if needed < SINGLE_COLUMN - 0.5 else DOUBLE_COLUMN
    per_line = ceil(len(groups) / ceil(needed / (width - 0.5)))
    lines = [groups[start : start + per_line] for start in range(0, len(groups), per_line)]
    caption = (
        "The score on each experience after the last step; for isolated training, that of the "
        f"experience's own model. {spread(study)}"
    )
    size = (width, 1.6 if len(lines) == 1 else 1.2)
    with style.drawing(study, size, data, view.describe(study), caption) as figure:
        key: dict[str, Artist] = {}
        for axes, line in zip(figure.panels(len(lines), 1, sharey=True), lines, strict=True):
            places = data["experience"].map({name: x for x, name in enumerate(line)})
            key |= _draw_groups(axes, study, data.assign(x=places)[places.notna()])
            labels = [names[name] for name in line]
            style.label_columns(axes, range(len(line)), labels, (width - 0.6) / per_line)
            axes.set(xlim=(-0.5, per_line - 0.5), ylabel=f"{_metric(study, view)} ({partitions})")
        figure.add_key(key)
    return figure


def matrix_figure(results: Results, view: View) -> ReportFigure:
    """Per strategy, the score on every experience after every step of one order."""
    study = results.study
    view = view.in_one_order(study)
    order, names = view.sequence(study), marked_names(study)
    keys = ["strategy", "step", "experience", "partition"]
    data = over_seeds(view.of(results.reported), keys)
    scored = [name for name in dict.fromkeys([*order, *names]) if name in set(data["experience"])]
    steps = [f"{step}  {wrapped(name, 1.3)}" for step, name in enumerate(order, 1)]
    count, margin = len(study.strategies), max(map(style.text_width, steps)) + 0.3
    panel = max(1.0, 0.3 * len(scored) if len(scored) <= 7 else 0.115 * len(scored))
    width = SINGLE_COLUMN if min(count, 2) * panel + margin < 3.3 and count <= 4 else DOUBLE_COLUMN
    rows = ceil(count / max(1, (width - margin) // (panel + 0.05)))
    columns = ceil(count / rows)
    cell = (width - margin) / columns / len(scored)
    tallest = max(len(step.splitlines()) for step in steps)
    size = (width, len(order) * max(min(0.2, cell), 0.115 * tallest))
    shades = Normalize(min(0, data["value"].min()), max(0.01, data["value"].max()))
    caption = (
        "The score on each experience (columns) after each step (rows), as the mean "
        "over seeds. An isolated model learned only its step's experience, and a joint one all at "
        f"once. A blank has no score, and a cross is {INCOMPLETE}."
    )
    with style.drawing(study, size, data, view.describe(study), caption) as figure:
        panels = figure.panels(count, columns)
        for index, (axes, strategy) in enumerate(zip(panels, study.strategies, strict=True)):
            cells = data[data["strategy"] == strategy.label]
            cells = cells.assign(x=cells["experience"].map(scored.index), y=cells["step"] - 1)
            _draw_cells(axes, cells, (len(order), len(scored)), shades, numbered=cell > 0.26)
            axes.set_title(wrapped(strategy.label, cell * len(scored)), pad=3)
            axes.set(xticks=[], yticks=[])
            if index % columns == 0:
                axes.set_yticks(range(len(order)), steps)
            if index // columns == rows - 1:
                style.label_columns(axes, range(len(scored)), [names[e] for e in scored], cell)
        bar = figure.colorbar(
            panels[0].collections[0],
            ax=panels,
            location="top",
            shrink=2 / width,
            aspect=30,
            pad=0,
        )
        # A strut: the bar's own `pad` would grow with the figure.
        bar.ax.annotate(" ", (0, 0), (0, -7), "axes fraction", "offset points")
        bar.set_label(f"{_metric(study, view)} ({reported_on(study, data)})")
    return figure


def forgetting_figure(results: Results, view: View) -> ReportFigure:
    """After each step, the mean score on all that was learned so far, and its forgetting."""
    study = results.study
    rows = view.of(results.reported)
    curves = {"mean_so_far": learned_so_far(rows), "forgetting": forgetting(rows)}
    data = over_seeds(
        pd.concat(curve.assign(measure=name) for name, curve in curves.items()),
        ["measure", "strategy", "step"],
    ).assign(partition=reported_on(study, rows))
    styles = style.strategy_styles(study)
    drawn = [label for label in styles if label in set(data["strategy"])]
    steps = range(1, data["step"].max() + 1)
    names = marked_names(study)
    labels = [names[name] for name in view.sequence(study)] or list(map(str, steps))
    width = SINGLE_COLUMN if len(drawn) * len(steps) <= 36 else DOUBLE_COLUMN
    caption = (
        "After each step, the mean score on the experiences learned so far, and "
        f"how far the earlier ones have fallen from their best. {spread(study)}"
    )
    size = (width, 0.5 + 0.2 * width)
    with style.drawing(study, size, data, view.describe(study), caption) as figure:
        panels = dict(zip(curves, figure.panels(2, 1, sharex=True), strict=True))
        nudges = dict(
            zip(drawn, style.side_by_side(len(drawn), min(0.5, 0.04 * len(drawn))), strict=True)
        )
        for (measure, label), curve in data.groupby(["measure", "strategy"]):
            curve = curve.sort_values("step")
            draw_points(panels[measure], curve["step"] + nudges[label], curve, **styles[label])
        top, bottom = panels.values()
        top.set_ylabel(f"Mean {_metric(study, view)} so far\n({reported_on(study, rows)})")
        bottom.axhline(0, color=GREY, linewidth=0.5, zorder=1)
        bottom.set(ylabel="Forgetting", xlabel="After learning" if view.order else "Step")
        bottom.set_xlim(0.6, len(steps) + 0.4)
        style.label_columns(bottom, steps, labels, (width - 0.6) / len(steps))
        figure.add_key({label: Line2D([], [], **styles[label]) for label in drawn})
    return figure


def draw_points(axes: Axes, x: ArrayLike, rows: pd.DataFrame, **look: Any) -> None:
    """Means with their deviations. An incomplete one is a cross on the x axis."""
    x, value, deviation = np.asarray(x), rows["value"].to_numpy(), rows["deviation"].to_numpy()
    axes.vlines(x, value - deviation, value + deviation, color=look["color"], linewidth=0.6)
    axes.plot(x, value, **look)
    _cross_out(axes, x[np.isnan(value)], look["color"])


def _draw_groups(axes: Axes, study: StudyRecord, data: pd.DataFrame) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    styles = style.strategy_styles(study)
    nudges = dict(zip(styles, style.side_by_side(len(styles), 0.7), strict=True))
    for label, rows in data.groupby("strategy", sort=False):
        x, value = rows["x"].to_numpy(), rows["value"].to_numpy()
        if label in styles:
            look: dict[str, Any] = styles[label] | {"linestyle": "none"}
            draw_points(axes, x + nudges[label], rows, **look)
            key[label] = Line2D([], [], **look)
        elif label == reference(study, "isolated"):
            bars = axes.bar(x, value, 0.8, color="#f3f3f3", edgecolor=GREY, linewidth=0.5)
            draw_points(axes, x - 0.4, rows, color=GREY, linestyle="none")
            key[label] = bars.patches[0]
        else:
            axes.hlines(value, x - 0.45, x + 0.45, INK, ":", zorder=1.5)
            draw_points(axes, x + 0.45, rows, color=INK, linestyle="none")
            key[label] = Line2D([], [], color=INK, linestyle=":")
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=1)
    return key


def _draw_cells(
    axes: Axes, cells: pd.DataFrame, shape: tuple[int, int], shades: Normalize, numbered: bool
) -> None:
    grid = np.full(shape, np.nan)
    grid[cells["y"].to_numpy(int), cells["x"].to_numpy(int)] = cells["value"]
    edges = (np.arange(size + 1) - 0.5 for size in reversed(shape))
    axes.grid(False)
    axes.pcolormesh(*edges, grid, norm=shades, cmap=colormaps["Blues"], ec="white", lw=0.5)
    lacking = cells["value"].isna()
    axes.plot(cells.loc[lacking, "x"], cells.loc[lacking, "y"], "x", color=GREY)
    for x, y, value in cells.loc[~lacking & numbered, ["x", "y", "value"]].to_numpy():
        colour = "white" if shades(value) > 0.6 else INK
        axes.text(
            x, y, f"{value:z.2f}", ha="center", va="center", size=6, color=colour, in_layout=False
        )
    axes.set_ylim(shape[0] - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _cross_out(axes: Axes, x: np.ndarray, colour: str) -> None:
    if x.size:
        foot = axes.get_xaxis_transform()
        axes.plot(x, np.zeros(x.size), "x", color=colour, transform=foot, clip_on=False, zorder=3)
        axes.set_title(f"\N{MULTIPLICATION SIGN} {INCOMPLETE}", loc="right", size=6, color=GREY)


def _metric(study: StudyRecord, view: View) -> str:
    return METRICS[study.targets[view.target]].title
