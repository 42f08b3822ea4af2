"""The orders in which a study's experiences are learned."""

import itertools
import math
from typing import Any

from pydantic import Field

from emolife.benchmark.study_file import Place
from emolife.benchmark.sweeps import validated
from emolife.models.options import Options
from emolife.models.seeding import generator_for
from emolife.scenarios.faults import suggestion

MOST_ORDERS = 720

Order = tuple[str, ...]


class _Sample(Options):
    sample: int = Field(ge=1, le=MOST_ORDERS)


def orders(raw: Any, learned: list[str], only_scored: list[str], place: Place) -> list[Order]:
    if not learned:
        raise place.fault("every experience has `train: false`, so there is nothing to learn.")
    if raw is None:
        return [tuple(learned)]
    if raw == "all":
        if (count := math.factorial(len(learned))) > MOST_ORDERS:
            raise place.fault(
                f"{len(learned)} experiences have {count:,} orders, and the limit is "
                f"{MOST_ORDERS}. Write `orders: {{sample: 6}}` for some of them."
            )
        return list(itertools.permutations(learned))
    if isinstance(raw, dict):
        return _sampled(learned, validated(_Sample, raw, place).sample)
    if not isinstance(raw, list) or not raw:
        raise place.fault("should be lists of experiences, `all` or `{sample: N}`.")
    lists = raw if all(isinstance(order, list) for order in raw) else [raw]
    listed = list(dict.fromkeys(tuple(str(name) for name in order) for order in lists))
    for index, order in enumerate(listed):
        _check(order, learned, only_scored, place / index)
    for name in learned:
        if not any(name in order for order in listed):
            raise place.fault(f"no order has '{name}'. Add it, or give it `train: false`.")
    return listed


def _sampled(learned: list[str], count: int) -> list[Order]:
    """Distinct random orders. A larger sample starts with the smaller one."""
    random = generator_for("orders")
    found: dict[Order, None] = {}
    while len(found) < min(count, math.factorial(len(learned))):
        found[tuple(learned[index] for index in random.permutation(len(learned)))] = None
    return list(found)


def _check(order: Order, learned: list[str], only_scored: list[str], place: Place) -> None:
    for name in order:
        if name in only_scored:
            raise place.fault(f"'{name}' has `train: false`, so no order can have it.")
        if name not in learned:
            raise place.fault(f"there is no experience '{name}'. {suggestion(name, learned)}")
    if not order or len(set(order)) < len(order):
        raise place.fault("an order has at least one experience, and none twice.")
