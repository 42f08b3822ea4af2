"""The GRU's recurrence over a run of steps, forward and backward, in torch.nn.GRU's equations.

    r = sigmoid(x_r + h_r)    z = sigmoid(x_z + h_z)    n = tanh(x_n + r h_n)    h' = n + z (h - n)

where x_* are the input's projections and h_* the state's, each with its bias.
"""

from emolife.models.kernels.compiling import kernel
from emolife.models.kernels.layer import BACKWARD, FORWARD, Cell, Integers
from emolife.models.kernels.packing import Floats
from emolife.models.kernels.products import add_product
from emolife.models.kernels.vectors import LANES, complement, flush, load, sigmoid, store, tanh

# Indices into the gates, and into what a frame keeps for the backward pass.
R, Z, N, H_N = range(4)


@kernel(*FORWARD)
def _forward(
    sizes: Integers,
    fresh: int,
    from_input: Floats,
    weights: Floats,
    bias: Floats,
    carried: Floats,
    from_state: Floats,
    previous: Floats,
    kept: Floats,
    states: Floats,
    low: int,
    high: int,
) -> None:
    state = carried[0]
    units = state.shape[1]
    flat = from_state.reshape(len(from_state), 3 * units)
    first = 0
    for size in sizes:
        if first >= fresh:
            add_product(bias, state, weights, flat, low, min(high, size))
        for i in range(low, min(high, size)):
            frame = first + i
            # Two short loops, because the processor cannot overlap the rounds of one long one.
            for gate in range(N):
                for j in range(0, units, LANES):
                    total = load(from_input, (frame, gate, j)) + load(from_state, (i, gate, j))
                    store(kept, (frame, gate, j), sigmoid(total))
            for j in range(0, units, LANES):
                h, h_n = load(state, (i, j)), load(from_state, (i, N, j))
                n = tanh(load(from_input, (frame, N, j)) + load(kept, (frame, R, j)) * h_n)
                new = n + load(kept, (frame, Z, j)) * (h - n)
                store(kept, (frame, N, j), n)
                store(kept, (frame, H_N, j), h_n)
                store(previous, (frame, j), h)
                store(states, (frame, j), new)
                store(state, (i, j), new)
        first += size


@kernel(*BACKWARD)
def _backward(
    sizes: Integers,
    fresh: int,
    d_states: Floats,
    weights: Floats,
    previous: Floats,
    kept: Floats,
    d_carried: Floats,
    d_from_input: Floats,
    d_from_state: Floats,
    low: int,
    high: int,
) -> None:
    d_state = d_carried[0]
    first, units = d_states.shape
    flat = d_from_state.reshape(first, 3 * units)
    for size in sizes[::-1]:
        first -= size
        for i in range(low, min(high, size)):
            frame = first + i
            for j in range(0, units, LANES):
                r, z = load(kept, (frame, R, j)), load(kept, (frame, Z, j))
                n, h_n = load(kept, (frame, N, j)), load(kept, (frame, H_N, j))
                d_new = flush(load(d_state, (i, j)) + load(d_states, (frame, j)))
                d_mix = d_new * complement(z)
                d_n = d_mix * complement(n * n)
                d_z = d_mix * z * (load(previous, (frame, j)) - n)
                d_h_n = d_n * r
                d_r = d_h_n * h_n * complement(r)
                store(d_state, (i, j), d_new * z)
                store(d_from_input, (frame, R, j), d_r)
                store(d_from_input, (frame, Z, j), d_z)
                store(d_from_input, (frame, N, j), d_n)
                store(d_from_state, (frame, R, j), d_r)
                store(d_from_state, (frame, Z, j), d_z)
                store(d_from_state, (frame, N, j), d_h_n)
        if first >= fresh:
            add_product(d_state, flat[first:], weights, d_state, low, min(high, size))


GRU_CELL = Cell(_forward, _backward, carried=1, kept=4)
