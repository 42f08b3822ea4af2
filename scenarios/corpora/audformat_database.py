"""Any database in audformat: its tables, merged into a row per file or segment."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import audformat
import pandas as pd
import yaml

from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import Audformat
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.text import read_text

Span = tuple[str, str, str]  # file, start and end; times are seconds, or empty for the file's own

LONGEST_FRAME = pd.Timedelta(seconds=0.5)
OWN_COLUMNS = ("name", "audio", "video", "labels", "turns")  # would be taken for a manifest's


def recognises(path: Path) -> bool:
    return layout.find_root(path, _is_database) is not None


def read(options: Audformat) -> Listing:
    root = layout.find_root(options.path, _is_database)
    if root is None:
        raise layout.not_this_corpus(options.path, "an audformat database", "db.yaml")
    database = _load(root, options.tables)
    tables = {name: database.tables[name] for name in options.tables or database.tables}
    cells: dict[Span, dict[str, str]] = defaultdict(dict)
    stated_by: dict[tuple[Span, str], str] = {}
    notes = []
    for name, table in tables.items():
        if traces := _holds_traces(table, options.segments):
            notes.append(f"Table '{name}' is read as traces; `segments: clips` says otherwise.")
        stated = _traces(table, _storage(root, name).name) if traces else _clips(table)
        for span, found in stated:
            for column, value in (found | _split(table)).items():
                first = stated_by.setdefault((span, column), name)
                if cells[span].setdefault(column, value) != value:
                    raise DataError(
                        f"{root}: tables '{first}' and '{name}' give {span[0]} different values "
                        f"of '{column}'. Name the tables to read in the study, as in "
                        f"`{{corpus: audformat, path: ..., tables: [{first}]}}`. "
                        f"There are: {', '.join(database.tables)}."
                    )
            cells.setdefault(span, {})
    return Listing(root, list(_rows(cells, root)), _scales(tables), notes=tuple(notes))


def _is_database(folder: Path) -> bool:
    return (folder / "db.yaml").is_file()


def _load(root: Path, wanted: tuple[str, ...] | None) -> audformat.Database:
    """As `Database.load`, which would run any code in the header, or in a pickle beside a table."""
    path = root / "db.yaml"
    try:
        database = audformat.Database.load_header_from_yaml(yaml.safe_load(read_text(path)))
        for name in wanted or ():
            if name not in database.tables:
                hint = suggestion(name, database.tables)
                raise DataError(f"{path} has no table '{name}'. {hint}")
        # Other tables take their labels from the miscellaneous ones.
        for name in (*database.misc_tables, *(wanted or database.tables)):
            path = _storage(root, name)
            with TemporaryDirectory() as alone:
                shutil.copyfile(path, Path(alone, f"table{path.suffix}"))
                database[name].load(str(Path(alone, "table")))
    except DataError:
        raise
    except Exception as error:  # audformat passes on whatever its parsers raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise DataError(f"{path} is not valid audformat ({cause}).") from None
    return database


def _storage(root: Path, table: str) -> Path:
    for suffix in ("parquet", "csv"):
        if (path := root / f"db.{table}.{suffix}").is_file():
            return path
    raise DataError(
        f"{root} has no db.{table}.parquet or .csv. Pickles are never read, as they can run code. "
        "If you trust this one, convert it: audformat.Database.load(FOLDER).save(FOLDER)."
    )


def _holds_traces(table: audformat.Table, stated: str | None) -> bool:
    if not table.is_segmented or stated:
        return bool(table.is_segmented and stated == "traces")
    lengths = pd.Series(table.ends - table.starts)
    numeric = all(map(pd.api.types.is_numeric_dtype, table.df.dtypes))
    return bool(numeric and table.columns and lengths.median() <= LONGEST_FRAME)


def _traces(table: audformat.Table, storage: str) -> Iterator[tuple[Span, dict[str, str]]]:
    for file in table.files.unique():
        yield (file, "", ""), {f"labels:{c.lower()}": f"{storage}#{file}" for c in table.columns}


def _clips(table: audformat.Table) -> Iterator[tuple[Span, dict[str, str]]]:
    columns = {
        f"db.{name.lower()}" if name.lower() in OWN_COLUMNS else name.lower(): values.astype(object)
        for name, values in table.df.items()
    }
    for file, start, end, *values in zip(
        table.files, table.starts, table.ends, *columns.values(), strict=True
    ):
        texts = ("" if pd.isna(value) else str(value).strip() for value in values)
        stated = {column: text for column, text in zip(columns, texts, strict=True) if text}
        yield (file, _seconds(start), _seconds(end)), stated


def _seconds(time: pd.Timedelta) -> str:
    return "" if pd.isna(time) or not time else str(time.total_seconds())


def _split(table: audformat.Table) -> dict[str, str]:
    kind = table.split.type if table.split_id else "other"
    return {} if kind == "other" else {"split": kind}


def _rows(cells: dict[Span, dict[str, str]], root: Path) -> Iterator[Row]:
    """What is said of a whole file holds for its segments, which then take its place."""
    segmented = {file for file, start, end in cells if start or end}
    for (file, start, end), own in cells.items():
        if start or end or file not in segmented:
            kind = "video" if PureWindowsPath(file).suffix.lower() in layout.VIDEO else "audio"
            name = f"{file} {start or 0}-{end}" if start or end else file
            place = {"name": name, kind: file, "start": start, "end": end}
            stated = cells.get((file, "", ""), {}) | own | {k: v for k, v in place.items() if v}
            yield Row(stated, f"{root / 'db.yaml'}, {name}")


def _scales(tables: dict[str, audformat.Table]) -> dict[str, tuple[float, float]]:
    schemes = {name: c.scheme for table in tables.values() for name, c in table.columns.items()}
    return {
        name.lower(): (float(scheme.minimum), float(scheme.maximum))
        for name, scheme in schemes.items()
        if scheme is not None and None not in (scheme.minimum, scheme.maximum)
    }
