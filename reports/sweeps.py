"""The options that a study swept, and the winners that lie at the edge of their sweep."""

from collections import Counter
from typing import Any

from emolife.reports.record import StrategyRecord
from emolife.reports.results import Results
from emolife.reports.wording import counted, option_value


def swept(strategy: StrategyRecord) -> list[str]:
    """The options that take more than one value."""
    settings = strategy.settings.values()
    options = dict.fromkeys(option for setting in settings for option in setting)
    return [o for o in options if len({repr(setting.get(o)) for setting in settings}) > 1]


def along(strategy: StrategyRecord, option: str, anchor: str) -> dict[str, Any]:
    """The option's value in each setting that otherwise equals the anchor. Numbers are sorted."""
    others = {**strategy.settings[anchor], option: None}
    values: dict[str, Any] = {
        name: setting.get(option)
        for name, setting in strategy.settings.items()
        if {**setting, option: None} == others
    }
    return dict(sorted(values.items(), key=lambda item: item[1])) if is_numeric(values) else values


def is_numeric(values: dict[str, Any]) -> bool:
    return all(type(value) in (int, float) for value in values.values())


def edge(values: dict[str, Any], winner: str) -> str | None:
    """Whether the winner is the "lowest" or "highest" of the values that `along` gave."""
    names = list(values)
    ordered = is_numeric(values) and len(names) > 1
    return {names[0]: "lowest", names[-1]: "highest"}.get(winner) if ordered else None


def edge_warnings(results: Results) -> list[str]:
    study = results.study
    strategies = {strategy.label: strategy for strategy in study.strategies}
    edges: Counter[str] = Counter()
    sweeps: Counter[tuple[str, str]] = Counter()
    owners = {}
    for (label, input_name, model, _), winner in results.winners.items():
        strategy = strategies[label].on(input_name, model)
        for option in swept(strategy) if winner in strategy.settings else []:
            values = along(strategy, option, winner)
            sweeps[label, option] += 1
            if side := edge(values, winner):
                what = f"{label} chose the {side} {option} tried, {option_value(values[winner])}"
                edges[what] += 1
                owners[what] = label, option
    return [
        f"{what}, in {count} of {counted(sweeps[owners[what]], 'sweep')}."
        for what, count in edges.items()
    ]
