"""What a study can say about its data. Corpora and descriptors have catalogues of their own."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field


class DataOptions(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Method(DataOptions):
    """The options of one reader or extractor. Its docstring's first line is its summary."""

    name: ClassVar[str]
    implementation: ClassVar[str]  # "module:attribute", imported only when it is used
    revision: ClassVar[int] = 1  # raised whenever the same input would give other numbers


class TargetOptions(DataOptions):
    """One thing to predict. Without `classes`, the labels show whether it has any."""

    classes: tuple[str, ...] | None = Field(None, description="The classes to tell apart.")
    merge: dict[str, str] = Field({}, description="Classes to count as another.")
    others: Literal["refuse", "drop"] = Field(
        "refuse", description="What happens to clips of any other class."
    )
    weights: Literal["balanced", "equal"] | dict[str, float] = Field(
        "balanced", description="Each class's weight in the loss."
    )


class Folds(DataOptions):
    """Cross-validation: fold k tests on group k of every experience."""

    count: int | None = Field(None, ge=2, description="Default: one fold per value of `by`.")
    by: str = Field("speaker", description="The column whose values stay together.")
