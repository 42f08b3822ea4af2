"""What `emolife add` found and did."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from emolife.scenarios.corpora.contents import Contents


@dataclass(frozen=True)
class Added:
    study: Path
    path: Path  # the corpus, or its manifest
    corpus: str | None  # None for a plain folder, which gets a manifest and no experience yet
    name: str
    contents: Contents | None = None
    written: tuple[str, ...] = ()  # the study's new and changed lines
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # what keeps the study from running as it now is
    next_steps: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        """All of it as plain text."""
        found = f"Read {self.path} as `{self.corpus}`:"
        sections = {
            found: _table(self.contents) if self.contents else (),
            f"Wrote to {self.study}:": self.written,
            "Notes:": self.notes,
            "To mend before the study can run:": self.problems,
            "Next:": self.next_steps,
        }
        lines = []
        for title, body in sections.items():
            lines += [title, *(f"  {line}" for line in body), ""] if body else []
        return lines[:-1]


def _table(contents: Contents) -> list[str]:
    rows = {
        "recordings": f"{contents.recordings:,}",
        "speakers": f"{contents.speakers:,}" if contents.speakers else "not named",
        "splits": _counts(contents.splits) or "none given, so they are made by speaker",
        "cultures": _counts(contents.cultures),
        "signals": ", ".join(contents.media),
        "features": ", ".join(contents.features),
        "targets": ", ".join(contents.targets),
        **{target: _counts(classes) for target, classes in contents.classes.items()},
    }
    return [f"{title:<11} {text}" for title, text in rows.items() if text]


def _counts(counts: Mapping[str, int]) -> str:
    each = [f"{name} {count:,}" for name, count in counts.items()]
    return ", ".join(each[:20]) + (", ..." if len(each) > 20 else "")
