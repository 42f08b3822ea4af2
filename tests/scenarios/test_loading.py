import sys
from collections import OrderedDict

import pytest

from emolife.scenarios.faults import DataError
from emolife.scenarios.loading import fingerprint, resolve


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_a_module_of_a_package():
    assert resolve("collections:OrderedDict") is OrderedDict


def test_two_files_called_models_stay_apart_and_shadow_nothing(tmp_path):
    for size in (1, 2):
        (folder := tmp_path / f"lab {size}").mkdir()
        (folder / "models.py").write_text(
            "from __future__ import annotations\nimport dataclasses\n"
            f"@dataclasses.dataclass\nclass Net:\n    size: int = {size}\n"
        )
    first, second = (resolve(f"{tmp_path}/lab {size}/models.py:Net") for size in (1, 2))
    assert (first().size, second().size) == (1, 2)
    assert first is resolve(f"{tmp_path}/lab 1/models.py:Net")
    assert "models" not in sys.modules


def test_a_file_imports_its_neighbour(tmp_path):
    (tmp_path / "neighbouring_sizes.py").write_text("SIZE = 7")
    (tmp_path / "mine.py").write_text("from neighbouring_sizes import SIZE")
    assert resolve(f"{tmp_path}/mine.py:SIZE") == 7


def test_an_edit_changes_both_the_fingerprint_and_the_class(tmp_path):
    reference, seen = f"{tmp_path}/mine.py:SIZE", []
    for size in (1, 2):
        (tmp_path / "mine.py").write_text(f"SIZE = {size}")
        seen.append(fingerprint(reference))
        assert resolve(reference) == size
    assert seen[0] != seen[1]


def test_a_fingerprint_runs_nothing_and_ignores_the_path(tmp_path):
    for name in ("one.py", "two.py"):
        (tmp_path / name).write_text("raise RuntimeError")
    assert fingerprint(f"{tmp_path}/one.py:A") == fingerprint(f"{tmp_path}/two.py:A")


@pytest.mark.parametrize(
    ("text", "reference", "message"),
    [
        ("class Net: ...", "{}/mine.py:Nett", "Did you mean 'Net'"),
        ("", "{}/other.py:Net", "other.py: No such file"),
        ("\n1 / 0", "{}/mine.py:Net", r"ZeroDivisionError.*mine.py, line 2"),
        ("class Net", "{}/mine.py:Net", r"SyntaxError.*line 1"),
        ("raise SystemExit(3)", "{}/mine.py:Net", "SystemExit"),
        ("", "no_such_package.models:Net", "There is no module"),
        ("", "mine.py", "should read"),
    ],
)
def test_failures_are_named(tmp_path, text, reference, message):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(DataError, match=message):
        resolve(reference.format(tmp_path))


def test_an_edited_module_is_imported_again(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for units in (1, 200):
        (tmp_path / "edited_backbones.py").write_text(f"class Net: units = {units}")
        assert resolve("edited_backbones:Net").units == units
