import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html import unescape
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

from emolife.reports import contents
from emolife.reports.folder import ResultsError
from emolife.reports.page import write_report
from emolife.reports.record import FailureRecord
from emolife.reports.style import ReportFigure
from support.results import COLUMNS, experience, strategy, study, write_results

NAMES = ["<i>Süd&_1$", "=1+1", "한국"]
FAILURE = FailureRecord(stage="abc", description="fit EN after DE", error="<diverged>", skipped=2)


def names(folder, pattern="*"):
    return sorted(path.name for path in folder.glob(pattern))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    experiences = [NAMES[0], experience(NAMES[1], notes=["3 clips <dropped>"])]
    experiences.append(experience(NAMES[2], reports_on="dev"))
    record = study(experiences, targets={"../arousal": "ccc"}, failures=[FAILURE], seeds=[0, 1])
    folder = tmp_path_factory.mktemp("results")
    return write_report(write_results(folder, record, winners={"ewc": "strength=10000"}))


@pytest.fixture
def unsaved(monkeypatch):
    """Figures are drawn, but their files are empty: saving is the slow half."""
    monkeypatch.setattr(ReportFigure, "savefig", lambda _, path, **__: path.touch())


@pytest.fixture
def failed(tmp_path):
    """A study with no scores at all, whose report is quick."""
    return write_results(tmp_path, study(failures=[FAILURE]), pd.DataFrame(columns=COLUMNS))


def retitled(results):
    return replace(results, study=results.study.model_copy(update={"title": "Second"}))


def test_every_figure_and_table_comes_in_three_forms(page):
    figures, tables = names(page.parent / "figures"), names(page.parent / "tables")
    kinds = ["forgetting", "matrix", "scores", "sweep", "venn"]
    assert [(name.split("_")[0], name[-3:]) for name in figures] == [
        (kind, form) for kind in kinds for form in ("csv", "pdf", "png")
    ]
    stems = ["data", "headline", "scores_arousal_gru", "settings", "summary_audio_gru"]
    forms = {f"{stem}.{form}" for stem in stems for form in ("csv", "md", "tex")}
    assert set(tables) == forms | {"measures_per_seed.csv"}


def test_the_page_links_only_to_what_lies_beside_it(page):
    html = page.read_text(encoding="utf-8")
    links = re.findall(r'(?:href|src)="([^"]*)"', html)
    assert len(links) > 30
    for link in links:
        assert f'id="{link[1:]}"' in html if link[0] == "#" else (page.parent / link).is_file()


def test_the_page_says_what_a_reader_must_know_as_text(page):
    html = page.read_text(encoding="utf-8")
    assert not re.search("<i>|<dropped>|<diverged>", html)
    told = ["The scores are made up.", "3 clips <dropped>", "<diverged>", "2 later stages"]
    told += ["optimistic", "chose the highest strength", "0123456789ab", "0.1.0"]
    for text in NAMES + told:
        assert text in unescape(html)


def test_every_table_carries_the_note_and_the_caveats(page):
    for table in [*page.parent.glob("tables/*.tex"), *page.parent.glob("tables/*.md")]:
        assert re.search("optimistic.*The scores are made up", table.read_text(encoding="utf-8"))


def test_no_cell_runs_in_a_spreadsheet(page):
    for table in page.parent.rglob("*.csv"):
        assert not pd.read_csv(table, header=None, dtype=str).stack().str.startswith("=").any()


