"""What the command line prints. Users' names are shown as they are, never as markup."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from emolife.reports.results import Results

_UNWRAPPED = 200  # columns, where the output is a file and has no width of its own


def say(text: str = "", style: str | None = None, *, error: bool = False) -> None:
    """Lines are never broken, so that paths can be copied."""
    Console(stderr=error).print(Text(text, style or ""), soft_wrap=True)


def show_rows(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    table = Table(
        box=box.SIMPLE_HEAD if header else None, show_header=bool(header), show_edge=False
    )
    for title in header or ():
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else _UNWRAPPED
    console.print(table)


def show_table(table: "pd.DataFrame") -> None:
    """Columns that hold nothing are left out."""
    table = table.dropna(axis="columns", how="all")
    rows = ([_shown(cell) for cell in row] for row in table.itertuples(index=False))
    show_rows([str(column) for column in table.columns], rows)


def _shown(cell: object) -> object:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.2f}"
    return cell


def show_results(results: "Results") -> None:
    from emolife.reports.summary import headline
    from emolife.reports.wording import caveats

    say()
    if results.study.note:
        say(results.study.note, "italic")
    show_table(headline(results))
    for caveat in caveats(results.study):
        say(caveat, "yellow")
    for failure in results.study.failures:
        skipped = f" ({failure.skipped} later stages skipped)" if failure.skipped else ""
        say(f"Failed: {failure.description}: {failure.error}{skipped}", "red", error=True)
    say(f"\nReport: {results.folder.path / 'report' / 'index.html'}", "bold")
