import io

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

from emolife.reports import overlaps
from emolife.reports.figures import forgetting_figure, matrix_figure, scores_figure
from emolife.reports.style import strategy_styles
from emolife.reports.sweep_figure import sweep_figure
from emolife.reports.sweeps import edge_warnings
from emolife.reports.venn import venn_figure
from emolife.reports.view import View
from support.results import experience, in_memory, scores, strategy, study, without, write_results

pytestmark = pytest.mark.filterwarnings("error")  # a missing glyph or a collapsed layout warns

VIEW = View("audio", "gru", "arousal", "A>B")


def value(row):
    return row["step"] / 10 + (0.5 if row["experience"] == "B" else 0) + (row["seed"] - 1) / 100


def texts(figure):
    return " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


def points(axes, marker):
    return [y for line in axes.lines if line.get_marker() == marker for y in line.get_ydata()]


def test_scores_are_drawn_as_means_with_their_deviation():
    figure = scores_figure(in_memory(study("AB", ["isolated", "ewc"]), value=value), VIEW)
    assert points(figure.axes[0], "o") == pytest.approx([0.2, 0.7, 0.45])
    assert [bar.get_height() for bar in figure.axes[0].patches] == pytest.approx([0.1, 0.7, 0.4])
    assert list(figure.data["deviation"]) == pytest.approx([0.01] * 6)


def test_a_missing_seed_is_crossed_out_not_averaged_away():
    results = in_memory(study("AB", ["ewc"]), value=value)
    figure = scores_figure(without(results, "seed == 2 and experience == 'A'"), VIEW)
    assert points(figure.axes[0], "o") == pytest.approx([np.nan, 0.7, np.nan], nan_ok=True)
    assert len(points(figure.axes[0], "x")) == 2
    assert "incomplete" in texts(figure)


def test_the_matrix_has_steps_down_and_experiences_across_in_their_order():
    results = in_memory(study("BA", ["ewc", "joint"], orders=[["A", "B"]]), value=value)
    ewc, joint, _ = matrix_figure(results, VIEW).axes
    np.testing.assert_allclose(ewc.collections[0].get_array(), [[0.1, 0.6], [0.2, 0.7]])
    assert joint.collections[0].get_array().mask.tolist() == [[True, True], [False, False]]
    assert [label.get_text() for label in ewc.get_xticklabels()] == ["A", "B"]


def test_forgetting_is_drawn_from_the_second_step():
    so_far, lost = forgetting_figure(in_memory(study("AB", ["ewc"]), value=value), VIEW).axes
    assert points(so_far, "o") == pytest.approx([0.1, 0.45])
    assert points(lost, "o") == pytest.approx([-0.1])


def test_a_sweep_is_drawn_on_the_choosing_partition_and_reaches_zero():
    experiences = [experience(name, chooses_on="holdout", reports_on="dev") for name in "AB"]
    entry = strategy("ewc", strength=[100, 0, 1], loss=["mse", "ccc"])
    results = in_memory(
        study(experiences, [entry]),
        value=lambda row: {"holdout": 0.5 if row["selected"] else 0.25}.get(row["partition"], 9),
    )
    strength, loss = sweep_figure(results, VIEW).axes
    mean = next(line for line in strength.lines if line.get_linewidth() == 1.5)
    assert mean.get_xydata().tolist() == [[0, 0.25], [1, 0.5], [100, 0.25]]
    assert strength.get_xscale() == "symlog"
    assert strength.get_xlim()[0] < 0
    assert loss.get_title("left") == "ewc: chose mse"


def test_a_sweep_whose_folds_chose_for_themselves_marks_no_winner():
    swept = study("AB", [strategy("ewc", strength=[1, 10])])
    table = scores(swept)
    chosen = table[table["selected"]].assign(setting="chosen per fold")
    table = table.assign(selected=False).merge(chosen, how="outer")
    figure = sweep_figure(in_memory(swept, table), VIEW)
    assert figure.data["value"].notna().all()
    assert "chose" not in texts(figure)


