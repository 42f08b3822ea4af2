"""A study laid over the preset that it extends."""

from typing import Any

from emolife.reports.published import PublishedTable
from emolife.scenarios.faults import DataError, suggestion

Values = dict[str, Any]


def extended(preset: Values, own: Values) -> Values:
    """The study's keys over the preset's, less whatever the preset says of data that it lacks."""
    merged = preset | own
    for key in {"model", "training"} & own.keys():
        merged[key] = _over(preset.get(key), own[key])
    named, known = own.get("experiences"), preset.get("experiences", {})
    if not isinstance(named, dict):
        return merged | {"experiences": named or {}}
    entries = {name: _as_entry(entry) for name, entry in named.items()}
    read_alike = {name for name in entries if _agrees(known.get(name), entries[name], "corpus")}
    same = {name for name in read_alike if _agrees(known[name], entries[name], "where", "split_by")}
    merged["experiences"] = {
        name: known[name] | entry if name in read_alike else entry
        for name, entry in entries.items()
    }
    if isinstance(preset.get("orders"), list) and "orders" not in own:
        merged["orders"] = _orders(preset["orders"], entries, same)
    if "inputs" in preset:
        merged["inputs"] = _inputs(preset["inputs"], own.get("inputs"), set(entries), read_alike)
    if "published" in preset and "published" not in own:
        merged["published"] = [
            table for table in preset["published"] if _is_comparable(table, set(entries), same)
        ]
    if "compared_inputs" in preset.keys() - own.keys() and isinstance(merged["inputs"], dict):
        kept = [name for name in preset["compared_inputs"] if name in merged["inputs"]]
        added = [name for name in merged["inputs"] if name not in preset["inputs"]]
        merged["compared_inputs"] = kept + added or None
    return merged


def _over(preset: Any, own: Any) -> Any:
    """One method's options change key by key, unless another method is named."""
    mappings = isinstance(preset, dict) and isinstance(own, dict)
    return preset | own if mappings and own.get("name") in (None, preset.get("name")) else own


def _as_entry(entry: Any) -> Any:
    return {"path": entry} if isinstance(entry, str) else entry


def _agrees(known: Values | None, entry: Any, *keys: str) -> bool:
    """A name alone does not make it the preset's data: it must also be read and selected so."""
    if known is None or not isinstance(entry, dict):
        return False
    known = {"corpus": "manifest"} | known
    return all(entry[key] == known.get(key) for key in keys if key in entry)


def _orders(orders: list[list[str]], entries: Values, same: set[str]) -> list[list[str]] | None:
    learned = {
        name
        for name, entry in entries.items()
        if not (isinstance(entry, dict) and entry.get("train") is False)
    }
    kept = [[name for name in order if name in learned] for order in orders]
    return [order for order in kept if order] if learned <= same else None


def _inputs(preset: Values, own: Any, experiences: set[str], read_alike: set[str]) -> Any:
    """In a list of the study's own, a name stands for the preset's input."""
    offered = {name: _for_experiences(entry, read_alike) for name, entry in preset.items()}
    if own is None:
        lacking = {name for name, entry in offered.items() if _lacks(entry, experiences)}
        return {
            name: entry
            for name, entry in offered.items()
            if lacking.isdisjoint(entry if isinstance(entry, list) else [name])
        } or offered
    if not isinstance(own, list):
        return own
    picked: Values = {}
    for item in own:
        if not isinstance(item, dict) and str(item) not in offered:
            advice = suggestion(str(item), offered)
            raise DataError(f"the preset has no input '{item}'. {advice}")
        picked |= item if isinstance(item, dict) else {str(item): offered[str(item)]}
    return picked


def _by_experience(entry: Any) -> Values | None:
    descriptors = entry.get("descriptors") if isinstance(entry, dict) else None
    return descriptors if isinstance(descriptors, dict) and "name" not in descriptors else None


def _for_experiences(entry: Any, experiences: set[str]) -> Any:
    if (descriptors := _by_experience(entry)) is None:
        return entry
    return entry | {"descriptors": {k: v for k, v in descriptors.items() if k in experiences}}


def _lacks(entry: Any, experiences: set[str]) -> bool:
    return (descriptors := _by_experience(entry)) is not None and descriptors.keys() != experiences


def _is_comparable(table: Values, named: set[str], same: set[str]) -> bool:
    """The study has one of the table's corpora, and gives none of their names to other data."""
    present = PublishedTable.model_validate(table).experiences & named
    return bool(present) and present <= same
