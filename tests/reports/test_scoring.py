from math import isnan, nan

import pandas as pd
import pytest

from emolife.reports.metrics import ccc
from emolife.reports.scoring import score

NUMBERS = {"ccc", "pcc", "rmse", "spearman"}


def predictions(text="str"):
    trace = pd.DataFrame(
        {
            "recording": list("abababa"),
            "time": [0, 0, 1, 1, 2, 2, 3],
            "target": "arousal",
            "gold": [0, 0, 1, 1, 2, 2, 3],
            "prediction": [1, 0, 2, 1, 3, 1, 4],
        }
    )
    clips = pd.DataFrame({"recording": list("cdef"), "time": nan})
    ratings = clips.assign(target="liking", gold=[0, 1, 2, 3], prediction=[0, 1, 2, 7])
    classes = clips.assign(
        target="emotion", gold_class=["sad", "sad", "sad", "glad"], predicted_class="sad"
    )
    columns = ["recording", "target", "gold_class", "predicted_class"]
    return pd.concat([trace, ratings, classes]).astype(dict.fromkeys(columns, text))


def values(frame):
    return {(row["target"], row["metric"]): row["value"] for row in score(frame)}


@pytest.mark.parametrize("text", ["str", "category", object])
def test_each_target_gets_the_metrics_of_its_kind(text):
    scored = values(predictions(text))
    assert set(scored) == {
        *(("arousal", name) for name in {*NUMBERS, "ccc_per_recording"}),
        *(("liking", name) for name in NUMBERS),
        *(("emotion", name) for name in ("uar", "f1", "accuracy")),
    }
    assert scored["arousal", "ccc"] == ccc([0, 0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 1, 4])
    assert scored["arousal", "ccc_per_recording"] == pytest.approx((5 / 7 + 2 / 3) / 2)
    assert scored["liking", "rmse"] == 2
    assert (scored["emotion", "uar"], scored["emotion", "accuracy"]) == (0.5, 0.75)


@pytest.mark.parametrize(
    ("column", "row", "target"), [("prediction", 0, "arousal"), ("predicted_class", 14, "emotion")]
)
def test_one_missing_prediction_spoils_its_targets_scores_alone(column, row, target):
    frame = predictions("category").reset_index(drop=True)
    frame.loc[row, column] = nan
    assert all(isnan(value) == (name == target) for (name, _), value in values(frame).items())


def test_a_recording_without_labels_is_left_out_of_the_mean():
    frame = predictions()
    frame.loc[frame["recording"] == "b", "gold"] = nan
    assert values(frame)["arousal", "ccc_per_recording"] == pytest.approx(5 / 7)
