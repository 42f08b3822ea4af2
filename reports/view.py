"""The slice of a study that one figure shows."""

from dataclasses import asdict, dataclass, replace

import pandas as pd

from emolife.reports.expected import orders
from emolife.reports.record import StudyRecord

MOST_ORDERS = 3  # a report shows no more than this one by one
MOST_NETWORKS = 4  # and no more pairs of an input and a model


@dataclass(frozen=True)
class View:
    input: str | None  # None, for a sweep, is each of them
    model: str
    target: str
    order: str | None = None  # as in the scores, "DE>EN"; None is the mean over all orders

    def of(self, rows: pd.DataFrame) -> pd.DataFrame:
        for column, name in asdict(self).items():
            if name is not None:
                rows = rows[rows[column] == name]
        return rows

    def in_one_order(self, study: StudyRecord) -> "View":
        """For figures that cannot average over orders: the first, unless one is named."""
        return replace(self, order=self.order or next(iter(orders(study))))

    def sequence(self, study: StudyRecord) -> list[str]:
        return orders(study)[self.order] if self.order else []

    def describe(self, study: StudyRecord) -> str:
        order = " > ".join(self.sequence(study)) or "mean over the orders"
        return "; ".join(filter(None, [self.target, self.input, self.model, order]))


def pools_orders(study: StudyRecord) -> bool:
    return len(study.orders) > MOST_ORDERS
