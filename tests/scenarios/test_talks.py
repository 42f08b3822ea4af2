import numpy as np
import pandas as pd

from emolife.scenarios.descriptors.catalogue import Supplied
from emolife.scenarios.descriptors.extraction import serially
from emolife.scenarios.talks import read_talks


def test_turns_count_from_the_files_start_even_for_a_stretch(tmp_path):
    times = np.arange(400) / 10
    pd.DataFrame({"time": times, "clock": times}).to_csv(tmp_path / "x.csv", index=False)
    (tmp_path / "turns.csv").write_text("start,end,speaker\n0,15,a\n15,25,b\n25,40,a\n")
    rows = "".join(f"one,{name},x.csv,turns.csv,10,30\n" for name in "ab")
    (tmp_path / "talks.csv").write_text("conversation,speaker,features:x,turns,start,end\n" + rows)
    ((first, second),), _ = read_talks(
        tmp_path / "talks.csv", lambda _: Supplied(features="x"), 1, serially
    )
    assert (round(first.seconds), round(second.seconds)) == (10, 10)
    assert second.speech().values[[0, -1], 0].round().tolist() == [15, 25]
