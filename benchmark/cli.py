"""The command line. Each verb calls its function in `emolife.benchmark` and prints the result."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import emolife.benchmark as verbs
from emolife.benchmark.terminal import say, show_results, show_rows, show_table

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_FAULTS_SHOWN = 200

app = typer.Typer(
    help="Lifelong emotion recognition: what does each strategy keep, and what does it forget?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyArgument = Annotated[Path, Argument(metavar="STUDY", help="The study's YAML file.")]
Jobs = Annotated[
    int | None, Option(min=1, help="Worker processes; 1 works in this one. Default: one per core.")
]


@app.command()
def demo(
    out: Annotated[Path, Option(help="A new folder.")] = Path("emolife-demo"), jobs: Jobs = None
) -> None:
    """Run a whole study on generated data."""
    _close(_interruptible(verbs.demo, out, jobs=jobs))


@app.command()
def add(
    study: StudyArgument,
    path: Annotated[Path, Argument(help="A corpus, a manifest or a folder of recordings.")],
    name: Annotated[str | None, Option(help="Of the experience. Default: from the path.")] = None,
    corpus: Annotated[str | None, Option(help="The reader. Default: recognised.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep only these rows.")
    ] = None,
    split_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Make an experience of each value.")
    ] = None,
) -> None:
    """Recognise a corpus and add it to the study, creating that if need be."""
    if not all("=" in condition for condition in where or ()):
        raise typer.BadParameter("should read COLUMN=VALUE", param_hint="--where")
    selection = dict(condition.split("=", 1) for condition in where or ())
    added = verbs.add(study, path, name, corpus=corpus, where=selection, split_by=split_by)
    say("\n".join(added.lines()))


@app.command()
def check(
    study: StudyArgument,
    out: Annotated[Path | None, Option(help="Count the stages that this folder holds.")] = None,
    jobs: Jobs = None,
) -> None:
    """Validate the data, and show its partitions, the plan and its likely cost."""
    checked = _interruptible(verbs.check, study, out=out, jobs=jobs)
    for table in (checked.partitions, checked.labels, checked.plan):
        show_table(table)
        say()
    say("\n".join([*checked.notes, checked.cost]))
    say("No faults found.", "green")


@app.command()
def run(
    study: StudyArgument,
    out: Annotated[Path, Option(help="The results folder: new, or one to go on with.")],
    jobs: Jobs = None,
    device: Annotated[str, Option(help="A torch device, such as cuda.")] = "cpu",
) -> None:
    """Train and score a study, and write its report."""
    _close(_interruptible(verbs.run, study, out, jobs=jobs, device=device))


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A results folder.")],
    venn_share: Annotated[
        float, Option(min=0, max=1, help="The share of parameters that count as important.")
    ] = 0.1,
    venn_threshold: Annotated[
        float | None, Option(min=0, help="Count those above this importance instead.")
    ] = None,
) -> None:
    """Build the page, figures and tables from a results folder."""
    page = verbs.report(folder, venn_share=venn_share, venn_threshold=venn_threshold)
    say(f"Report: {page}", "bold")


@app.command()
def synchrony(
    manifest: Annotated[
        Path, Argument(help="A row per speaker and conversation, with its turns and recording.")
    ],
    out: Annotated[Path, Option(help="A new folder, or an earlier analysis to replace.")],
    descriptors: Annotated[
        str | None,
        Option(metavar="NAME", help="An extractor or a feature set. Default: ComParE's 130."),
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="Such as han2020-synchrony, or a YAML file.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Of the weights, the stand-ins and the test.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Measure whether partners in conversations come to sound alike."""
    found = verbs.synchrony(
        manifest, out, descriptors=descriptors, preset=preset, seed=seed, jobs=jobs
    )
    say(f"\n{found.finding}")
    say(f"{found.slopes['overlap_seconds'].sum() / 2:.1f} s of overlapping speech were left out.")
    say(f"\nReport: {found.page}", "bold")


@app.command("list")
def list_names() -> None:
    """Show the corpora, descriptors, representations, models, strategies and presets."""
    for kind, summaries in verbs.list().items():
        say(kind.capitalize(), "bold")
        show_rows(None, summaries.items())
        say()


def _interruptible(verb: Any, *arguments: Any, **options: Any) -> Any:
    try:
        return verb(*arguments, **options)
    except KeyboardInterrupt:
        say("Stopped. What was finished is kept: the same command goes on from there.", error=True)
        raise typer.Exit(INTERRUPTED) from None


def _close(results: Any) -> None:
    show_results(results)
    if results.study.failures:
        raise typer.Exit(FAILED)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except OSError as error:
        say(f"Error: {error}", "red", error=True)
        sys.exit(FAILED)
    except ValueError as error:
        if not isinstance(error, verbs.DataError | verbs.ResultsError):
            raise
        faults = getattr(error, "faults", [str(error)])
        for fault in faults[:_FAULTS_SHOWN]:
            say(f"Error: {fault}", "red", error=True)
        if len(faults) > _FAULTS_SHOWN:
            say(f"... and {len(faults) - _FAULTS_SHOWN:,} more.", "red", error=True)
        sys.exit(BAD_INPUT)
