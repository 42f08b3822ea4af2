"""From rows of numbers to a table's cells."""

from collections.abc import Mapping

import pandas as pd

from emolife.reports.typeset import Cell
from emolife.reports.wording import number


def blocks_of(cells: pd.DataFrame, columns: Mapping[str, float]) -> dict[str, list[list[Cell]]]:
    """Lay out cells by `block`, `row` and `column`. Each column's sign says which way is best."""
    merit = cells["value"].map(lambda value: round(value, 3))  # as printed, so that ties look it
    merit *= cells["column"].map(columns)
    rivals = merit.groupby([cells["block"], cells["column"]])
    best = (merit == rivals.transform("max")) & (rivals.transform("count") > 1)
    found: dict[str, dict[str, dict[str, Cell]]] = {}
    for cell in cells.assign(best=best).itertuples():
        row = found.setdefault(cell.block, {}).setdefault(cell.row, {})
        row[cell.column] = Cell(number(cell.value, cell.deviation), cell.best)
    return {
        block: [
            [Cell(name), *(row.get(c, Cell("")) for c in columns)] for name, row in rows.items()
        ]
        for block, rows in found.items()
    }
