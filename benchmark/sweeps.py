"""Options checked by pydantic, where a list in place of one value is a sweep."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from emolife.benchmark.study_file import Place
from emolife.scenarios.faults import DataError, suggestion

MOST_SETTINGS = 1_000

T = TypeVar("T")
Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One point of a sweep."""

    setting: dict[str, Any]  # the swept options only
    value: T


Sweep = list[Choice[T]]


def validated(schema: type[Schema], raw: Any, place: Place, also: Iterable[str] = ()) -> Schema:
    """`also` names keys that may stand beside the schema's, for suggestions."""
    try:
        return schema.model_validate(mapping(raw, place))
    except ValidationError as error:
        faults: dict[Any, str] = {}
        for detail in error.errors():
            key = detail["loc"][0] if detail["loc"] else None
            cause = detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
            if detail["type"] == "extra_forbidden":
                cause = f"unknown key. {suggestion(str(key), [*schema.model_fields, *also])}"
                if str(key).isdigit():
                    cause = f"a stray ',{key}'. Write decimals with a point, as in 0.5."
            elif detail["type"] == "missing":
                cause = "is required."
            else:
                cause += "." if key is None else f", not {str(detail['input'])[:60]!r}."
            # A union reports each of its kinds: the first says enough.
            faults.setdefault(key, str((place if key is None else place / key).fault(cause)))
        raise DataError(*faults.values()) from None


def mapping(raw: Any, place: Place) -> dict[str, Any]:
    if raw is not None and not isinstance(raw, dict):
        raise place.fault(f"should be keys with values, such as {{key: value}}, not {raw!r}.")
    return dict(raw or {})


def sweep(
    options: Mapping[str, Any], build: Callable[[dict[str, Any]], T], place: Place, prefix: str = ""
) -> Sweep[T]:
    """Every combination of the options that are lists. A list of one is just its value."""
    lists = {key: values for key, values in options.items() if isinstance(values, list)}
    for key, values in lists.items():
        if not values or any(values.count(value) > 1 for value in values):
            raise (place / key).fault("a sweep needs at least one value, and no value twice.")
    _check_size(lists.values(), place)
    choices = []
    for point in itertools.product(*lists.values()):
        chosen = dict(zip(lists, point, strict=True))
        setting = {prefix + key: value for key, value in chosen.items() if len(lists[key]) > 1}
        choices.append(Choice(setting, build({**options, **chosen})))
    return choices


def crossed(sweeps: Sequence[Sweep[Any]], place: Place) -> Sweep[tuple[Any, ...]]:
    _check_size(sweeps, place)
    return [
        Choice(
            {key: value for choice in choices for key, value in choice.setting.items()},
            tuple(choice.value for choice in choices),
        )
        for choices in itertools.product(*sweeps)
    ]


def describe(setting: Mapping[str, Any]) -> str:
    """Such as "strength=10000, training.learning_rate=0.001"."""
    return ", ".join(f"{key}={_shown(value)}" for key, value in setting.items())


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}" if float(f"{value:g}") == value else repr(value)
    return "null" if value is None else str(value)


def _check_size(sweeps: Iterable[Sequence[Any]], place: Place) -> None:
    if (count := math.prod(len(one) for one in sweeps)) > MOST_SETTINGS:
        raise place.fault(f"its sweeps make {count:,} settings; the limit is {MOST_SETTINGS:,}.")
