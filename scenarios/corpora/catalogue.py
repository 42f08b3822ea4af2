"""The corpora that a study can name. Each class is the options of an experience read that way."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from emolife.scenarios.catalogue import Method, TargetOptions

Range = tuple[float, float]


class Corpus(Method):
    """What every experience can say, whatever its reader."""

    usual_delay: ClassVar[float | None] = None  # its makers' figure, which `emolife add` writes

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


class Package(Corpus):
    """A corpus in the layout that its makers gave it."""

    folders: dict[str, Path] = Field(
        {},
        description="Where the files of a manifest column lie, relative to `path`, if the reader "
        "does not find them: {audio: wavs, 'features:openface': ../openface}.",
    )

    def stated_root(self) -> Path | None:
        """`path`, if the study says itself where the files lie."""
        return self.path if self.folders and self.path.is_dir() else None


class Sewa(Package):
    """SEWA's video chats from AVEC 2017-2019: arousal, valence and liking traces per `culture`."""

    name = "sewa"
    implementation = "emolife.scenarios.corpora.sewa:read"
    usual_delay = 2.0

    label_columns: tuple[str, ...] = Field(
        ("name", "timestamp", "arousal", "valence", "liking"),
        description="The columns of label files that have no header, as before 2019.",
    )


CORPORA: dict[str, type[Corpus]] = {corpus.name: corpus for corpus in (Manifest, Sewa)}
