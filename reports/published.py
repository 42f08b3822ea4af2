"""A study's `published` tables: which score belongs in each cell, and the figure printed there."""

from itertools import product
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

PART = " | "  # in a label, between a block or group and the heading within it
NO_FIGURE = "-"

Names = str | list[str] | None


class Selector(BaseModel):
    """Columns of `scores.csv` and their values. A list is the mean over its items."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    strategy: Names = None
    input: Names = None
    model: Names = None
    order: Names = None
    step: Names = None
    learned: Names = None
    experience: Names = None
    partition: Names = None
    target: Names = None
    metric: Names = None
    setting: dict[str, Any] = Field({}, description="Swept options to fix. Dev chooses the rest.")
    option: str | None = Field(None, description="Show this option's chosen value, not a score.")

    def __or__(self, other: "Selector") -> "Selector":
        setting = {"setting": self.setting | other.setting}
        return self.model_copy(update=other.model_dump(exclude_none=True) | setting)

    @property
    def columns(self) -> dict[str, list[str]]:
        named = self.model_dump(exclude_none=True, exclude={"setting", "option"})
        return {key: [names] if isinstance(names, str) else names for key, names in named.items()}


Axis = dict[str, Selector]


class PublishedCell(NamedTuple):
    row: tuple[str, str]  # its block, or "", and its heading
    column: tuple[str, str]  # its group, or "", and its heading
    selector: Selector
    figure: str | None  # as printed


class PublishedTable(BaseModel):
    """A table of a paper, which the report fills with the study's scores."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str = Field(description="Such as `Table 4.16`.")
    source: str = Field(description="Such as `Han (2020)`.")
    caption: str = Field("", description="What the table shows, and on which corpus.")
    select: Selector = Field(Selector(), description="What every cell has in common.")
    rows: list[Axis] = Field(
        min_length=1,
        description="A selector for each label. A list of these is crossed, the first as blocks; "
        "so is a label written `block | row`.",
    )
    columns: list[Axis] = Field(min_length=1, description="As `rows`, with groups for blocks.")
    figures: str = Field(
        "", description="A line per row, of numbers as they were printed, or `-` for none."
    )
    per_target: bool = Field(False, description="Each target chooses its own setting on dev.")

    @field_validator("rows", "columns", mode="before")
    @classmethod
    def _crossed(cls, axes: Any) -> Any:
        return [axes] if isinstance(axes, dict) else axes

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.cells:
            raise ValueError("needs at least one row and one column")
        if not all(cell.selector.experience for cell in self.cells):
            raise ValueError("every cell must select the `experience` that its figure is of")
        return self

    @property
    def cells(self) -> list[PublishedCell]:
        rows, columns = _entries(self.rows), _entries(self.columns)
        lines = _lines(self.figures, len(rows), len(columns))
        return [
            PublishedCell(row, column, self.select | across | down, figure)
            for (row, across), line in zip(rows.items(), lines, strict=True)
            for (column, down), figure in zip(columns.items(), line, strict=True)
        ]

    @property
    def experiences(self) -> set[str]:
        """All that its cells are scored on or learned from."""
        return {
            name
            for cell in self.cells
            for key in ("experience", "learned", "order")
            for names in cell.selector.columns.get(key, ())
            for name in names.split(">")
        }


def _entries(axes: list[Axis]) -> dict[tuple[str, str], Selector]:
    entries = {}
    for crossing in product(*(axis.items() for axis in axes)):
        *above, heading = PART.join(label for label, _ in crossing).split(PART)
        selector = Selector()
        for _, part in crossing:
            selector |= part
        entries[", ".join(above), heading] = selector
    return entries


def _lines(figures: str, rows: int, columns: int) -> list[list[str | None]]:
    lines = [line.split() for line in figures.splitlines() if line.strip()]
    if lines and len(lines) != rows:
        raise ValueError(f"`figures` has {len(lines)} lines for {rows} rows")
    for line in lines:
        if len(line) != columns or not all(word == NO_FIGURE or _is_number(word) for word in line):
            raise ValueError(f"'{' '.join(line)}' in `figures` should be {columns} numbers")
    blank = [[NO_FIGURE] * columns] * rows
    return [[None if word == NO_FIGURE else word for word in line] for line in lines or blank]


def _is_number(word: str) -> bool:
    return word.removeprefix("-").replace(".", "", 1).isdecimal()
