"""Faults in users' data, collected so that one pass can list them all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DataError(ValueError):
    """One or more faults, each a sentence that names the file and the cause."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(self.faults)


class Faults:
    """The faults found so far."""

    def __init__(self) -> None:
        self._found: dict[str, None] = {}

    def add(self, *faults: str) -> None:
        self._found.update(dict.fromkeys(faults))

    @contextmanager
    def collected(self) -> Iterator[None]:
        """Note a `DataError` and carry on after the block."""
        try:
            yield
        except DataError as error:
            self.add(*error.faults)

    def raise_any(self) -> None:
        if self._found:
            raise DataError(*self._found)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, or else the choices."""
    choices = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(name.casefold(), choices, n=1):
        return f"Did you mean '{choices[nearest[0]]}'?"
    shown = list(choices.values())
    if not shown:
        return "There are none."
    return f"Choose from: {', '.join(shown[:20])}{', ...' if len(shown) > 20 else ''}."
