"""The strategies that a study can name, and the settings of training. Imports no torch."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from emolife.models.options import Method, Options

Schedule = Literal["isolated", "sequential", "joint"]


class Training(Options):
    """How a network learns one experience."""

    epochs: int = Field(100, ge=1, description="The most passes over the training data.")
    patience: int = Field(20, ge=1, description="Stop after this many epochs without a gain.")
    stop_on: Literal["ccc", "pcc", "rmse", "spearman"] = Field(
        "ccc", description="The dev score that picks the best epoch. Classes always use UAR."
    )
    batch_size: int | None = Field(None, ge=1, description="Default: 4 traces, or 32 clips.")
    optimizer: Literal["adam", "sgd"] = "adam"
    momentum: float = Field(0.9, ge=0, lt=1, description="Of `sgd`.")
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.0, ge=0, description="The weight of an L2 penalty.")
    loss: Literal["mse", "ccc"] = Field("ccc", description="Classes always use cross-entropy.")
    chunk: float | None = Field(
        None, gt=0, description="Seconds per training sequence; null for whole recordings."
    )
    rate: float | None = Field(
        None,
        gt=0,
        le=1000,
        description="Train on this many steps a second, and score at the full rate. "
        "For models that take each step alone.",
    )


class StrategyOptions(Method):
    """A strategy is a schedule of experiences and, unless it is a baseline, a plugin."""

    implementation = ""
    schedule: ClassVar[Schedule] = "sequential"
    # False lets it share its first fit with `sequential` and `isolated`.
    acts_on_first_experience: ClassVar[bool] = True
    consolidates: ClassVar[bool] = False
    has_importances: ClassVar[bool] = False
    # Options that `consolidate` ignores: a sweep over them shares that stage.
    learning_options: ClassVar[frozenset[str]] = frozenset()


class Isolated(StrategyOptions):
    """A model of its own for each experience."""

    name = "isolated"
    schedule = "isolated"


class Sequential(StrategyOptions):
    """One model, fine-tuned on each experience in turn with nothing to protect the last."""

    name = "sequential"


class Joint(StrategyOptions):
    """One model, trained on all the experiences at once."""

    name = "joint"
    schedule = "joint"


class Ewc(StrategyOptions):
    """Elastic weight consolidation, with the true Fisher diagonal (thesis 3.3.2)."""

    name = "ewc"
    implementation = "emolife.strategies.ewc:EWC"
    acts_on_first_experience = False
    consolidates = True
    has_importances = True
    learning_options = frozenset({"strength"})
    default_sweep: ClassVar[dict[str, list[Any]]] = {"strength": [1, 100, 10_000]}

    strength: float = Field(ge=0, description="Lambda in eq. 3.55.")
    draws: int = Field(32, ge=32, description="The fewest random draws in a Fisher estimate.")


STRATEGIES: dict[str, type[StrategyOptions]] = {
    strategy.name: strategy for strategy in (Isolated, Sequential, Joint, Ewc)
}