@pytest.mark.parametrize(("winner", "side"), [(1, "lowest"), (10, None), (100, "highest")])
def test_a_winner_at_the_edge_is_warned_of(winner, side):
    swept = study("AB", [strategy("ewc", strength=[10, 100, 1])])
    found = edge_warnings(in_memory(swept, winners={"ewc": f"strength={winner}"}))
    expected = [f"ewc chose the {side} strength tried, {winner}"] if side else []
    assert [warning.partition(", in ")[0] for warning in found] == expected


@pytest.mark.parametrize("draw", [scores_figure, matrix_figure, forgetting_figure, sweep_figure])
def test_figures_keep_names_as_text_carry_the_caveats_and_leave_no_state(draw):
    names = [r"$\x<i>Süd&_1$", experience("한국", reports_on="dev")]
    results = in_memory(study(names, [strategy("_mine", "ewc", strength=[1, 2])]))
    before, pdf = dict(matplotlib.rcParams), io.BytesIO()
    figure = draw(results, View("audio", "gru", "arousal", ">".join(results.study.orders[0])))
    figure.savefig(pdf, format="pdf")
    for text in (names[0], "_mine", "optimistic", results.study.note):
        assert text in texts(figure)
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()
    assert dict(matplotlib.rcParams) == before
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("draw", [scores_figure, matrix_figure, forgetting_figure, sweep_figure])
def test_long_names_make_a_figure_taller_not_its_panels_smaller(draw):
    def panel_height(words):
        entry = strategy("ewc" + words, "ewc", strength=[1, 2])
        record = study(["A", "B", experience("X" + words, learned=False)], [entry], note=words * 9)
        figure = draw(in_memory(record), VIEW)
        return figure.axes[0].get_position().height * figure.get_figheight()

    assert panel_height(" with a long name" * 4) == pytest.approx(panel_height(""), rel=0.1)


def test_twenty_strategies_each_have_their_own_look():
    looks = strategy_styles(study(strategies=[f"s{n}" for n in range(20)])).values()
    assert len({(look["color"], look["marker"]) for look in looks}) == 20


def networks(*important):
    """Ten shared parameters, and some that the networks do not have in common."""
    return [
        {
            "shared": np.where(np.isin(np.arange(10), indices), 1.0, 1e-6).reshape(2, 5),
            "grown": np.full(number + 1, 50.0),
            f"own{number}": np.full(3, 50.0),
        }
        for number, indices in enumerate(important)
    ]


@pytest.mark.parametrize(("share", "threshold"), [(0.3, None), (0.9, 1e-4)])
def test_venn_regions_count_the_shared_parameters_of_the_selected_setting(
    tmp_path, share, threshold
):
    sets = networks([0, 1, 2], [2, 3, 4], [3, 4, 5], [0, 1, 2])
    results = write_results(tmp_path, study("AB", seeds=[0]), importances=sets)
    figure = venn_figure(results, overlaps.available(results), share, threshold)
    assert set(figure.data["setting"]) == {"strength=100"}
    assert figure.data[["none", *overlaps.REGIONS]].to_numpy().tolist() == [
        [4, 2, 0, 1, 1, 0, 2, 0],
        [5, 0, 2, 0, 0, 2, 0, 1],
    ]
    assert "without ewc keeps 0% of A's" in texts(figure)
    assert "with ewc keeps 100% of A's" in texts(figure)


@pytest.mark.parametrize(
    ("sets", "counted"),
    [
        (networks([0], [0], [0], [0]), 1),
        (networks([], [], [], []), 0),
        ([{name: np.ones(3)} for name in "abcd"], 0),
    ],
)
def test_equal_and_empty_sets_draw(tmp_path, sets, counted):
    results = write_results(tmp_path, study("AB", ["ewc"], seeds=[0]), importances=sets)
    figure = venn_figure(results, overlaps.available(results))
    figure.savefig(io.BytesIO())
    assert list(figure.data[overlaps.REGIONS].sum(axis=1)) == [counted] * 2