def test_an_up_to_date_report_is_left_alone_without_importing_matplotlib(page):
    code = (
        "import sys; from emolife.reports.page import write_report; "
        "from emolife.reports.results import Results; "
        "write_report(Results.open(sys.argv[1])); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, page.parents[1]]).returncode == 0


def test_changed_scores_options_and_lost_files_each_rebuild_it(tmp_path, unsaved):
    small = study("AB", ["ewc"], targets={"arousal": "ccc"}, seeds=[0])
    results = write_results(tmp_path, small)
    page = write_report(results)
    assert "above 0.0001" in write_report(results, venn_threshold=1e-4).read_text("utf-8")
    results = replace(results, scores=results.scores.assign(value=0.125))
    assert "0.125" in write_report(results, venn_threshold=1e-4).read_text("utf-8")
    shutil.rmtree(results.folder.stage("second_only"))
    assert "no Venn diagrams" in write_report(results, venn_threshold=1e-4).read_text("utf-8")
    assert not names(page.parent, "figures/venn*")
    page.unlink()
    assert write_report(results, venn_threshold=1e-4).is_file()


def test_a_study_whose_stages_all_failed_gets_a_page_that_says_so(failed):
    page = write_report(failed)
    assert "fit EN after DE" in page.read_text(encoding="utf-8")
    assert "| ewc | incomplete |" in (page.parent / "tables/headline.md").read_text("utf-8")
    assert not names(page.parent / "figures")


@pytest.mark.parametrize("label", ["isolated", "sequential", "joint"])
def test_one_strategy_on_one_experience_is_a_study(tmp_path, unsaved, label):
    record = study("A", [label], targets={"emotion": "uar"}, seeds=[0])
    drawn = names(write_report(write_results(tmp_path, record)).parent, "figures/*.png")
    assert drawn == ["scores_audio_gru_emotion_A.png"]


def test_many_orders_make_few_figures(tmp_path, unsaved):
    orders = [list(order) for order in permutations("ABCD")]
    entries = [strategy("ewc", strength=[1, 2])]
    record = study("ABCD", entries, orders=orders, targets={"arousal": "ccc"}, seeds=[0])
    assert len(names(write_report(write_results(tmp_path, record)).parent, "figures/*.png")) == 11


def test_names_that_read_alike_get_files_of_their_own(tmp_path):
    record = study(targets=dict.fromkeys(["süd", "sud", "SUD", "?", "*"], "ccc"))
    page = write_report(write_results(tmp_path, record, pd.DataFrame(columns=COLUMNS)))
    assert len({name.lower() for name in names(page.parent, "tables/scores*.tex")}) == 5


def test_a_users_files_and_edits_outlive_a_rebuild(failed):
    report = write_report(failed).parent
    (report / "drafts").mkdir()
    mine = ["notes.txt", "drafts/paper.tex", "figures/mine.pdf", "tables/headline.tex"]
    for name in mine:
        (report / name).write_text("mine")
    write_report(retitled(failed))
    write_report(failed)
    for name in [*mine[:-1], "tables/headline.yours-1.tex"]:
        assert (report / name).read_text() == "mine"
    assert "tabular" in (report / "tables/headline.tex").read_text("utf-8")
    assert len(names(report, "**/*yours*")) == 1


def test_a_crash_while_building_leaves_the_old_report(failed, monkeypatch):
    page = write_report(failed)
    before = page.read_bytes(), names(failed.folder.path, "**/*")
    monkeypatch.setattr(contents, "markdown", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_report(retitled(failed))
    assert (page.read_bytes(), names(failed.folder.path, "**/*")) == before


@pytest.mark.parametrize("renames", [1, 2])
def test_a_swap_that_was_killed_is_settled_the_next_time(failed, monkeypatch, renames):
    report = write_report(failed).parent
    (report / "notes.txt").write_text("mine")
    allowed = [Path.rename] * renames
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", lambda *paths: allowed.pop()(*paths))
        with pytest.raises(IndexError):
            write_report(retitled(failed))
    assert "Second" in write_report(retitled(failed)).read_text("utf-8")
    assert names(report, "[!.]*") == ["figures", "index.html", "notes.txt", "tables"]
    assert not names(report.parent, ".previous*")


@pytest.mark.parametrize("options", [{"venn_share": 10}, {"venn_share": 0}, {"venn_threshold": -1}])
def test_impossible_venn_options_are_refused(failed, options):
    with pytest.raises(ResultsError, match="Venn"):
        write_report(failed, **options)
