"""What a synchrony analysis found, as numbers and in words."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict

from emolife.reports.synchrony_control import ALL, LEVEL
from emolife.reports.wording import counted

UNIT = "RMSE per minute"  # and an RMSE is in the conversation's standard deviations

# Maps a function over items, in order, perhaps in other processes and under a label.
Spread = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]


class PublishedCulture(BaseModel):
    """A column of the thesis's Table 4.18."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    names: tuple[str, ...]  # as published, then as a manifest may have it
    slope: float
    correlation: float


@dataclass(frozen=True, eq=False)
class Synchrony:
    folder: Path
    slopes: pd.DataFrame  # a row per speaker; a conversation's two follow each other
    curves: pd.DataFrame  # conversation, speaker, minute, error
    stand_ins: pd.DataFrame  # a row per speaker and stand-in
    control: pd.DataFrame  # the first row is of all cultures
    dyads: int
    evened: bool  # whether the stand-ins' recording conditions were evened out
    published: tuple[PublishedCulture, ...]
    settings: dict[str, Any]

    @property
    def page(self) -> Path:
        return self.folder / "report" / "index.html"

    @property
    def cultures(self) -> pd.DataFrame:
        """Per culture, the mean slope, and the correlation of first with second speakers."""
        rows = []
        for culture, slopes in self.slopes.groupby("culture")["slope"]:
            pairs = pd.DataFrame(slopes.to_numpy().reshape(-1, 2))
            rows.append(
                {
                    "culture": culture or ALL,
                    "conversations": len(pairs),
                    "negative": int((slopes < 0).sum()),
                    "slope": slopes.mean(),
                    "correlation": pairs.corr(min_periods=3).iloc[0, 1],  # two points give ±1
                }
            )
        return pd.DataFrame(rows)

    @property
    def verdict(self) -> str:
        """`approach`, `recede`, `none`, or `untested` where there are too few dyads."""
        overall = self.control.iloc[0]
        if math.isnan(overall["p"]):
            return "untested"
        if overall["p"] > LEVEL:
            return "none"
        return "approach" if overall["difference"] < 0 else "recede"

    @property
    def finding(self) -> str:
        overall = self.control.iloc[0]
        if self.verdict == "untested":
            return (
                "There are too few conversations to tell whether partners synchronise: slopes "
                "also fall where people merely settle down. The test needs five dyads of one "
                "culture with nobody in common, or more across cultures, and here "
                f"{overall['dyads']} of {counted(self.dyads, 'dyad')} had stand-ins. Speakers are "
                "told apart by name, so different people need different names."
            )
        opening = {
            "approach": "Synchrony: speakers approach their partners more than they approach "
            "stand-ins.",
            "recede": "Divergence: speakers recede from their partners, compared with stand-ins.",
            "none": "No evidence of synchrony: slopes with real partners cannot be told from "
            "those with stand-ins.",
        }[self.verdict]
        real, stand_ins, difference, low, high = map(
            figure, overall[["real", "stand_ins", "difference", "low", "high"]]
        )
        return (
            f"{opening} The mean slope is {real} {UNIT} with the real partner and {stand_ins} with "
            f"a stand-in from another conversation, a difference of {difference} "
            f"({1 - LEVEL:.0%} interval {low} to {high}; p = {overall['p']:.2g}, permuting the "
            f"partners of {overall['dyads']} dyads)."
        )


def figure(value: float, decimals: int = 4) -> str:
    return "" if math.isnan(value) else f"{value:z.{decimals}f}"
