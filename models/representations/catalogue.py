"""The representations that a study can name. Imports no numpy."""

from typing import Literal, Self

from pydantic import Field, model_validator

from emolife.models.options import Method


class Representation(Method):
    components: int | None = Field(
        None, ge=1, description="First reduce the descriptors to this many principal components."
    )


class StandardFrames(Representation):
    """The standardised frames, averaged down to the model's rate."""

    name = "frames"
    implementation = "emolife.models.representations.frames:StandardFrames"


class Windowed(Representation):
    window: float | None = Field(
        4.0, gt=0, description="Seconds, centred on each step; null for the whole recording."
    )


class Statistics(Windowed):
    """Each descriptor's mean and standard deviation over a window or a clip."""

    name = "statistics"
    implementation = "emolife.models.representations.window_statistics:WindowStatistics"


class BagOfWords(Windowed):
    """Log counts of the nearest words of a sampled codebook (thesis 3.1.2.1)."""

    name = "bag-of-words"
    implementation = "emolife.models.representations.bag_of_words:BagOfWords"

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


REPRESENTATIONS: dict[str, type[Method]] = {
    method.name: method for method in (StandardFrames, Statistics, BagOfWords)
}
