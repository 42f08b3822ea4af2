"""Which figures and tables a study's report holds, and writing them with their page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path

from anyascii import anyascii
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from emolife.reports import overlaps, tables, wording
from emolife.reports.expected import orders
from emolife.reports.figures import forgetting_figure, matrix_figure, scores_figure
from emolife.reports.files import write_csv
from emolife.reports.published_table import published_table
from emolife.reports.record import OverlapRecord
from emolife.reports.results import Results
from emolife.reports.style import SINGLE_COLUMN, ReportFigure, undrawable
from emolife.reports.summary import forgetting, summarise
from emolife.reports.sweep_figure import sweep_figure
from emolife.reports.sweeps import edge_warnings, swept
from emolife.reports.typeset import Table, latex, markdown
from emolife.reports.view import MOST_ORDERS, View, pools_orders

_Named = Iterator[tuple[tuple[str, ...], ReportFigure]]


@dataclass(frozen=True)
class _SavedFigure:
    stem: str
    subject: str
    caption: str
    wide: bool


def write_contents(results: Results, folder: Path, share: float, threshold: float | None) -> None:
    study = results.study
    small_print = wording.small_print(study)
    stems: set[str] = set()
    for kind in ("figures", "tables"):
        (folder / kind).mkdir()

    def save_figure(name: tuple[str, ...], figure: ReportFigure) -> _SavedFigure:
        stem = _free_stem("figures", name, stems)
        figure.savefig(folder / f"{stem}.png", dpi="figure")
        figure.savefig(folder / f"{stem}.pdf", metadata={"CreationDate": None})
        write_csv(figure.data, folder / f"{stem}.csv")
        return _SavedFigure(
            stem, figure.subject, figure.caption, figure.get_figwidth() > SINGLE_COLUMN
        )

    def save_table(table: Table) -> tuple[str, Table]:
        stem = _free_stem("tables", table.name, stems)
        (folder / f"{stem}.tex").write_text(latex(table, small_print), encoding="utf-8")
        (folder / f"{stem}.md").write_text(markdown(table, small_print), encoding="utf-8")
        write_csv(table.data, folder / f"{stem}.csv")
        return stem, table

    figures: dict[str, list[_SavedFigure]] = {}
    for name, figure in _score_figures(results):
        figures.setdefault(name[0], []).append(save_figure(name, figure))
    figures["venn"] = [save_figure(*named) for named in _venn_figures(results, share, threshold)]
    saved: dict[str, list[tuple[str, Table]]] = {}
    for table in _tables(results):
        saved.setdefault(table.name[0], []).append(save_table(table))
    per_seed = summarise(results).assign(partition=wording.reported_on(study, results.reported))
    write_csv(per_seed, folder / "tables" / "measures_per_seed.csv")
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.jinja").render(
        study=study,
        figures=figures,
        tables=saved,
        counted=wording.counted,
        small_print=small_print,
        caveats=wording.caveats(study),
        incomplete=results.reported["value"].isna().any(),
        edges=edge_warnings(results),
        most_orders=MOST_ORDERS,
        undrawable=undrawable(study),
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def _score_figures(results: Results) -> _Named:
    study = results.study
    first_orders = list(orders(study))[:MOST_ORDERS]
    all_orders = [None] if pools_orders(study) else first_orders
    sweeping = [strategy.label for strategy in study.strategies if swept(strategy)]
    # Each kind of figure, the orders that it is drawn for, and the rows without which it is empty.
    kinds = [
        ("scores", scores_figure, all_orders, results.reported[results.reported["final"]]),
        ("matrix", matrix_figure, first_orders, results.reported),
        ("forgetting", forgetting_figure, all_orders, forgetting(results.reported)),
        (
            "sweep",
            sweep_figure,
            first_orders,
            results.tried[results.tried["strategy"].isin(sweeping)],
        ),
    ]
    for kind, draw, shown, rows in kinds:
        for input_name, model, order, target in product(
            study.inputs, study.models, shown, study.targets
        ):
            view = View(input_name, model, target, order)
            if view.of(rows)["value"].notna().any():
                yield (kind, input_name, model, target, order or "all"), draw(results, view)


def _venn_figures(results: Results, share: float, threshold: float | None) -> _Named:
    """A figure per network and opening pair of experiences, from the first seed that has one."""
    networks: dict[tuple[str, ...], list[OverlapRecord]] = {}
    for overlap in overlaps.available(results):
        network = (overlap.input, overlap.model, *overlap.targets, ">".join(overlap.order[:2]))
        networks.setdefault(network, []).append(overlap)
    shown = list(dict.fromkeys(network[-1] for network in networks))[:MOST_ORDERS]
    for network, found in networks.items():
        if network[-1] in shown:
            from emolife.reports.venn import (
                venn_figure,
            )  # brings in SciPy, which nothing else needs

            alike = [o for o in found if (o.order, o.seed) == (found[0].order, found[0].seed)]
            yield ("venn", *network), venn_figure(results, alike, share, threshold)


def _tables(results: Results) -> Iterator[Table]:
    study = results.study
    yield tables.headline_table(results)
    yield from (published_table(results, table) for table in study.published)
    yield from tables.summary_tables(results)
    for target, model in product(study.targets, study.models):
        yield tables.score_table(results, target, model)
    if any(results.winners.values()):
        yield tables.settings_table(results)
    yield tables.data_table(study)


def _free_stem(folder: str, name: tuple[str, ...], taken: set[str]) -> str:
    """A portable file name that differs from those taken, even where case is ignored."""
    parts = (re.sub("[^A-Za-z0-9]+", "-", anyascii(part)).strip("-")[:40] for part in name)
    stem = plain = f"{folder}/{'_'.join(parts)[:150]}"
    copies = count(2)
    while stem.lower() in taken:
        stem = f"{plain}_{next(copies)}"
    taken.add(stem.lower())
    return stem
