"""Triplet losses on embeddings `[row, width]` with classes `[row]` (thesis 3.1.1.3)."""

import numpy as np
import torch
from torch import Tensor


def hardest_loss(embeddings: Tensor, classes: Tensor) -> Tensor:
    """The mean of d+ - d-, with each row's farthest of its class and nearest of another."""
    with torch.no_grad():
        distances = torch.cdist(embeddings, embeddings)
    return _mean(_discrepancies(embeddings, classes, distances))


def exponential_loss(
    embeddings: Tensor, classes: Tensor, gamma: float, random: np.random.Generator
) -> Tensor:
    """The mean of gamma ** (d+ - d-) (eq. 3.17), with partners drawn at random (Fig. 3.3)."""
    lots = torch.from_numpy(random.random((len(classes),) * 2, np.float32)).to(embeddings.device)
    return _mean(gamma ** _discrepancies(embeddings, classes, lots))


def _discrepancies(embeddings: Tensor, classes: Tensor, ranks: Tensor) -> Tensor:
    """d+ - d- for each row that has both partners: the positive of the highest rank, and the
    negative of the lowest."""
    negative = classes[:, None] != classes
    positive = (~negative).fill_diagonal_(False)
    if not (anchors := positive.any(1) & negative.any(1)).any():
        return embeddings[:0, 0]
    near = embeddings[ranks.masked_fill(~positive, -torch.inf).argmax(1)]
    far = embeddings[ranks.masked_fill(~negative, torch.inf).argmin(1)]
    return ((embeddings - near).norm(dim=1) - (embeddings - far).norm(dim=1))[anchors]


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
