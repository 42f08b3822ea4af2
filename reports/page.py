"""The report: one page, with its figures and tables as files beside it."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from emolife.reports import overlaps, swap
from emolife.reports.folder import ResultsError
from emolife.reports.results import Results


def write_report(
    results: Results, *, venn_share: float = 0.1, venn_threshold: float | None = None
) -> Path:
    """Write the report into the results folder, unless it is up to date, and return its page.

    A Venn diagram's important parameters are the top `venn_share`, or, where `venn_threshold` is
    given, those whose importance exceeds it.
    """
    if not 0 < venn_share <= 1:
        raise ResultsError(f"The Venn share must be above 0 and at most 1, not {venn_share}.")
    if venn_threshold is not None and not venn_threshold >= 0:
        raise ResultsError(f"The Venn threshold must be 0 or more, not {venn_threshold}.")
    folder = (results.folder.path / "report").resolve()
    fingerprint = _fingerprint(results, venn_share, venn_threshold)
    if not swap.is_current(folder, fingerprint):
        from emolife.reports.contents import write_contents  # Matplotlib takes a second to import

        with swap.rebuilding(folder, fingerprint) as scratch:
            write_contents(results, scratch, venn_share, venn_threshold)
    return folder / "index.html"


def _fingerprint(results: Results, *options: object) -> str:
    """A hash of all that decides the report: scores, study, options and code."""
    digest = hashlib.sha256(pd.util.hash_pandas_object(results.scores, index=False).to_numpy())
    digest.update(results.study.model_dump_json().encode())
    digest.update(repr((options, overlaps.available(results), version("matplotlib"))).encode())
    for source in sorted(Path(__file__).parent.glob("*.*")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
