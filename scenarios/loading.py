"""Classes named in text: `package.module:Class` or `/path/to/file.py:Class`."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from functools import reduce
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from emolife.scenarios.faults import DataError, suggestion

_imported: dict[str, bytes] = {}  # each module's text when it was first resolved


def resolve(reference: str) -> Any:
    """The object that `reference` names. A file is run once per process and version of its text."""
    place, attribute = _split(reference)
    spec = _find(place)
    try:
        module = _run(spec) if place.endswith(".py") else _current(spec)
    except (Exception, SystemExit) as error:
        raise DataError(f"{spec.origin}: importing it failed with {explain(error)}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        raise DataError(
            f"{spec.origin} has no '{attribute}'. {suggestion(attribute, classes)}"
        ) from None


def fingerprint(reference: str) -> str:
    """A hash of the file that `reference` names, which is not imported."""
    place, _ = _split(reference)
    return hashlib.sha256(_text(Path(str(_find(place).origin)))).hexdigest()


def explain(error: BaseException) -> str:
    """An error in a user's code, in one line with the place that raised it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _split(reference: str) -> tuple[str, str]:
    place, _, attribute = reference.rpartition(":")
    if not place or not attribute:
        raise DataError(f"'{reference}' should read 'package.module:Class' or 'file.py:Class'.")
    return place, attribute


def _text(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise DataError(f"{file}: {error.strerror}.") from None


def _find(place: str) -> ModuleSpec:
    if place.endswith(".py"):
        # Under a name of its own, a user's models.py shadows nothing, and nothing shadows it.
        file = Path(place).resolve()
        identity = hashlib.sha256(bytes(file) + _text(file)).hexdigest()[:16]
        spec = importlib.util.spec_from_file_location(f"emolife_user_{identity}", file)
    else:
        spec = _find_module(place)
    if spec is None or not spec.has_location:
        raise DataError(
            f"There is no module '{place}'. Install its package, or name a file: 'file.py:Class'."
        )
    return spec


def _find_module(name: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(name)
    except ModuleNotFoundError:
        return None
    except Exception as error:  # raised by a parent package, which has to be imported
        raise DataError(f"Looking for module '{name}' failed with {explain(error)}") from error


def _current(spec: ModuleSpec) -> ModuleType:
    """In a notebook, an edited module would otherwise run as it was, under its new hash."""
    module = importlib.import_module(spec.name)
    text = _text(Path(str(spec.origin)))
    if _imported.setdefault(spec.name, text) != text:
        _imported[spec.name] = text
        importlib.reload(module)
    return module


def _run(spec: ModuleSpec) -> ModuleType:
    if spec.name not in sys.modules:
        file = Path(str(spec.origin))
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))  # so that it can import its neighbours
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            # Compiled afresh: cached bytecode misses an edit of equal length within one second.
            exec(compile(_text(file), file, "exec"), vars(module))
        except BaseException:
            del sys.modules[spec.name]
            raise
    return sys.modules[spec.name]
