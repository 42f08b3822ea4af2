"""Acoustic descriptors from openSMILE."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import opensmile
import soundfile
from opensmile.core.lib import OpenSMILE

from emolife.scenarios.descriptors.audio import RATE, at_least
from emolife.scenarios.faults import DataError
from emolife.scenarios.frames import Frames

_OURS = Path(__file__).parent
_THEIRS = Path(opensmile.__file__).parent / "core/config"
_SHARED = _THEIRS / "shared"
_COMPARE = _THEIRS / "compare/ComParE_2016.conf"
_EGEMAPS = {
    23: _THEIRS / "egemaps/v01b/eGeMAPSv01b.conf",
    25: _THEIRS / "egemaps/v02/eGeMAPSv02.conf",
}
_SINK = "extsink"

_STEP = 0.01  # seconds between low-level frames
_SHORTEST = 0.1  # seconds; the 60 ms pitch window needs a few frames


class Smile:
    """Gives the numbers of `opensmile.Smile`, but through files.

    That class takes 100 MB for each minute of audio, and collects frames in a callback in which
    Ctrl-C is swallowed together with a frame.
    """

    def __init__(self, config: Path, level: str, **options: Path | float) -> None:
        self.config = config
        self.options = {
            "source": _SHARED / "standard_wave_input.conf.inc",
            "sinkLevel": level,
            "bufferModeRbConf": _SHARED / "BufferModeRb.conf.inc",
            "frameModeFunctionalsConf": _SHARED / "FrameModeFunctionals.conf.inc",
        } | options
        naming = _SHARED / "standard_external_data_output_single.conf.inc"
        with _sound_file(np.zeros(0)) as sound, self._set_up(filename=sound, sink=naming) as smile:
            numbers = range(smile.external_sink_get_num_elements(_SINK))
            self.columns = tuple(smile.external_sink_get_element_name(_SINK, n) for n in numbers)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        with _sound_file(samples) as sound:
            output = sound.with_suffix(".htk")
            with self._set_up(filename=sound, sink=_OURS / "output.conf", output=output) as smile:
                smile.run()
            values = np.fromfile(output, ">f4", offset=12)
        return values.astype(np.float32).reshape(-1, len(self.columns))

    @contextmanager
    def _set_up(self, **files: Path) -> Iterator[OpenSMILE]:
        for path in (self.config, *files.values()):
            if not str(path).isascii():
                raise DataError(
                    f"{path}: openSMILE opens only paths in ASCII. "
                    "Keep emolife, its environment and TMPDIR in folders with plain names."
                )
        smile = OpenSMILE()
        smile.initialize(str(self.config), self.options | files)
        try:
            yield smile
        finally:
            smile.free()


@contextmanager
def _sound_file(samples: np.ndarray) -> Iterator[Path]:
    with TemporaryDirectory(prefix="emolife-") as folder:
        file = Path(folder) / "sound.wav"
        soundfile.write(file, (at_least(samples, _SHORTEST) * 32_768).astype(np.int16), RATE)
        yield file


def slopes(values: np.ndarray) -> np.ndarray:
    """The usual deltas: the least-squares slope over five frames, with the ends repeated."""
    padded = np.pad(values, [(2, 2), (0, 0)], "edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


class LowLevel:
    def __init__(self, smile: Smile, frame: float, add_deltas: bool) -> None:
        self.smile, self.frame, self.add_deltas = smile, frame, add_deltas
        self.columns = smile.columns

    def from_audio(self, samples: np.ndarray) -> Frames:
        values, columns = self.smile(samples), self.columns
        if len(values) * _STEP < len(samples) / RATE - _SHORTEST:
            raise OSError("openSMILE stopped early; is the temporary folder full?")
        if self.add_deltas:
            values = np.hstack([values, slopes(values)])
            # Named as openSMILE names them, before any index: mfcc_sma_de[1].
            columns += tuple(re.sub(r"(?=\[|$)", "_de", name, count=1) for name in columns)
        # Counted, since openSMILE can give its last two frames the same time.
        times = self.frame / 2 + _STEP * np.arange(len(values))
        heard = max(1, int(np.searchsorted(times, len(samples) / RATE)))
        return Frames(times[:heard], values[:heard], columns)


class Mfcc(LowLevel):
    def __init__(self, deltas: bool) -> None:
        super().__init__(Smile(_OURS / "mfcc.conf", "lld"), 0.025, deltas)
        self.columns = (*(f"mfcc{number}" for number in (*range(1, 13), 0)), "log_energy")


class Egemaps(LowLevel):
    def __init__(self, deltas: bool, count: int) -> None:
        super().__init__(Smile(_EGEMAPS[count], "lld"), 0.02, deltas)


class Compare(LowLevel):
    def __init__(self, deltas: bool) -> None:
        # Not the set's own deltas: those of its six voicing descriptors shrink as 1 / time.
        super().__init__(Smile(_COMPARE, "lld"), 0.06, deltas)


class Functionals:
    config: Path

    def __init__(self, window: float | None, hop: float) -> None:
        self.window, self.hop = window, hop
        if window is None:
            self.smile = Smile(self.config, "func")
        else:  # one pass that slides is a hundred times as fast as a pass for each window
            sliding = _OURS / "sliding.conf"
            self.smile = Smile(
                self.config, "func", frameModeFunctionalsConf=sliding, window=window, hop=hop
            )

    def from_audio(self, samples: np.ndarray) -> Frames:
        duration = len(samples) / RATE
        if self.window is None:
            return Frames(np.array([duration / 2]), self.smile(samples), self.smile.columns)
        # openSMILE gives only full windows. Mirrored ends centre them on 0, hop, 2 hop, ...
        half = round(self.window / 2 * RATE)
        ends = half, half + round(_SHORTEST * RATE)
        mirrored = np.pad(at_least(samples, _SHORTEST), ends, "reflect")
        times = self.hop * np.arange(int(duration / self.hop + 1e-6) + 1)
        return Frames(times, self.smile(mirrored)[: len(times)], self.smile.columns)


class EgemapsFunctionals(Functionals):
    config = _EGEMAPS[25]


class CompareFunctionals(Functionals):
    config = _COMPARE
