"""`demo`: a whole study on generated data."""

from pathlib import Path

from emolife.benchmark.running import run
from emolife.benchmark.synthetic import write_corpus
from emolife.reports.folder import ResultsError, ResultsFolder
from emolife.reports.results import Results


def demo(out: Path | str = "emolife-demo", *, jobs: int | None = None) -> Results:
    """Generate three cultures into `out/demo`, beside their study file, and run that study."""
    text = (Path(__file__).parent / "demo.yaml").read_text(encoding="utf-8")
    study = Path(out) / "demo" / "study.yaml"
    with ResultsFolder.claim(Path(out)) as folder:
        if not study.exists() and (folder.path / "scores.parquet").exists():
            raise ResultsError(f"{out} holds another study's results. Choose a new folder.")
        if not study.exists():  # written last, and the user may have edited it since
            write_corpus(study.parent / "data")
            study.write_text(text, encoding="utf-8")
    return run(study, out, jobs=jobs)
