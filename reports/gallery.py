"""Which figures a study's report holds: every kind that applies, and a bounded number of each."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from emolife.reports import overlaps
from emolife.reports.comparison_figures import models_figure, shares, shares_figure
from emolife.reports.expected import mean, orders
from emolife.reports.figures import forgetting_figure, matrix_figure, scores_figure
from emolife.reports.record import OverlapRecord
from emolife.reports.results import PREDICTIONS, Results
from emolife.reports.samples import embeddings_figure, has_embeddings, trace_figure
from emolife.reports.style import ReportFigure
from emolife.reports.summary import forgetting
from emolife.reports.sweep_figure import sweep_figure
from emolife.reports.sweeps import swept
from emolife.reports.view import MOST_NETWORKS, MOST_ORDERS, View, pools_orders
from emolife.reports.wording import contender_name

MOST_PANELS = 4

_CONTENDER = ["input", "model", "strategy"]

Named = Iterator[tuple[tuple[str, ...], ReportFigure]]


def figures(results: Results, share: float, threshold: float | None) -> Named:
    """Each figure with the parts of its file name, of which the first is its kind."""
    yield from _models(results)
    yield from _scores(results)
    yield from _sweeps(results)
    yield from _venns(results, share, threshold)
    yield from _traces(results)
    yield from _embeddings(results)
    yield from _shares(results)


def _models(results: Results) -> Named:
    scored = set(results.reported.dropna(subset="value")["target"])
    for target in results.study.targets:
        if len(results.study.networks) > 1 and target in scored:
            yield ("models", target), models_figure(results, target)


def _scores(results: Results) -> Named:
    study = results.study
    first_orders = list(orders(study))[:MOST_ORDERS]
    all_orders = [None] if pools_orders(study) else first_orders
    # Each kind of figure, the orders that it is drawn for, and the rows without which it is empty.
    kinds = [
        ("scores", scores_figure, all_orders, results.reported[results.reported["final"]]),
        ("matrix", matrix_figure, first_orders, results.reported),
        ("forgetting", forgetting_figure, all_orders, forgetting(results.reported)),
    ]
    if len(study.experiences) == 1:
        kinds = kinds[:1] if len(study.networks) == 1 else []
    for kind, draw, shown, rows in kinds:
        for network, order, target in product(study.networks[:MOST_NETWORKS], shown, study.targets):
            view = View(*network, target, order)
            if view.of(rows)["value"].notna().any():
                yield (kind, *network, target, order or "all"), draw(results, view)


def _sweeps(results: Results) -> Named:
    """With one experience, a model's inputs share a figure."""
    study = results.study
    sweeping = [
        (None if len(study.experiences) == 1 else input_name, model)
        for input_name, model in study.networks
        if any(swept(strategy.on(input_name, model)) for strategy in study.strategies)
    ]
    for (input_name, model), order, target in product(
        list(dict.fromkeys(sweeping))[:MOST_NETWORKS],
        list(orders(study))[:MOST_ORDERS],
        study.targets,
    ):
        view = View(input_name, model, target, order)
        if view.of(results.tried)["value"].notna().any():
            yield ("sweep", input_name or "all", model, target, order), sweep_figure(results, view)


def _venns(results: Results, share: float, threshold: float | None) -> Named:
    """A figure per network and opening pair of experiences, from the first seed that has one."""
    networks: dict[tuple[str, ...], list[OverlapRecord]] = {}
    for overlap in overlaps.available(results):
        network = (overlap.input, overlap.model, *overlap.targets, ">".join(overlap.order[:2]))
        networks.setdefault(network, []).append(overlap)
    shown = list(dict.fromkeys(network[-1] for network in networks))[:MOST_ORDERS]
    for network, found in networks.items():
        if network[-1] in shown and network[:2] in results.study.networks[:MOST_NETWORKS]:
            from emolife.reports.venn import venn_figure  # SciPy is slow to import

            alike = [o for o in found if (o.order, o.seed) == (found[0].order, found[0].seed)]
            yield ("venn", *network), venn_figure(results, alike, share, threshold)


def _traces(results: Results) -> Named:
    for target, rows in _examples(results, results.reported):
        kept = [results.stage_file(stage, PREDICTIONS).is_file() for stage in rows["stage"]]
        if any(kept) and (figure := trace_figure(results, _leading(results, rows.loc[kept]))):
            yield ("traces", target), figure


def _embeddings(results: Results) -> Named:
    for target, rows in _examples(results, results.development):
        rows = rows.loc[[has_embeddings(results, stage) for stage in rows["stage"]]]
        if len(rows):
            rows = rows[rows["input"] == rows["input"].iloc[0]].head(MOST_PANELS)
            yield ("embeddings", target), embeddings_figure(results, rows)


def _shares(results: Results) -> Named:
    """For the fusions with the most members."""
    rows = results.reported.dropna(subset="fit")
    rows = rows[rows["final"] & (rows["position"] > 0)].drop_duplicates(
        [*_CONTENDER, "order", "seed", "target", "fit"]
    )
    fusions = []
    for names, own in rows.groupby(_CONTENDER, sort=False):
        members = shares(results, own)
        if (count := len(members.drop_duplicates(["stream", "model"]))) > 1:
            fusions.append((count, names, members, contender_name(results.study, own.iloc[0])))
    for _, names, members, subject in sorted(fusions, key=lambda one: -one[0])[:MOST_PANELS]:
        yield ("shares", *names), shares_figure(results, members, subject)


def _examples(results: Results, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Per target, the first order's and seed's final scores on what it learned earliest."""
    study = results.study
    rows = rows[(rows["order"] == next(iter(orders(study)))) & (rows["seed"] == study.seeds[0])]
    rows = rows[rows["final"] & (rows["position"] > 0)].dropna(subset="value")
    for target, own in rows.groupby("target", sort=False):
        yield target, own[own["position"] == own["position"].min()]


def _leading(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The first row, as the baseline, and the others that are best on the choosing partitions."""
    chosen = results.choosing[results.choosing["target"] == rows["target"].iloc[0]]
    merit = mean(chosen, _CONTENDER).set_index(_CONTENDER)["value"].rename("merit")
    others = rows.iloc[1:].join(merit, on=_CONTENDER).nlargest(MOST_PANELS - 1, "merit")
    return rows.loc[sorted([rows.index[0], *others.index])]
