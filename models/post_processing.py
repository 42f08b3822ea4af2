"""The thesis's chain for numeric predictions (4.3.1): filter, centre, scale, shift."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from emolife.models.catalogue import PostProcessing


@dataclass(frozen=True)
class Chain:
    """By default it changes nothing."""

    window: float = 0.0  # seconds
    scale: float = 1.0
    offset: float = 0.0
    shift: float = 0.0  # seconds by which a trace comes later; whoever places it in time adds it

    def __call__(self, outputs: np.ndarray, rate: float) -> np.ndarray:
        """One recording's outputs `[step]`."""
        if (reach := round(self.window * rate / 2 - 1e-9)) and len(outputs) > 1:
            from scipy.ndimage import median_filter

            padded = np.pad(outputs, reach, mode="edge")
            outputs = median_filter(padded, 2 * reach + 1)[reach:-reach]
        return outputs.astype(np.float64) * self.scale + self.offset


def fit_chain(
    options: PostProcessing,
    gold: np.ndarray,
    predict: Callable[[Chain], np.ndarray],
    metric: Callable[[np.ndarray], float],
) -> Chain:
    """`predict` gives a chain's dev predictions, one for each of `gold`; `metric` scores them."""

    def best(chain: Chain, changed: Iterable[Chain]) -> Chain:
        # The first of equals wins, so a step that gains nothing is left out.
        return max([chain, *changed], key=lambda one: np.nan_to_num(metric(predict(one)), nan=-2))

    chain = best(Chain(), (Chain(window=window) for window in options.windows))
    mean, deviation = float((now := predict(chain)).mean()), float(now.std())
    chain = best(chain, [replace(chain, offset=float(gold.mean()) - mean)])
    if deviation > 0:
        # About the mean, which would otherwise move again after the centring.
        scale = float(gold.std()) / deviation
        chain = best(chain, [replace(chain, scale=scale, offset=chain.offset + mean * (1 - scale))])
    return best(chain, (replace(chain, shift=shift) for shift in options.shifts))
