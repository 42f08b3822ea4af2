"""The GRU backbone."""

from torch import nn

from emolife.models.kernels.gru_cell import GRU_CELL
from emolife.models.kernels.recurrent import Recurrent


class GRU(Recurrent, nn.GRU):  # type: ignore[misc]
    """A stack of GRU layers over padded recordings, with torch.nn.GRU's parameters."""

    cell = GRU_CELL
