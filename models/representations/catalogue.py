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


class Bag(Windowed):
    words: int = Field(100, ge=1, le=20_000, description="The codebook's size.")
    assignments: int = Field(1, ge=1, description="How many words each frame counts for.")

    @model_validator(mode="after")
    def _enough_words(self) -> Self:
        if self.assignments > self.words:
            raise ValueError("there cannot be more assignments than words")
        return self


class BagOfWords(Bag):
    """Log counts of the nearest words of a sampled codebook (thesis 3.1.2.1)."""

    name = "bag-of-words"
    implementation = "emolife.models.representations.bag_of_words:BagOfWords"

    counts: Literal["scaled", "openxbow"] = Field(
        "scaled",
        description="`scaled` counts as if every window held 400 frames, whatever the frame "
        "rate. `openxbow` takes the raw counts.",
    )


class BagOfContextWords(Bag):
    """A bag of words whose words are short bags of frames, the sub-bags (thesis 3.1.2.2)."""

    name = "bag-of-context-words"
    implementation = "emolife.models.representations.context_words:BagOfContextWords"

    sub_words: int | None = Field(
        None, ge=1, le=20_000, description="The first stage's `words`; null for the same."
    )
    sub_assignments: int | None = Field(
        None, ge=1, description="The first stage's `assignments`; null for the same."
    )
    sub_window: float = Field(0.1, gt=0, description="The seconds in a sub-bag (W1).")
    sub_hop: float = Field(0.04, ge=0.001, description="The seconds between sub-bags (Ts1).")
    training_sub_hop: float | None = Field(
        None, ge=0.001, description="A coarser `sub_hop` for training examples; null for the same."
    )

    @model_validator(mode="after")
    def _enough_sub_words(self) -> Self:
        if (self.sub_assignments or self.assignments) > (self.sub_words or self.words):
            raise ValueError("the first stage cannot have more assignments than words")
        return self


REPRESENTATIONS: dict[str, type[Method]] = {
    method.name: method for method in (StandardFrames, Statistics, BagOfWords, BagOfContextWords)
}
