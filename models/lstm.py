"""The LSTM backbone."""

from torch import nn

from emolife.models.kernels.lstm_cell import LSTM_CELL
from emolife.models.kernels.recurrent import Recurrent


class LSTM(Recurrent, nn.LSTM):  # type: ignore[misc]
    """A stack of LSTM layers over padded recordings, with torch.nn.LSTM's parameters."""

    cell = LSTM_CELL
