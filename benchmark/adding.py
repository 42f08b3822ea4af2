"""`emolife add`: recognise a corpus, and write it into a study."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from emolife.benchmark.added import Added
from emolife.benchmark.advice import next_steps, review, usual_targets
from emolife.benchmark.drafting import draft_manifest
from emolife.benchmark.study import StudyFile
from emolife.benchmark.study_file import read_study
from emolife.benchmark.study_text import StudyText
from emolife.scenarios.assembly import split_experiences
from emolife.scenarios.corpora import layout
from emolife.scenarios.corpora.catalogue import CORPORA, Corpus, Manifest
from emolife.scenarios.corpora.contents import Contents, contents_of
from emolife.scenarios.corpora.recognition import manifest_at, readers_of
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.names import plain
from emolife.scenarios.selection import Listings, select


def add(
    study: Path | str,
    path: Path | str,
    name: str | None = None,
    *,
    corpus: str | None = None,
    where: Mapping[str, str] | None = None,
    split_by: str | None = None,
) -> Added:
    """Add the corpus at `path` to a study as the experience `name`, creating the study if need be.

    A plain folder of recordings gets a manifest to fill in, and the study stays as it is.
    """
    study, path = Path(study).expanduser(), Path(path).expanduser()
    text = _study_text(study)
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise DataError(f"{path}: there is no such file or folder.")
    if corpus is not None and corpus not in CORPORA:
        raise DataError(f"There is no corpus '{corpus}'. {suggestion(corpus, CORPORA)}")
    where = dict(where or {})
    name = _default_name(path, where) if name is None else name.strip()
    if not name or name in text.names:
        problem = f"already has an experience '{name}'" if name else "needs a name for it"
        raise DataError(f"{study} {problem}. Choose another with --name.")
    readers = [corpus] if corpus else readers_of(path)
    if not readers:
        return _drafted(study, path, name)

    reader = CORPORA[readers[0]]
    source = (manifest_at(path) or path) if reader is Manifest else path
    listing = Listings().of(reader(path=source))
    cultures = {row.cells["culture"] for row in listing.rows if "culture" in row.cells}
    chosen = sorted(culture for culture in cultures if plain(culture) == plain(name))
    if chosen and "culture" not in map(plain, [*where, split_by or ""]):
        where["culture"] = chosen[0]
    stated = {"where": where, "split_by": split_by, "delay": reader.usual_delay}
    entry: dict[str, Any] = {key: value for key, value in stated.items() if value}
    options = reader(path=source, **entry)
    contents = contents_of(listing, select(name, options, listing))
    if not contents.media and not contents.features:
        raise DataError(
            f"{source} names no audio, video or features; it has {', '.join(contents.columns)}. "
            "A manifest needs a column audio, video or features:NAME. For a corpus as its makers "
            "ship it, give its folder."
        )

    parts = _parts(name, options, text.names)
    written = text.add(
        name,
        {"corpus": reader.name, "path": _relative(source, study), **entry},
        parts,
        _new_keys(read_study(study)[0] if text.settings else {}, contents, study, source),
    )
    others = [f"It can also be read as `{other}`: say --corpus {other}." for other in readers[1:]]
    notes, problems = review(study, name, parts, contents)
    return Added(
        study,
        source,
        reader.name,
        name,
        contents,
        tuple(written),
        tuple(dict.fromkeys([*others, *listing.notes, *notes])),
        tuple(problems),
        tuple(next_steps(study, name, options, contents)),
    )


def _study_text(study: Path) -> StudyText:
    text = StudyText(study)
    if text.settings and text.settings.keys().isdisjoint(StudyFile.model_fields):
        raise DataError(f"{study}: is not a study, as it has neither `experiences` nor `targets`.")
    return text


def _default_name(path: Path, where: Mapping[str, str]) -> str:
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    if where:
        return "-".join(where.values())
    if path.is_dir():
        return path.name
    return path.parent.name if path.stem.lower() == "manifest" else path.stem


def _relative(path: Path, study: Path) -> str:
    target = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
    if target.drive != (start := study.parent.resolve()).drive:
        return target.as_posix()
    relative = Path(os.path.relpath(target, start)).as_posix()
    return f"./{relative}" if relative.startswith("~") else relative


def _drafted(study: Path, folder: Path, name: str) -> Added:
    if inner := [str(path) for path in layout.subfolders(folder).values() if readers_of(path)]:
        raise DataError(f"{folder} is not one corpus. Add each by itself: {', '.join(inner)}.")
    if not any(layout.files_below(folder, layout.AUDIO | layout.VIDEO)):
        raise DataError(
            f"{folder} is neither a manifest, a folder of recordings nor a known corpus "
            f"({', '.join(list(CORPORA)[1:])}). With --corpus, that reader says what it expects."
        )
    manifest, count, notes = draft_manifest(folder)
    again = shlex.join(["emolife", "add", str(study), str(manifest), "--name", name])
    found = f"{folder} is no known corpus. Drafted {manifest}, with {count:,} recordings."
    steps = (
        "Fill in each recording's speaker, and any labels that are empty. `split` may stay empty.",
        f"Then add it to the study: {again}",
    )
    return Added(study, manifest, None, name, notes=(found, *notes), next_steps=steps)


def _parts(name: str, options: Corpus, taken: list[str]) -> list[str]:
    """The names under which the orders know this entry: one per value if it has `split_by`."""
    others = dict.fromkeys(taken, Manifest(path=options.path))
    return [part for part in split_experiences({**others, name: options}) if part not in others]


def _new_keys(
    settings: Mapping[str, Any], contents: Contents, study: Path, source: Path
) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if "targets" not in settings:
        keys["targets"] = usual_targets(contents)
        if not keys["targets"]:
            raise DataError(
                f"{source} has no labels whose name says what they are, such as emotion or "
                f"arousal; it has {', '.join((*contents.columns, *contents.targets))}. Fill them "
                f"in, or first write `targets: [NAME]` in {study}."
            )
    if not contents.media and not settings.get("experiences") and "inputs" not in settings:
        keys["inputs"] = {"features": {"descriptors": contents.features[0]}}
    return keys
