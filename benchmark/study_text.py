"""Adding to a study file. New text is spliced in, so all that the user wrote stays as it is."""

import io
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import ndiff
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from emolife.reports.files import replacing
from emolife.scenarios.faults import DataError
from emolife.scenarios.text import read_text

Edit = tuple[int, int, str]  # the text that takes the place of text[start:end]


def entry_line(key: str, value: object) -> str:
    """`key: value` as one line of YAML."""
    return _flow({key: value})[1:-1]


class StudyText:
    """A study file, which need not exist yet or be complete."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_text(path) if path.exists() else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = text + self._newline if text and not text.endswith("\n") else text
        try:
            self.settings: dict[str, Any] = _yaml().load(self._text) or {}
        except (YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{path}, line {mark.line + 1}" if mark else path
            problem = getattr(error, "problem", error)
            raise DataError(f"{place}: is not valid YAML ({problem}). Mend it first.") from None
        if not isinstance(self.settings, dict) or not isinstance(self.experiences, dict):
            raise DataError(
                f"{path}: is not a study, whose `experiences` each have a name, as in "
                "`DE: {corpus: sewa, path: sewa}`. The study comes first, then the corpus."
            )

    @property
    def experiences(self) -> dict[Any, Any]:
        return self.settings.get("experiences") or {}

    @property
    def names(self) -> list[str]:
        """The experiences' names as they were typed, so that 03 is not 3."""
        _, node = self._nodes().get("experiences", (None, None))
        return [str(key.value) for key, _ in node.value] if isinstance(node, MappingNode) else []

    def add(
        self, name: str, entry: Mapping[str, Any], learned: Sequence[str], keys: Mapping[str, Any]
    ) -> list[str]:
        """Write an experience and new top-level `keys`, and append `learned` to each order.

        Returns the lines that are new or changed.
        """
        text = self._text
        edits = [*self._edits(entry_line(name, entry), learned, keys)]
        for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
            text = text[:start] + new.replace("\n", self._newline) + text[end:]

        wanted = _yaml().load(self._text) or {}
        wanted |= {"experiences": {**self.experiences, name: entry}, **keys}
        for order in {id(order): order for order in _orders(wanted.get("orders"))}.values():
            order += learned
        if not _means(text, wanted):
            raise DataError(
                f"{self.path}: is laid out in a way that `add` cannot safely change. "
                f"Put this under `experiences` yourself: {entry_line(name, entry)}"
            )
        self._write(text)
        return _changed(self._text.splitlines(), text.splitlines())

    def _nodes(self) -> dict[str, tuple[Any, Any]]:
        """The node of each top-level key and of its value, which know their places in the text."""
        top = _yaml().compose(self._text)
        return {k.value: (k, v) for k, v in top.value} if isinstance(top, MappingNode) else {}

    def _edits(self, line: str, learned: Sequence[str], keys: Mapping[str, Any]) -> Iterator[Edit]:
        nodes, end = self._nodes(), len(self._text)
        if "experiences" not in nodes:
            yield end, end, f"experiences:\n  {line}\n"
        elif isinstance(experiences := nodes["experiences"][1], MappingNode):
            yield self._appended(experiences, [line])
        else:
            after_key = self._text.index("\n", nodes["experiences"][0].end_mark.index) + 1
            yield after_key, after_key, f"  {line}\n"
        if "orders" in nodes and isinstance(orders := nodes["orders"][1], SequenceNode):
            nested = [order for order in orders.value if isinstance(order, SequenceNode)]
            for order in dict.fromkeys(nested or [orders]) if orders.value else ():
                yield self._appended(order, [_flow([name])[1:-1] for name in learned])
        for key, value in keys.items():
            yield end, end, entry_line(key, value) + "\n"

    def _appended(self, collection: Any, items: list[str]) -> Edit:
        mapping, inline = isinstance(collection, MappingNode), ", ".join(items)
        if collection.flow_style and not collection.value:
            return collection.start_mark.index + 1, collection.end_mark.index - 1, inline
        if collection.flow_style:
            last = collection.value[-1][1] if mapping else collection.value[-1]
            return last.end_mark.index, last.end_mark.index, f", {inline}"
        # A block runs up to the next key, but the comments just above that key belong to it.
        lines = self._text[: collection.end_mark.index].split("\n")[:-1]
        while lines[-1].strip()[:1] in ("", "#"):
            lines.pop()
        end = sum(len(line) + 1 for line in lines)
        indent = " " * (collection.value[0][0] if mapping else collection).start_mark.column
        return end, end, "".join(f"{indent}{'' if mapping else '- '}{item}\n" for item in items)

    def _write(self, text: str) -> None:
        target = self.path.resolve()  # a link stays a link
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as scratch:
                scratch.write_bytes(text.encode())
                with suppress(FileNotFoundError):
                    shutil.copymode(target, scratch)
        except OSError as error:
            raise DataError(f"{self.path}: cannot be written ({error.strerror}).") from None


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)  # the pure parser follows YAML 1.2
    yaml.default_flow_style, yaml.width = True, sys.maxsize
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    return yaml


def _flow(value: object) -> str:
    text = io.StringIO()
    _yaml().dump(value, text)
    return text.getvalue().strip()


def _orders(orders: object) -> list[list[str]]:
    """The explicit orders. `all` and `{sample: 6}` take in a new experience by themselves."""
    if not isinstance(orders, list) or not orders:
        return []
    return [order for order in orders if isinstance(order, list)] or [orders]


def _means(text: str, settings: Mapping[str, Any]) -> bool:
    try:
        return bool(_yaml().load(text) == settings)
    except YAMLError:
        return False


def _changed(before: list[str], after: list[str]) -> list[str]:
    return [line[2:] for line in ndiff(before, after) if line.startswith("+ ")]
