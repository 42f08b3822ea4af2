"""Study files for others to extend. Each one's first line is its summary."""

from pathlib import Path

PRESETS = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
