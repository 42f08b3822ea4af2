"""Study files for others to extend, and settings for synchrony. Each starts with its summary."""

from pathlib import Path

ALL_PRESETS = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
SYNCHRONY_PRESETS = {
    name: file for name, file in ALL_PRESETS.items() if name.endswith("-synchrony")
}
PRESETS = {name: file for name, file in ALL_PRESETS.items() if name not in SYNCHRONY_PRESETS}
