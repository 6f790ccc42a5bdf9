"""Packed weights, mixed dtypes, epilogues and queries equal the plain ops in a row."""

import tracemalloc

import isokern as ik
import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e4m3fn

rng = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float16, bfloat16, float8_e4m3fn])
@pytest.mark.parametrize("rows", [1, 5, 40])
def test_narrow_weights_have_the_bits_of_wide_ones(dtype, rows):
    x, w = normal(rows, 300), normal(128, 300, dtype=dtype).T
    packed = ik.pack(w)
    assert (packed.shape, packed.dtype) == (w.shape, w.dtype)
    assert w.nbytes < packed.nbytes < 1.15 * w.nbytes
    expected = ik.matmul(x, w.astype(np.float32))
    assert_same_bits(ik.matmul(x, w), expected)
    assert_same_bits(ik.matmul(x, packed), expected)


def test_narrow_weights_are_not_copied():
    x, w = normal(1, 1024), normal(1024, 1024, dtype=np.float16)
    tracemalloc.start()
    ik.matmul(x, w)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < w.nbytes / 10


def test_bytes_of_either_sign():
    a = rng.integers(0, 256, (9, 600), np.uint8)
    b = rng.integers(-128, 128, (600, 64), np.int8)
    for weights in (b, ik.pack(b)):
        assert_same_bits(ik.matmul(a, weights), a @ b)
        assert_same_bits(ik.matmul(a, weights, dtype=np.int32), a.astype(np.int32) @ b)


@pytest.mark.parametrize("first", [False, True])
def test_the_epilogue_is_rounded_once(first):
    x, w, bias, residual = (normal(*s, dtype=bfloat16) for s in [(3, 70), (70, 64), (64,), (3, 64)])
    sums = ik.matmul(x, w, dtype=np.float32) + bias
    expected = ik.gelu(sums + residual) if first else ik.gelu(sums) + residual
    terms = {"bias": bias, "activation": " GELU", "residual": residual, "residual_first": first}
    for weights in (w, ik.pack(w)):
        assert_same_bits(ik.matmul(x, weights, **terms), expected.astype(bfloat16))


def test_a_residual_may_be_the_output():
    x, w, out = normal(3, 300), normal(300, 64), normal(3, 64)
    expected = ik.matmul(x, w) + out
    assert ik.matmul(x, ik.pack(w), out, residual=out) is out
    assert_same_bits(out, expected)


@pytest.mark.parametrize("transpose", [False, True])
def test_quantized_weights_with_narrow_scales(transpose):
    x, bias = normal(3, 128), normal(128)
    codes, scales, biases = ik.quantize(normal(128, 128, dtype=np.float16))
    wide = (codes, scales.astype(np.float32), biases.astype(np.float32), transpose)
    expected = ik.relu(ik.quantized_matmul(x, *wide) + bias)
    narrow, terms = (codes, scales, biases, transpose), {"bias": bias, "activation": "relu"}
    assert_same_bits(ik.quantized_matmul(x, *narrow, **terms), expected)
    assert_same_bits(ik.matmul(x, ik.pack_quantized(*narrow), **terms), expected)


@pytest.mark.parametrize("conv", [ik.conv1d, ik.conv2d, ik.conv_transpose1d, ik.conv_transpose2d])
def test_packed_filters(conv):
    window = (3,) * int(conv.__name__[-2])
    x, w, bias = normal(8, *(9 for _ in window)), normal(8, 4, *window), normal(8)
    sums = conv(x, w, bias, 2, groups=2)
    residual = normal(*sums.shape)
    terms = {"activation": "relu", "residual": residual, "residual_first": True}
    packed = ik.pack_filters(w, 2, transposed="transpose" in conv.__name__)
    assert_same_bits(conv(x, w, bias, 2, groups=2, **terms), ik.relu(sums + residual))
    assert_same_bits(conv(x, packed, bias, 2, **terms), ik.relu(sums + residual))


def test_queries():
    w = np.empty((4096, 4096), np.float16)
    assert ik.scratch_bytes(ik.matmul, np.empty((1, 4096), np.float32), w) == 0
    assert 0 < ik.scratch_bytes(ik.matmul, w, w, ctx=ik.Context(threads=1)) < 4 << 20
    with pytest.raises(TypeError, match="needs floats"):
        ik.scratch_bytes(ik.matmul, [[1]], [[1]], activation="relu")
    with pytest.raises(TypeError, match="no out"):
        ik.scratch_bytes(ik.matmul, w, w, w)


def test_misuse_is_named():
    x, packed, filters = normal(2, 3), ik.pack(normal(3, 4)), ik.pack_filters(normal(2, 2, 3))
    with pytest.raises(ValueError, match="inner sizes differ"):
        ik.matmul(x.T, packed)
    with pytest.raises(TypeError, match="a is f64"):
        ik.matmul(x.astype(float), packed)
    with pytest.raises(ValueError, match="pack them with it"):
        ik.matmul(x, packed, ctx=ik.Context("scalar"))
    with pytest.raises(ValueError, match="transposed=True"):
        ik.conv_transpose1d(x, filters)
    with pytest.raises(ValueError, match="not for a matmul"):
        ik.matmul(normal(2, 2), filters)
    with pytest.raises(ValueError, match="activation is 'swish'"):
        ik.matmul(x, packed, activation="swish")
