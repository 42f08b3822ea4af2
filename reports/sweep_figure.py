"""The figure of every swept option (thesis Fig. 4.13). It shows no test score."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from emolife.reports import style
from emolife.reports.expected import over_seeds
from emolife.reports.figures import draw_points
from emolife.reports.metrics import METRICS
from emolife.reports.results import Results
from emolife.reports.style import DOUBLE_COLUMN, GREY, INK, SINGLE_COLUMN, ReportFigure, wrapped
from emolife.reports.sweeps import along, edge, is_numeric, swept
from emolife.reports.view import View
from emolife.reports.wording import option_value, spread

_MEAN = "(mean)"
_DASHES = ["--", ":", "-.", (0, (6, 1))]


@dataclass(frozen=True)
class _Sweep:
    strategy: str
    option: str
    values: dict[str, Any]  # by setting
    winner: str
    rows: pd.DataFrame


def sweep_figure(results: Results, view: View) -> ReportFigure:
    """A panel per strategy and swept option, on the partitions that chose between the settings."""
    study = results.study
    view = view.in_one_order(study)
    rows = view.of(results.tried)
    partitions = "+".join(sorted(rows["partition"].unique()))
    sweeps = _sweeps(
        results, view, pd.concat([rows, rows.assign(experience=_MEAN, partition=partitions)])
    )
    data = pd.concat(sweep.rows for sweep in sweeps)
    metric = METRICS[study.targets[view.target]].title
    # Strategies own the colours, so experiences differ by marker and dash.
    looks: dict[str, dict[str, Any]] = {
        name: style.nth_style(index)
        | {"color": GREY, "mfc": "white", "lw": 0.7, "ms": 3}
        | {"linestyle": _DASHES[index % len(_DASHES)]}
        for index, name in enumerate(e.name for e in study.experiences)
        if name in set(rows["experience"])
    }
    columns = min(len(sweeps), 2 if len(sweeps) == 4 else 3)
    size = (SINGLE_COLUMN if columns == 1 else DOUBLE_COLUMN, 1.4)
    caption = (
        "The final score against each swept option, with any others held at their best, on the "
        f"partitions that choose. The band is the choice, over all targets. {spread(study)}"
    )
    with style.drawing(study, size, data, view.describe(study), caption) as figure:
        for axes, sweep in zip(figure.panels(len(sweeps), columns), sweeps, strict=True):
            look = style.strategy_styles(study).get(sweep.strategy, {"color": INK, "marker": "o"})
            _draw(axes, sweep, looks | {_MEAN: look | {"lw": 1.5}}, size[0] / columns - 0.6)
            axes.set_ylabel(f"{metric} ({partitions})")
        key = {name: Line2D([], [], **look) for name, look in looks.items()}
        figure.add_key({**key, "their mean": Line2D([], [], color=INK, lw=1.5)})
    return figure


def _sweeps(results: Results, view: View, rows: pd.DataFrame) -> list[_Sweep]:
    means = over_seeds(rows, ["strategy", "setting", "experience", "partition"])
    sweeps = []
    for strategy in results.study.strategies:
        own = means[means["strategy"] == strategy.label]
        winner = results.winners.get((strategy.label, view.input, view.model, view.order or ""), "")
        ranked = own[own["experience"] == _MEAN].sort_values("value", ascending=False)["setting"]
        for option in swept(strategy):
            # Folds choose for themselves, and failures can leave no winner.
            anchor = winner if winner in strategy.settings else ranked.iloc[0]
            values = along(strategy, option, anchor)
            settings = pd.DataFrame({"option": option, "setting": list(values)})
            shown = settings.assign(selected=settings["setting"] == winner).merge(own)
            sweeps.append(_Sweep(strategy.label, option, values, winner, shown))
    return sweeps


def _draw(axes: Axes, sweep: _Sweep, looks: dict[str, dict[str, Any]], width: float) -> None:
    values = sweep.values
    numeric = is_numeric(values)
    places = values if numeric else {setting: x for x, setting in enumerate(values)}
    positive = [value for value in values.values() if numeric and value > 0]
    if positive and max(positive) >= 10 * min(positive):
        axes.set_xscale("symlog", linthresh=min(positive))  # linear below it, to reach 0
        axes.minorticks_off()
    for name, curve in sweep.rows.groupby("experience", sort=False):
        shown = curve if name == _MEAN else curve.assign(deviation=float("nan"))
        draw_points(axes, curve["setting"].map(places), shown, **looks[name])
    labels = list(map(option_value, values.values()))
    style.label_columns(axes, list(places.values()), labels, width / len(values))
    axes.set_xlabel(wrapped(sweep.option, width))
    title = sweep.strategy
    if sweep.winner in places:
        axes.axvline(places[sweep.winner], color=looks[_MEAN]["color"], lw=6, alpha=0.15, zorder=1)
        at_edge = ", at the edge" if edge(values, sweep.winner) else ""
        title += f": chose {labels[list(values).index(sweep.winner)]}{at_edge}"
    axes.set_title(wrapped(title, width + 0.2), loc="left")
