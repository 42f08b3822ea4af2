"""The corpora that a study can name. Each class is the options of an experience read that way."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from emolife.scenarios.catalogue import Method, TargetOptions

Range = tuple[float, float]


class Corpus(Method):
    """What every experience can say, whatever its reader."""

    path: Path = Field(description="The corpus's folder or manifest, relative to the study.")
    where: dict[str, str | tuple[str, ...]] = Field(
        {}, description="Keep the rows with this value, or one of these, in each column."
    )
    split_by: str | None = Field(None, description="Make one experience per value of this column.")
    train: bool = Field(True, description="False for an experience that is scored, never learned.")
    input: str | None = Field(None, description="This experience's own input, as for a modality.")
    targets: dict[str, TargetOptions] | None = Field(
        None, description="This experience's own targets or classes, as for a task."
    )
    delay: float | dict[str, float] = Field(
        0.0, description="Seconds by which the traces lag the signal, for all or per target."
    )
    scale: Range | dict[str, Range] | None = Field(
        None, description="The labels' range, mapped to -1..1. Default: the corpus's own."
    )
    raters: dict[str, tuple[str, ...]] = Field(
        {}, description="Per target, the columns that hold each rater's labels."
    )
    gold: Literal["mean", "majority", "ewe", "centred"] | None = Field(
        None, description="How raters are merged. Default: the corpus's way, else mean or majority."
    )
    holdout: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="The share of training speakers that takes dev's place in every choice. "
        "Default: 0.2 where there are no test labels, else none.",
    )
    choose_on_reported: bool = Field(
        False,
        description="Without test labels, choose and report on dev as the challenges do. "
        "The report marks such scores as optimistic.",
    )
    time_unit: Literal["s", "ms"] | None = Field(
        None, description="Of the time columns in its tables. Default: the corpus's own, else s."
    )


class Manifest(Corpus):
    """A table with a row per recording or clip."""

    name = "manifest"
    implementation = "emolife.scenarios.corpora.manifest:read"


CORPORA: dict[str, type[Corpus]] = {corpus.name: corpus for corpus in (Manifest,)}
