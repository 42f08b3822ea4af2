"""Methods that a study names: one of a catalogue's, or the user's own class."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from emolife.benchmark.keys import Keyed
from emolife.benchmark.study_file import Place
from emolife.benchmark.sweeps import Sweep, mapping, sweep, validated
from emolife.models.options import TYPICAL_OPERATIONS, Method
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.loading import fingerprint, resolve


@dataclass(frozen=True)
class Component(Keyed):
    """A class and its keyword arguments."""

    name: str
    version: int | str  # a method's revision, or the hash of a user's file
    options: dict[str, Any]
    implementation: str = field(compare=False)
    operations: int = field(default=TYPICAL_OPERATIONS, compare=False)  # a step, for estimates

    def build(self, *arguments: Any) -> Any:
        return resolve(self.implementation)(*arguments, **self.options)


def named(raw: Any, place: Place) -> tuple[str, dict[str, Any]]:
    """`gru`, or `{name: gru, ...}`, as the name and the other keys."""
    options = {"name": raw} if isinstance(raw, str) else mapping(raw, place)
    if not isinstance(name := options.pop("name", None), str):
        raise place.fault("needs one `name`.")
    return name, options


def own_class(name: str, known: Iterable[str], kind: str, place: Place) -> str:
    """A name that no catalogue has, as a reference to the user's class."""
    where, _, attribute = name.rpartition(":")
    if not where:
        raise place.fault(f"there is no {kind} '{name}'. {suggestion(name, known)}")
    reference = f"{place.path(where)}:{attribute}" if where.endswith(".py") else name
    try:
        resolve(reference)
    except DataError as error:
        raise place.fault(str(error)) from None
    return reference


def check_arguments(reference: str, positional: int, options: dict[str, Any], place: Place) -> None:
    signature = inspect.signature(resolve(reference))
    try:
        signature.bind(*[None] * positional, **options)
    except TypeError as error:
        unknown = next((key for key in options if key not in signature.parameters), None)
        advice = f" {suggestion(unknown, signature.parameters)}" if unknown else ""
        raise place.fault(f"{reference}: {error}.{advice}") from None


def components(
    raw: Any,
    catalogue: Mapping[str, type[Method]],
    kind: str,
    place: Place,
    prefix: str = "",
    positional: int = 0,
    also: Iterable[str] = (),
) -> Sweep[Component]:
    """`positional` is how many arguments the class gets before its options."""
    name, options = named(raw, place)
    if method := catalogue.get(name):

        def built_in(chosen: dict[str, Any]) -> Component:
            checked = validated(method, chosen, place, also)
            values = checked.model_dump(mode="json")
            return Component(
                name, method.revision, values, method.implementation, checked.operations
            )

        return sweep(method.default_sweep | options, built_in, place, prefix)

    reference = own_class(name, catalogue, kind, place)
    check_arguments(reference, positional, options, place)
    title, version = reference.rpartition(":")[2], fingerprint(reference)
    return sweep(
        options,
        lambda chosen: Component(title, version, dict(sorted(chosen.items())), reference),
        place,
        prefix,
    )
