"""The descriptors that a study can name, with their options."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from emolife.scenarios.catalogue import Method
from emolife.scenarios.faults import DataError
from emolife.scenarios.loading import fingerprint, resolve

# What an extractor starts from. A soundtrack is the audio of a video file.
Signal = Literal["audio", "soundtrack", "video", "table"]

# The extractor's method that takes each signal.
ENTRY_POINTS: dict[Signal, str] = {
    "table": "from_table",
    "audio": "from_audio",
    "soundtrack": "from_audio",
    "video": "from_video",
}


class Descriptors(Method):
    """Turns a recording into frames of numbers.

    `implementation` names a class that is built with the options as keywords, and has at least one
    of `from_table(frames)`, `from_audio(samples)` and `from_video(source)`, which return `Frames`.
    """

    libraries: ClassVar[tuple[str, ...]] = ()  # those whose versions decide the numbers

    def signals(self) -> tuple[Signal, ...]:
        """What the descriptors can be made from, best first."""
        extractor = resolve(self.implementation)
        signals = tuple(key for key, method in ENTRY_POINTS.items() if hasattr(extractor, method))
        if not signals:
            raise DataError(
                f"{self.implementation} needs a method from_audio, from_video or from_table."
            )
        return signals

    def column(self, signal: Signal) -> str:
        """The manifest column that holds `signal`."""
        if signal == "table":
            return f"features:{getattr(self, 'features', '')}".lower()
        return "audio" if signal == "audio" else "video"

    def version(self) -> int | str:
        """Changes whenever the same input would give other numbers."""
        return fingerprint(self.implementation)

    def arguments(self, signal: Signal) -> dict[str, Any]:
        """The extractor's keywords. A `Path` among them counts by its content."""
        return self.model_dump(mode="json", exclude={"features"})


class BuiltIn(Descriptors):
    """Declares what would otherwise be learned by importing the extractor, which is slow."""

    reads: ClassVar[tuple[Signal, ...]] = ("audio", "soundtrack")

    def signals(self) -> tuple[Signal, ...]:
        return self.reads

    def version(self) -> int | str:
        return self.revision


class Supplied(BuiltIn):
    """A feature set that comes with the corpus."""

    name = "supplied"
    implementation = "emolife.scenarios.descriptors.extraction:Unchanged"
    reads = ("table",)

    features: str = Field(description="NAME in the manifest's `features:NAME` column.")


class LowLevel(BuiltIn):
    libraries = ("opensmile",)

    deltas: bool = Field(False, description="Add each descriptor's slope over five frames.")


class Egemaps(LowLevel):
    """The eGeMAPS low-level descriptors, 100 frames a second."""

    name = "egemaps"
    implementation = "emolife.scenarios.descriptors.smile:Egemaps"

    count: Literal[23, 25] = Field(
        25, description="25 is eGeMAPSv02; 23 is eGeMAPSv01b, the set that the thesis uses."
    )


DESCRIPTORS: dict[str, type[Descriptors]] = {method.name: method for method in (Egemaps,)}
