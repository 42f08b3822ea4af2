"""The GRU backbone: our kernel on the CPU, torch's own (cuDNN) elsewhere."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from emolife.models.kernels.gru_cell import GRU_CELL
from emolife.models.kernels.layer import recur, schedule


class GRU(nn.GRU):
    """A stack of GRU layers over padded recordings, with torch.nn.GRU's parameters."""

    def __init__(
        self,
        n_inputs: int,
        layers: int = 4,
        units: int = 100,
        bidirectional: bool = False,
        dropout: float = 0.0,
        noise: float = 0.0,
        initial_range: float | None = None,
    ) -> None:
        super().__init__(
            n_inputs, units, layers, batch_first=True, dropout=dropout, bidirectional=bidirectional
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:  # type: ignore[override]
        """Map [batch, time, inputs] to [batch, time, units * directions], zero past each length."""
        self._check(x, lengths)
        if x.is_cpu and x.dtype == torch.float32:
            return self._through_kernel(x, lengths)
        return self._through_torch(x, lengths)

    def _check(self, x: Tensor, lengths: Tensor) -> None:
        # The kernels check no bounds.
        if x.dim() != 3 or x.shape[2] != self.input_size:
            raise ValueError(f"x must be [batch, time, {self.input_size}], not {list(x.shape)}")
        batch, time, _ = x.shape
        counts = lengths.tolist()
        if lengths.shape != (batch,) or not 1 <= min(counts, default=0) <= max(counts) <= time:
            raise ValueError(f"lengths must be {batch} numbers from 1 to {time}, not {counts}")

    def _through_kernel(self, x: Tensor, lengths: Tensor) -> Tensor:
        directions = (False, True) if self.bidirectional else (False,)
        schedules = [schedule(lengths.numpy(), x.shape[1], reverse) for reverse in directions]
        weights = iter(self.all_weights)
        for layer in range(self.num_layers):
            if layer and self.dropout:
                x = nn.functional.dropout(x, self.dropout, self.training)
            states = [recur(GRU_CELL, runs, x, next(weights)) for runs in schedules]
            x = torch.cat(states, dim=2) if self.bidirectional else states[0]
        return x

    def _through_torch(self, x: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        # cuDNN refuses a backward pass in eval mode, which the Fisher passes need. Training mode
        # without dropout computes the same.
        mode = self.training, self.dropout
        if not self.training and torch.is_grad_enabled():
            self.training, self.dropout = True, 0.0
        try:
            states, _ = super().forward(packed)
        finally:
            self.training, self.dropout = mode
        return pad_packed_sequence(states, batch_first=True, total_length=x.shape[1])[0]
