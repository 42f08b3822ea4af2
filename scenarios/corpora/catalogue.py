"""The corpora that a study can name. Each class is the options of an experience read that way."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import Field

from emolife.scenarios.catalogue import Method, TargetOptions

Range = tuple[float, float]


class Corpus(Method):
    """What every experience can say, whatever its reader."""

    usual_delay: ClassVar[float | None] = None  # a published figure, which `emolife add` writes
    # Whether its ids mean the same people wherever a copy or a part of it lies.
    has_one_cast: ClassVar[bool] = False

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

    has_one_cast = True

    folders: dict[str, Path] = Field(
        {},
        description="Where the files of a manifest column lie, relative to `path`, if the reader "
        "does not find them: {audio: wavs, 'features:openface': ../openface}.",
    )


class Sewa(Package):
    """SEWA's video chats from AVEC 2017-2019: arousal, valence and liking traces per `culture`."""

    name = "sewa"
    implementation = "emolife.scenarios.corpora.sewa:read"
    usual_delay = 2.0

    label_columns: tuple[str, ...] = Field(
        ("name", "timestamp", "arousal", "valence", "liking"),
        description="The columns of label files that have no header, as before 2019.",
    )


class Recola(Package):
    """RECOLA's French dialogues, original or from AVEC 2015-2018: arousal and valence traces."""

    name = "recola"
    implementation = "emolife.scenarios.corpora.recola:read"
    usual_delay = 4.0


class Muse(Package):
    """One time-continuous task of the MuSe challenges 2020-2023."""

    name = "muse"
    implementation = "emolife.scenarios.corpora.muse:read"
    has_one_cast = False  # its tasks number different people alike


class Omg(Package):
    """OMG-Emotion's monologues: arousal, valence and one of seven emotions per utterance."""

    name = "omg"
    implementation = "emolife.scenarios.corpora.omg:read"


class Iemocap(Package):
    """IEMOCAP's acted dialogues: an emotion, valence, arousal and dominance per utterance."""

    name = "iemocap"
    implementation = "emolife.scenarios.corpora.iemocap:read"

    attributes: tuple[str, str, str] = Field(
        ("valence", "arousal", "dominance"),
        description="What the three numbers of each utterance are, in order.",
    )


class MspPodcast(Package):
    """MSP-Podcast: an emotion, arousal, valence and dominance per speaking turn."""

    name = "msp-podcast"
    implementation = "emolife.scenarios.corpora.msp_podcast:read"

    test_set: str = Field("Test1", description="Which of its test sets is the test partition.")


class Audformat(Corpus):
    """Any database in audformat, with its tables as CSV or Parquet."""

    name = "audformat"
    implementation = "emolife.scenarios.corpora.audformat_database:read"

    tables: tuple[str, ...] | None = Field(None, description="The tables to read. Default: all.")
    segments: Literal["clips", "traces"] | None = Field(
        None,
        description="What a segmented table holds. "
        "Default: traces if it holds numbers alone, on segments of at most half a second.",
    )


class Emodb(Package):
    """The Berlin Database of Emotional Speech: seven acted emotions in German."""

    name = "emodb"
    implementation = "emolife.scenarios.corpora.emodb:read"


class Ravdess(Package):
    """RAVDESS: eight acted emotions in English, as voice and face."""

    name = "ravdess"
    implementation = "emolife.scenarios.corpora.ravdess:read"

    channel: Literal["speech", "song", "both"] = Field("speech", description="The clips to read.")


class Nemo(Package):
    """nEMO: six acted emotions in Polish."""

    name = "nemo"
    implementation = "emolife.scenarios.corpora.nemo:read"


# Where several readers recognise a folder, `emolife add` takes the first.
CORPORA: dict[str, type[Corpus]] = {
    corpus.name: corpus
    for corpus in (
        Manifest,
        Audformat,
        Sewa,
        Recola,
        Muse,
        Omg,
        Iemocap,
        MspPodcast,
        Emodb,
        Ravdess,
        Nemo,
    )
}
