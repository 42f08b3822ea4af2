"""A recurrent backbone: our kernels on the CPU, torch's own (cuDNN) elsewhere."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from emolife.models.kernels.layer import Cell, recur, schedule
from emolife.models.kernels.stack import Stack


class Recurrent(Stack, nn.RNNBase):
    """To be listed before torch's class for the same cell, whose parameters it then has."""

    recurrent = True
    cell: ClassVar[Cell]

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
        sizes: dict[str, Any] = {"input_size": n_inputs, "hidden_size": units, "num_layers": layers}
        super().__init__(**sizes, batch_first=True, bidirectional=bidirectional)
        self._configure(dropout, noise, initial_range)

    def _through_layers(self, x: Tensor, lengths: Tensor) -> Tensor:
        if x.is_cpu and x.dtype == torch.float32:
            return self._through_kernel(x, lengths)
        return self._through_torch(x, lengths)

    def _through_kernel(self, x: Tensor, lengths: Tensor) -> Tensor:
        directions = (False, True) if self.bidirectional else (False,)
        schedules = [schedule(lengths.numpy(), x.shape[1], reverse) for reverse in directions]
        weights = iter(self.all_weights)
        for _ in range(self.num_layers):
            states = [recur(self.cell, runs, x, next(weights)) for runs in schedules]
            x = self._drop(torch.cat(states, dim=2) if self.bidirectional else states[0])
        return x

    def _through_torch(self, x: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        # cuDNN refuses a backward pass in eval mode, which the Fisher passes need. Training mode
        # without dropout computes the same.
        mode = self.training, self.dropout
        if not self.training and torch.is_grad_enabled():
            self.training, self.dropout = True, 0.0
        try:
            states, _ = super(Stack, self).forward(packed)
        finally:
            self.training, self.dropout = mode
        # Torch's dropout stops short of the last layer.
        return self._drop(pad_packed_sequence(states, batch_first=True, total_length=x.shape[1])[0])
