"""Checking that descriptors can be made for every recording, without making them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache as once
from importlib.metadata import version

from emolife.scenarios.descriptors import cache
from emolife.scenarios.descriptors.catalogue import Descriptors, Supplied
from emolife.scenarios.descriptors.extraction import Description, Spread, serially
from emolife.scenarios.descriptors.inspection import Material, inspect
from emolife.scenarios.experience import Recording
from emolife.scenarios.faults import DataError, Faults

__all__ = ["Description", "Spread", "serially", "survey"]


def survey(
    requests: Sequence[tuple[Recording, Descriptors]], spread: Spread = serially
) -> list[Description]:
    faults = Faults()
    materials, facts = [], {}
    for recording, method in requests:
        with faults.collected():
            signals = [s for s in method.signals() if method.column(s) in recording.sources]
            if not signals:
                raise DataError(f"{recording.origin} has nothing to make '{method.name}' from.")
            material = Material(signals[0], recording.sources[method.column(signals[0])])
            materials.append(material)
            facts[material] = material.known_facts()
    unknown = defaultdict(list)
    for material in facts:
        if facts[material] is None:
            unknown[material.source.path].append(material)
    if groups := list(unknown.values()):
        for group, found in zip(groups, spread(inspect, groups, "Checking files"), strict=True):
            for material, each in zip(group, found, strict=True):
                facts[material] = each
                if isinstance(each, DataError):
                    faults.add(*each.faults)
    faults.raise_any()
    described = []
    versions = once(version)
    for (_, method), material in zip(requests, materials, strict=True):
        known, arguments = facts[material], method.arguments(material.signal)
        key = cache.key_of(
            known.digest,
            method.name,
            method.version(),
            arguments,
            [*map(versions, method.libraries)],
        )
        columns = known.columns if isinstance(method, Supplied) else None
        described.append(
            Description(
                key,
                known.duration,
                columns,
                known.missing,
                material,
                method.implementation,
                json.dumps(arguments),
            )
        )
    return described
