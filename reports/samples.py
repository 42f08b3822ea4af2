"""Figures of what single models give: traces against the gold standard, and embeddings."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from emolife.reports import style
from emolife.reports.metrics import ccc
from emolife.reports.results import DETAILS, PREDICTIONS, Results
from emolife.reports.style import DOUBLE_COLUMN, GREY, SINGLE_COLUMN, ReportFigure, wrapped
from emolife.reports.wording import contender_name, marked_names, number

EMBEDDING = "embedding:"
MOST_POINTS = 250  # of each stream, since t-SNE is slow


def trace_figure(
    results: Results, rows: pd.DataFrame, recording: str | None = None
) -> ReportFigure | None:
    """A panel per row of the scores, all of one experience, partition, target and seed.

    It is of the first recording unless one is named (thesis Figs. 4.8 and 4.11). Clips have none.
    """
    study, first = results.study, rows.iloc[0]
    traces = []
    for _, row in rows.iterrows():
        table = pd.read_parquet(results.stage_file(row["stage"], PREDICTIONS))
        table = table[(table["target"] == row["target"]) & table["time"].notna()]
        if table.empty:
            return None
        recording = recording or table["recording"].iloc[0]
        trace = table.loc[table["recording"] == recording, ["time", "gold", "prediction"]]
        traces.append(trace.assign(predictor=contender_name(study, row)))
    subject = (
        f"{first['target']}; {marked_names(study)[first['experience']]} {first['partition']}, "
        f"recording {recording}; seed {first['seed']}"
    )
    caption = (
        "Predictions against the gold standard for a partition's first recording, by the study's "
        "first entry and the best on the partition that chooses. Each CCC is of this recording."
    )
    with style.drawing(study, (DOUBLE_COLUMN, 0.7), pd.concat(traces), subject, caption) as figure:
        panels = figure.panels(len(traces), 1, sharex=True, sharey=True)
        for axes, trace in zip(panels, traces, strict=True):
            (gold,) = axes.plot(trace["time"], trace["gold"], color="#b5b5b5", lw=1.4)
            (own,) = axes.plot(
                trace["time"], trace["prediction"], color=style.nth_colour(0), lw=0.7
            )
            score = number(ccc(trace["gold"], trace["prediction"]))
            title = wrapped(f"{trace['predictor'].iloc[0]}: CCC {score}", DOUBLE_COLUMN - 1)
            axes.set_title(title, loc="left", pad=2)
            axes.set_ylabel(wrapped(first["target"], 0.7))
            axes.margins(x=0)
        panels[-1].set_xlabel("Time (s)")
        figure.add_key({"gold standard": gold, "prediction": own})
    return figure


def embeddings_figure(results: Results, rows: pd.DataFrame) -> ReportFigure:
    """A t-SNE panel per row of the scores, whose stages hold embeddings (thesis Figs. 4.2-4.3)."""
    study, first = results.study, rows.iloc[0]
    target = first["target"]
    maps = [
        _labelled(_mapped(results.stage_file(row["stage"], DETAILS)), target).assign(
            predictor=contender_name(study, row)
        )
        for _, row in rows.iterrows()
    ]
    data = pd.concat(maps)
    labels, streams = sorted(data["label"].unique()), list(data["stream"].unique())
    colours = {name: style.nth_colour(index) for index, name in enumerate(labels)}
    markers = {name: "o+x1"[index % 4] for index, name in enumerate(streams)}
    subject = f"{target}; {first['experience']} {first['partition']}; seed {first['seed']}"
    caption = (
        "t-SNE of each stream's embeddings, for evenly spaced samples. High and low are about "
        "their median. Only nearness within a panel means anything."
    )
    size = (SINGLE_COLUMN if len(maps) < 3 else DOUBLE_COLUMN, 2.6 if len(maps) == 1 else 1.6)
    with style.drawing(study, size, data, subject, caption) as figure:
        for axes, points in zip(figure.panels(len(maps), len(maps)), maps, strict=True):
            for stream, own in points.groupby("stream", sort=False):
                shades = list(own["label"].map(colours))
                axes.scatter(own["x"], own["y"], 7, shades, marker=markers[stream], lw=0.7)
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color=style.FAINT)
            axes.set_title(wrapped(points["predictor"].iloc[0], size[0] / len(maps) - 0.1), pad=3)
        key: dict[str, Artist] = {
            name: Line2D([], [], color=colour, lw=4) for name, colour in colours.items()
        }
        key |= {name: Line2D([], [], color=GREY, marker=m, ls="") for name, m in markers.items()}
        figure.add_key(key)
    return figure


def has_embeddings(results: Results, stage: str) -> bool:
    from pyarrow.parquet import read_schema

    file = results.stage_file(stage, DETAILS)
    return file.is_file() and any(name.startswith(EMBEDDING) for name in read_schema(file).names)


@lru_cache(maxsize=8)  # a network's targets share its map, and a stage's files never change
def _mapped(file: Path) -> pd.DataFrame:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    details = pd.read_parquet(file)
    details = details.iloc[np.unique(np.linspace(0, len(details) - 1, MOST_POINTS).astype(int))]
    streams = [name for name in details if name.startswith(EMBEDDING)]
    points = pd.concat(
        details.filter(regex="^label:").assign(stream=name.removeprefix(EMBEDDING))
        for name in streams
    )
    vectors = np.concatenate([np.stack(details[name]) for name in streams])
    if len(vectors) < 4 or not np.ptp(vectors, axis=0).any():
        return points.assign(x=0.0, y=0.0)
    tsne = TSNE(perplexity=min(30, len(vectors) / 3), max_iter=500, init="random", random_state=0)
    with threadpool_limits(1):  # on busy cores, its threads mostly wait for each other
        x, y = tsne.fit_transform(vectors).T
    return points.assign(x=x, y=y)


def _labelled(points: pd.DataFrame, target: str) -> pd.DataFrame:
    points = points.dropna(subset=f"label:{target}")
    labels = points[f"label:{target}"]
    if pd.api.types.is_numeric_dtype(labels):
        labels = np.where(labels > labels.median(), "high", "low")
    return points[["stream", "x", "y"]].assign(label=labels)
