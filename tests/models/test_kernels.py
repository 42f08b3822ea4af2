from itertools import product

import numba
import numpy as np
import pytest
from scipy.special import expit

from emolife.models.kernels import compiling
from emolife.models.kernels.packing import pack, pack_transpose
from emolife.models.kernels.products import add_product
from emolife.models.kernels.row_products import multiply_rows, multiply_rows_by_transpose
from emolife.models.kernels.vectors import LANES, load, sigmoid, store, tanh


@numba.njit
def activations(x):
    out = np.empty((2, len(x)), np.float32)
    for i in range(0, len(x), LANES):
        store(out, (0, i), tanh(load(x, (i,))))
        store(out, (1, i), sigmoid(load(x, (i,))))
    return out


def test_activations_are_accurate_and_stay_in_range():
    x = np.linspace(-25, 25, 1_000_003, dtype=np.float32)
    out = activations(x)
    np.testing.assert_allclose(out[0], np.tanh(x.astype(float)), rtol=4e-7)
    np.testing.assert_allclose(out[1], expit(x.astype(float)), rtol=0, atol=4e-7)
    assert np.abs(out).max() == 1 and out[1].min() == 0


def test_activations_saturate_exactly_and_pass_nan_on():
    out = activations(np.array([-np.inf, -1e30, 0, 21, np.inf, np.nan], np.float32))
    np.testing.assert_array_equal(out, [[-1, -1, 0, 1, 1, np.nan], [0, 0, 0.5, 1, 1, np.nan]])


@pytest.mark.parametrize("order", ["C", "F"])
def test_products_of_every_tile_shape_are_exact_and_write_only_their_rows(order):
    generator = np.random.default_rng(0)

    def whole_numbers(*shape):
        return generator.integers(-9, 10, shape).astype(np.float32)

    for rows, columns in product(range(1, 10), range(1, 7 * LANES + 2)):
        left = np.asarray(whole_numbers(rows + 2, 11), order=order)
        right = np.asarray(whole_numbers(11, columns), order=order)
        packed = pack(right) if order == "C" else pack_transpose(right.T)
        bias, out = whole_numbers(1, columns), whole_numbers(rows + 2, columns)
        expected = out.copy()
        expected[1:-1] = bias + 2 * left[1:-1] @ right
        for start in bias, out:
            add_product(start, left, packed, out, 1, rows + 1)
        np.testing.assert_array_equal(out, expected)


def test_unpacked_products_equal_packed_ones_to_the_bit():
    generator = np.random.default_rng(0)
    sizes = 1, LANES - 1, LANES, 2 * LANES + 3
    for rows, terms, columns in product((1, 3), sizes, sizes):
        bias, left, right, expected, plain, transposed = (
            generator.standard_normal(shape, np.float32)
            for shape in [(1, columns), (rows, terms), (terms, columns), *3 * [(rows, columns)]]
        )
        add_product(bias, left, pack(right), expected, 0, rows)
        multiply_rows(right, bias, left, plain)
        multiply_rows_by_transpose(right.T.copy(), bias, left, transposed)
        np.testing.assert_array_equal([plain, transposed], [expected, expected])


def test_packed_vectors_are_aligned():
    packed = [pack(np.ones((rows, 3), np.float32)) for rows in range(1, 20)]
    assert {matrix.ctypes.data % (4 * LANES) for matrix in packed} == {0}


def doubling_kernel():
    @compiling.kernel(compiling.ROW)
    def double(row):
        row[0] *= 2

    return double


def test_compiled_code_is_reused_until_a_source_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(compiling, "__file__", str(tmp_path / "compiling.py"))
    assert not doubling_kernel().stats.cache_hits
    assert doubling_kernel().stats.cache_hits
    (tmp_path / "vectors.py").write_text("LANES = 4")
    assert not doubling_kernel().stats.cache_hits


def test_kernels_compile_where_no_folder_can_be_written(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    row, double = np.ones(1, np.float32), doubling_kernel()
    double(row)
    assert row[0] == 2
    assert double.stats.cache_path is None
