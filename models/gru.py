"""The GRU backbone."""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class GRU(nn.GRU):
    """A stack of GRU layers over padded recordings, with torch.nn.GRU's parameters."""

    def __init__(
        self,
        n_inputs: int,
        layers: int = 4,
        units: int = 100,
        bidirectional: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(
            n_inputs, units, layers, batch_first=True, dropout=dropout, bidirectional=bidirectional
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:  # type: ignore[override]
        """Map [batch, time, inputs] to [batch, time, units * directions], zero past each length."""
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        states, _ = super().forward(packed)
        return pad_packed_sequence(states, batch_first=True, total_length=x.shape[1])[0]
