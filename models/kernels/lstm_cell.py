"""The LSTM's recurrence over a run of steps, forward and backward, in torch.nn.LSTM's equations.

    i, f, o = sigmoid(x_* + h_*)    g = tanh(x_g + h_g)    c' = f c + i g    h' = o tanh(c')

where x_* are the input's projections and h_* the state's, each with its bias.
"""

from emolife.models.kernels.compiling import kernel
from emolife.models.kernels.layer import BACKWARD, FORWARD, Cell, Integers
from emolife.models.kernels.packing import Floats
from emolife.models.kernels.products import add_product
from emolife.models.kernels.vectors import LANES, complement, flush, load, sigmoid, store, tanh

# Indices into the gates, and into what a frame keeps for the backward pass.
INPUT, FORGET, G, OUTPUT, C, TANH_C = range(6)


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
    state, memory = carried[0], carried[1]
    units = state.shape[1]
    flat = from_state.reshape(len(from_state), 4 * units)
    first = 0
    for size in sizes:
        if first >= fresh:
            add_product(bias, state, weights, flat, low, min(high, size))
        for row in range(low, min(high, size)):
            frame = first + row
            for gate in range(C):
                for j in range(0, units, LANES):
                    total = load(from_input, (frame, gate, j)) + load(from_state, (row, gate, j))
                    store(kept, (frame, gate, j), tanh(total) if gate == G else sigmoid(total))
            for j in range(0, units, LANES):
                i, g = load(kept, (frame, INPUT, j)), load(kept, (frame, G, j))
                c = load(memory, (row, j))
                new_c = flush(load(kept, (frame, FORGET, j)) * c + i * g)
                tanh_c = tanh(new_c)
                new = load(kept, (frame, OUTPUT, j)) * tanh_c
                store(kept, (frame, C, j), c)
                store(kept, (frame, TANH_C, j), tanh_c)
                store(previous, (frame, j), load(state, (row, j)))
                store(states, (frame, j), new)
                store(state, (row, j), new)
                store(memory, (row, j), new_c)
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
    d_state, d_memory = d_carried[0], d_carried[1]
    first, units = d_states.shape
    flat = d_from_state.reshape(first, 4 * units)
    for size in sizes[::-1]:
        first -= size
        for row in range(low, min(high, size)):
            frame = first + row
            for j in range(0, units, LANES):
                i, f = load(kept, (frame, INPUT, j)), load(kept, (frame, FORGET, j))
                g, o = load(kept, (frame, G, j)), load(kept, (frame, OUTPUT, j))
                c, tanh_c = load(kept, (frame, C, j)), load(kept, (frame, TANH_C, j))
                d_tanh_c = flush(load(d_state, (row, j)) + load(d_states, (frame, j))) * o
                d_c = flush(load(d_memory, (row, j)) + d_tanh_c * complement(tanh_c * tanh_c))
                store(d_memory, (row, j), d_c * f)
                for d_gates in d_from_input, d_from_state:
                    store(d_gates, (frame, INPUT, j), d_c * i * g * complement(i))
                    store(d_gates, (frame, FORGET, j), d_c * f * c * complement(f))
                    store(d_gates, (frame, G, j), d_c * i * complement(g * g))
                    store(d_gates, (frame, OUTPUT, j), d_tanh_c * tanh_c * complement(o))
            d_state[row] = 0
        if first >= fresh:
            add_product(d_state, flat[first:], weights, d_state, low, min(high, size))


LSTM_CELL = Cell(_forward, _backward, carried=2, kept=6)
