"""The entries of a study's `model` and `strategies`, each with its label and its sweep."""

from dataclasses import dataclass
from typing import Any

from emolife.benchmark.components import Component, components, labelled
from emolife.benchmark.study_file import Place
from emolife.benchmark.sweeps import Choice, Sweep, crossed, mapping, sweep, validated
from emolife.models.catalogue import MODELS
from emolife.scenarios.loading import resolve
from emolife.strategies.catalogue import STRATEGIES, Schedule, Training


@dataclass(frozen=True)
class Traits:
    """What the plan must know about a strategy."""

    schedule: Schedule
    acts_on_first_experience: bool
    learning_options: frozenset[str]
    saves_state: bool
    consolidates: bool
    has_importances: bool


@dataclass(frozen=True)
class StrategyEntry:
    name: str
    traits: Traits
    sweep: Sweep[tuple[Any, ...]]  # of the plugin, which a baseline lacks, and its Training

    @property
    def baseline(self) -> bool:
        return self.sweep[0].value[0] is None


def model_entries(raw: Any, place: Place) -> dict[str, Sweep[Component]]:
    def entry(keys: dict[str, Any], at: Place) -> Sweep[Component]:
        return components(keys, MODELS, "model", at, "model.", positional=1, also=["label"])

    return labelled(raw, entry, place)


def strategy_entries(raw: Any, training: dict[str, Any], place: Place) -> dict[str, StrategyEntry]:
    def entry(keys: dict[str, Any], at: Place) -> StrategyEntry:
        own = mapping(keys.pop("training", None), at / "training")
        trainings = training_sweep(training | own, at / "training")
        plugins = components(keys, STRATEGIES, "strategy", at, also=["label", "training"])
        first = plugins[0].value
        acting: Sweep[Any] = plugins if first.implementation else [Choice({}, None)]
        traits = _declared(first.name) if keys["name"] in STRATEGIES else _observed(first, at)
        return StrategyEntry(first.name, traits, crossed([acting, trainings], at))

    return labelled(raw, entry, place)


def training_sweep(options: dict[str, Any], place: Place) -> Sweep[Training]:
    return sweep(options, lambda chosen: validated(Training, chosen, place), place, "training.")


def _declared(name: str) -> Traits:
    method = STRATEGIES[name]
    return Traits(
        method.schedule,
        method.acts_on_first_experience,
        method.learning_options,
        saves_state=True,
        consolidates=method.consolidates,
        has_importances=method.has_importances,
    )


def _observed(component: Component, place: Place) -> Traits:
    from avalanche.core import BasePlugin

    from emolife.strategies.strategy import Strategy, saves_state

    plugin = resolve(component.implementation)
    if not (isinstance(plugin, type) and issubclass(plugin, BasePlugin)):
        raise place.fault(f"{component.name} is not an Avalanche plugin, or a `Strategy`.")
    consolidates = saves_state(plugin) and issubclass(plugin, Strategy)
    return Traits(
        "sequential",
        getattr(plugin, "acts_on_first_experience", True),
        frozenset(getattr(plugin, "learning_options", ())),
        saves_state(plugin),
        consolidates,
        has_importances=consolidates and hasattr(plugin, "importances"),
    )
