"""The models and representations that a study can name. Imports no torch."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

TYPICAL_OPERATIONS = 50_000


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Method(Options):
    """The options of one method, which its implementation takes as keyword arguments."""

    name: ClassVar[str]
    implementation: ClassVar[str]  # "module:Class", imported only when it is used
    revision: ClassVar[int] = 1  # raised whenever the same input would give other numbers
    default_sweep: ClassVar[dict[str, list[Any]]] = {}  # for options that the study leaves out

    @property
    def operations(self) -> int:
        """Roughly the multiply-adds in one step, to estimate a study's cost."""
        return TYPICAL_OPERATIONS


class Gru(Method):
    """Gated recurrent units, on a tuned CPU kernel or on cuDNN."""

    name = "gru"
    implementation = "emolife.models.gru:GRU"

    layers: int = Field(2, ge=1, le=32)
    units: int = Field(64, ge=1, le=8192, description="Per layer and direction.")
    bidirectional: bool = Field(False, description="Also read each sequence backwards.")
    dropout: float = Field(0.0, ge=0, lt=1, description="Between layers.")

    @property
    def operations(self) -> int:
        return 6 * self.layers * self.units**2 * (3 if self.bidirectional else 1)


class Representation(Method):
    components: int | None = Field(
        None, ge=1, description="First reduce the descriptors to this many principal components."
    )


class StandardFrames(Representation):
    """The standardised frames, averaged down to the model's rate."""

    name = "frames"
    implementation = "emolife.models.frames:StandardFrames"


class Windowed(Representation):
    window: float | None = Field(
        4.0, gt=0, description="Seconds, centred on each step; null for the whole recording."
    )


class Statistics(Windowed):
    """Each descriptor's mean and standard deviation over a window or a clip."""

    name = "statistics"
    implementation = "emolife.models.window_statistics:WindowStatistics"


class BagOfWords(Windowed):
    """Log counts of the nearest words of a sampled codebook (thesis 3.1.2.1)."""

    name = "bag-of-words"
    implementation = "emolife.models.bag_of_words:BagOfWords"

    words: int = Field(100, ge=1, le=20_000, description="The codebook's size.")
    assignments: int = Field(1, ge=1, description="How many words each frame counts for.")
    counts: Literal["scaled", "openxbow"] = Field(
        "scaled",
        description="`scaled` counts as if every window held 400 frames, whatever the frame "
        "rate. `openxbow` takes the raw counts.",
    )

    @model_validator(mode="after")
    def _enough_words(self) -> Self:
        if self.assignments > self.words:
            raise ValueError("there cannot be more assignments than words")
        return self


MODELS: dict[str, type[Method]] = {model.name: model for model in (Gru,)}
REPRESENTATIONS: dict[str, type[Method]] = {
    method.name: method for method in (StandardFrames, Statistics, BagOfWords)
}
