"""Study files for others to extend, and settings for synchrony. Each starts with its summary."""

from pathlib import Path

from emolife.scenarios.faults import DataError

ALL_PRESETS = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
SYNCHRONY_PRESETS = {
    name: file for name, file in ALL_PRESETS.items() if name.endswith("-synchrony")
}


class _StudyPresets(dict[str, Path]):
    """Asking for one of synchrony's is a mistake, and is told apart from a misspelling."""

    def __contains__(self, name: object) -> bool:
        if name in SYNCHRONY_PRESETS:
            raise DataError(
                f"`extends: {name}` names no study, but settings for synchrony. "
                f"Use them as `emolife synchrony MANIFEST --out DIR --preset {name}`."
            )
        return super().__contains__(name)


PRESETS = _StudyPresets({n: file for n, file in ALL_PRESETS.items() if n not in SYNCHRONY_PRESETS})
