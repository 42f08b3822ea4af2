"""The figure of every swept option (thesis Figs. 4.4-4.7 and 4.13). It shows no test score."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from emolife.reports import style
from emolife.reports.expected import over_seeds
from emolife.reports.figures import draw_points
from emolife.reports.metrics import METRICS
from emolife.reports.record import StrategyRecord
from emolife.reports.results import Results
from emolife.reports.style import DOUBLE_COLUMN, GREY, INK, SINGLE_COLUMN, ReportFigure, wrapped
from emolife.reports.sweeps import along, edge, is_numeric, swept
from emolife.reports.view import View
from emolife.reports.wording import fitted_on, option_value, spread

_MEAN = "(mean)"
_DASHES = ["--", ":", "-.", (0, (6, 1))]
_FAINT: dict[str, Any] = {"lw": 0.5, "alpha": 0.3, "zorder": 1.5}

_Looks = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class _Sweep:
    """One option of one strategy on one input."""

    strategy: StrategyRecord
    input: str
    option: str
    values: dict[str, Any]  # by setting, with the other options at their best
    winner: str
    means: pd.DataFrame  # of all the settings

    @property
    def rows(self) -> pd.DataFrame:
        settings = pd.DataFrame({"option": self.option, "setting": list(self.values)})
        return settings.assign(selected=settings["setting"] == self.winner).merge(self.means)


def sweep_figure(results: Results, view: View) -> ReportFigure:
    """A panel per strategy and swept option, on the partitions that chose between the settings.

    A view without an input has a curve for each.
    """
    study = results.study
    view = view.in_one_order(study)
    rows = view.of(results.tried)
    partitions = "+".join(sorted(rows["partition"].unique()))
    names = [e.name for e in study.experiences if e.name in set(rows["experience"])]
    parts = [rows] if len(names) > 1 and view.input else []
    parts.append(rows.assign(experience=_MEAN, partition=partitions))
    panels: dict[tuple[str, str], list[_Sweep]] = {}
    for sweep in _sweeps(results, view, pd.concat(parts)):
        panels.setdefault((sweep.strategy.label, sweep.option), []).append(sweep)
    sweeps = [sweep for panel in panels.values() for sweep in panel]
    data = pd.concat(sweep.rows for sweep in sweeps)
    # Strategies or inputs own the colours, so experiences differ by marker and dash.
    experiences: _Looks = {
        name: style.nth_style(index)
        | {"color": GREY, "mfc": "white", "lw": 0.7, "ms": 3}
        | {"linestyle": _DASHES[index % len(_DASHES)]}
        for index, name in enumerate(names if len(parts) > 1 else [])
    }
    shown = [] if view.input else dict.fromkeys(sweep.input for sweep in sweeps)
    inputs = {name: style.nth_style(study.inputs.index(name)) for name in shown}
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    size = (SINGLE_COLUMN if columns == 1 else DOUBLE_COLUMN, 1.4)
    caption = (
        "The final score against each swept option, on the partitions that choose, with any other "
        "options at their best; faint lines are at their other values. The choice, made over all "
        f"targets, is ringed. {spread(study)} {fitted_on(study, set(rows['partition']))}"
    ).strip()
    with style.drawing(study, size, data, view.describe(study), caption) as figure:
        for axes, panel in zip(figure.panels(len(panels), columns), panels.values(), strict=True):
            title = (
                panel[0].strategy.label if len(study.strategies) > 1 or view.input else view.model
            )
            places = _lay_out(axes, panel, title, size[0] / columns - 0.6)
            for sweep in panel:
                look = inputs.get(sweep.input) or style.look_of(study, sweep.strategy.label)
                _draw(axes, sweep, places, experiences | {_MEAN: look | {"lw": 1.5}})
                if len(panel) == 1:
                    _draw_others(axes, sweep, places, look["color"])
            axes.set_ylabel(f"{METRICS[study.targets[view.target]].title} ({partitions})")
        key = inputs or experiences | {"their mean" if experiences else names[0]: {"color": INK}}
        figure.add_key({name: Line2D([], [], **look) for name, look in key.items()})
    return figure


def _sweeps(results: Results, view: View, rows: pd.DataFrame) -> Iterator[_Sweep]:
    means = over_seeds(rows, ["strategy", "input", "setting", "experience", "partition"])
    strategies = {strategy.label: strategy for strategy in results.study.strategies}
    for (label, input_name), own in means.groupby(["strategy", "input"], sort=False):
        strategy = strategies[label].on(input_name, view.model)
        winner = results.winners.get((label, input_name, view.model, view.order or ""), "")
        ranked = own[own["experience"] == _MEAN].sort_values("value", ascending=False)["setting"]
        # Folds choose for themselves, and failures can leave no winner.
        anchor = winner if winner in strategy.settings else ranked.iloc[0]
        for option in swept(strategy):
            yield _Sweep(strategy, input_name, option, along(strategy, option, anchor), winner, own)


def _lay_out(axes: Axes, panel: list[_Sweep], title: str, width: float) -> dict[str, float]:
    """Label a panel, and return each value's place by its `repr`."""
    first = panel[0]
    values = {repr(value): value for sweep in panel for value in sweep.values.values()}
    numeric = is_numeric(values)
    places: dict[str, Any] = values if numeric else {key: x for x, key in enumerate(values)}
    positive = [value for value in values.values() if numeric and value > 0]
    if positive and max(positive) >= 20 * min(positive):
        axes.set_xscale("symlog", linthresh=min(positive), linscale=0.5)  # linear down to 0
        axes.minorticks_off()
    labels = list(map(option_value, values.values()))
    style.label_columns(axes, list(places.values()), labels, width / len(values))
    axes.set_xlabel(wrapped(first.option, width))
    if len(panel) == 1 and first.winner in first.values:
        at_edge = ", at the edge" if edge(first.values, first.winner) else ""
        title += f": chose {option_value(first.values[first.winner])}{at_edge}"
    axes.set_title(wrapped(title, width + 0.2), loc="left")
    return places


def _draw(axes: Axes, sweep: _Sweep, places: dict[str, float], looks: _Looks) -> None:
    for name, curve in sweep.rows.groupby("experience", sort=False):
        x = curve["setting"].map(lambda setting: places[repr(sweep.values[setting])])
        shown = curve if name == _MEAN else curve.assign(deviation=float("nan"))
        draw_points(axes, x, shown, **looks[name])
        won = curve["selected"] & (name == _MEAN)
        axes.scatter(x[won], curve["value"][won], 70, "none", ec=looks[name]["color"], lw=0.7)


def _draw_others(axes: Axes, sweep: _Sweep, places: dict[str, float], colour: str) -> None:
    scores = sweep.means[sweep.means["experience"] == _MEAN].set_index("setting")["value"]
    drawn = set(sweep.values)
    for setting in sweep.strategy.settings:
        if setting not in drawn:
            values = along(sweep.strategy, sweep.option, setting)
            drawn |= values.keys()
            x = [places[repr(value)] for value in values.values()]
            axes.plot(x, scores[list(values)], color=colour, **_FAINT)
