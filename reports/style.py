"""The look that all figures share: real column widths, TrueType text, a style per strategy."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from anyascii import anyascii
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine

from emolife.reports.record import StudyRecord
from emolife.reports.summary import reference
from emolife.reports.wording import small_print

SINGLE_COLUMN, DOUBLE_COLUMN = 3.4, 7.0  # inches
INK, GREY, FAINT = "#222222", "#777777", "#e6e6e6"

# Okabe and Ito's colours, with a wine red for their yellow, which is too pale on white.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255"]
_MARKERS = "os^Dv<P>Xp"
_FONT = "DejaVu Sans"
_CHARACTER_WIDTH = 0.6 / 72  # of average text, in inches per point of size
_STYLE: dict[Any, Any] = {
    "font.size": 7,
    "text.parse_math": False,
    "text.color": INK,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.5,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    **{f"{axis}tick.major.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.5 for axis in "xy"},
}


class ReportFigure(Figure):
    """A figure that carries its caption and the numbers that it shows."""

    subject: str  # which part of the study it shows
    caption: str  # how to read it
    data: pd.DataFrame

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*args, **kwargs)

    def panels(self, count: int, columns: int, **sharing: Any) -> list[Axes]:
        self._rows = ceil(count / columns)
        grid = self.subplots(self._rows, columns, squeeze=False, **sharing).ravel()
        for spare in grid[count:]:
            spare.remove()
        for axes in grid[:count]:
            axes.locator_params(axis="y", nbins=5)  # the same ticks at any height
        return list(grid[:count])

    def add_key(self, entries: dict[str, Artist]) -> None:
        """A legend above the panels."""
        labels = [wrapped(label, self.get_figwidth() - 0.5) for label in entries]
        widest = max(map(text_width, labels)) + 0.3
        rows = ceil(len(labels) / max(1, self.get_figwidth() // widest))
        columns = ceil(len(labels) / rows)
        self.legend(list(entries.values()), labels, loc="outside upper center", ncols=columns)

    def fit_around_panels(self, panel_height: float) -> None:
        """Lay the figure out, as tall as its panels and all their text need."""
        panel, layout = self.axes[0], ConstrainedLayoutEngine(hspace=0)
        rows = self._rows
        roomy = rows * (panel_height + 3) + 10
        self.set_figheight(roomy)
        layout.execute(self)
        excess = panel.get_position(original=True).height * roomy - panel_height
        self.set_figheight(roomy - rows * excess)
        layout.execute(self)
        self.set_layout_engine(None)  # or each file saved would lay it out and draw it again


@contextmanager
def drawing(
    study: StudyRecord, size: tuple[float, float], data: pd.DataFrame, subject: str, caption: str
) -> Iterator[ReportFigure]:
    """A figure to fill, with its subject and the study's small print at its foot.

    `size` is the width of the figure and the height of one panel, in inches.
    """
    fallbacks = filter(None, map(_font_with, sorted(set(study.model_dump_json()))))
    fonts = list(dict.fromkeys([_FONT, *fallbacks]))
    with matplotlib.style.context(["default", _STYLE | {"font.family": fonts}]):
        figure = ReportFigure(figsize=size, dpi=200, layout="constrained")
        figure.data, figure.subject, figure.caption = data, subject, caption
        foot = wrapped(f"{subject}. {small_print(study)}", size[0] - 0.1, 5.5)
        figure.supxlabel(foot, x=0.05 / size[0], ha="left", size=5.5, color="#555555")
        yield figure
        figure.fit_around_panels(size[1])


def nth_colour(index: int) -> str:
    """For classes, of which there are often more than strategies."""
    colours = [*_COLOURS, INK, "#999933", "#332288"]
    return colours[index % len(colours)]


def nth_style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def strategy_styles(study: StudyRecord) -> dict[str, dict[str, Any]]:
    """A colour and marker for each strategy but the two references, which are drawn in grey."""
    references = (reference(study, "isolated"), reference(study, "joint"))
    labels = [strategy.label for strategy in study.strategies if strategy.label not in references]
    return {label: nth_style(index) for index, label in enumerate(labels)}


def look_of(study: StudyRecord, label: str) -> dict[str, Any]:
    """A strategy's colour and marker, in figures where the references are drawn as the rest."""
    joint = label == reference(study, "joint")
    plain = {"color": GREY, "marker": "*"} if joint else {"color": INK, "marker": "o"}
    return strategy_styles(study).get(label, plain)


def side_by_side(count: int, span: float) -> np.ndarray:
    return (np.arange(count) - (count - 1) / 2) * span / max(count, 1)


def label_columns(axes: Axes, places: Sequence[float], labels: Sequence[str], room: float) -> None:
    """Label the x axis, at a slant if a label is wider than the `room` for it, in inches."""
    labels = [wrapped(label, 1.2) for label in labels]
    slant: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, labels, **(slant if max(map(text_width, labels)) > room else {}))


def text_width(text: str) -> float:
    return max(map(len, text.split("\n"))) * _STYLE["font.size"] * _CHARACTER_WIDTH


def wrapped(text: str, inches: float, size: float = 7) -> str:
    """Text that fits a width, with Latin letters for any that no installed font has."""
    drawable = "".join(c if _font_with(c) else anyascii(c) or "?" for c in " ".join(text.split()))
    return textwrap.fill(drawable, max(4, int(inches / (size * _CHARACTER_WIDTH))))


def undrawable(study: StudyRecord) -> str:
    """The study's characters that no installed font has."""
    return "".join(c for c in dict.fromkeys(study.model_dump_json()) if not _font_with(c))


@cache
def _font_with(character: str) -> str | None:
    return next(
        (name for name, path in _fonts() if get_font(path).get_char_index(ord(character))), None
    )


@cache
def _fonts() -> list[tuple[str, str]]:
    """Upright fonts, ours first. Matplotlib's others are for mathematics or draw only boxes."""
    return sorted(
        {
            (font.name, font.fname)
            for font in fontManager.ttflist
            if (font.style, font.weight) == ("normal", 400)
            and (font.name == _FONT or not font.fname.startswith(matplotlib.get_data_path()))
        },
        key=lambda font: (font[0] != _FONT, font),
    )
