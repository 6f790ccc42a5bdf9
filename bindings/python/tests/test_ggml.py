"""GGML's blocks against the gguf package."""

import gguf
import isokern as ik
import ml_dtypes
import numpy as np
import pytest
from strategies import assert_same

IN_FILES = sorted(set(ik.ggml.FORMATS) - {"Q8_1", "Q8_K"})
RNG = np.random.default_rng(7)
W = RNG.standard_normal((37, 512), np.float32)
X = RNG.standard_normal((2, 3, 512), np.float32)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", IN_FILES)
def test_random_bytes_dequantize_as_in_gguf(name):
    qtype = gguf.GGMLQuantizationType[name]
    length, size = ik.ggml.FORMATS[name]
    assert (length, size) == gguf.GGML_QUANT_SIZES[qtype]
    blocks = np.random.default_rng(1).integers(0, 256, (2, 32, 16 * size), np.uint8)
    expected, actual = gguf.dequantize(blocks, qtype), ik.ggml.dequantize(blocks, qtype)
    assert_same(actual, expected)
    assert_same(np.signbit(actual), np.signbit(expected) & ~np.isnan(expected))
    rows = [[3, 31], [0, 3]]
    assert_same(ik.ggml.dequantize(blocks[1], name.lower(), rows), expected[1][np.array(rows)])


@pytest.mark.parametrize("name", ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "MXFP4"])
def test_direct_quantizers_give_the_bytes_of_gguf(name):
    expected = gguf.quantize(W, gguf.GGMLQuantizationType[name])
    assert_same(ik.ggml.quantize(W, name), expected)
    assert_same(ik.ggml.quantize(W.astype(np.float64), name), expected)


@pytest.mark.parametrize("name", ik.ggml.FORMATS)
def test_products_are_close_and_the_same_packed(name):
    blocks = ik.ggml.quantize(W, name)
    exact = X.astype(np.float64) @ ik.ggml.dequantize(blocks, name).T
    product = ik.ggml.matmul(X, blocks, name)
    assert np.linalg.norm(product - exact) < 0.01 * np.linalg.norm(exact)
    assert_same(ik.ggml.matmul(X[1, 2], blocks, name), product[1, 2])
    packed = ik.ggml.pack(blocks, name)
    assert packed.shape == (512, 37)
    assert_same(ik.matmul(X, packed), product)
    assert_same(ik.ggml.unpack(packed), blocks)
    assert_same(ik.ggml.unpack(packed, [36, 0]), blocks[[36, 0]])


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_narrow_floats_are_widened_first_and_rounded_last(dtype):
    blocks, x, bias = ik.ggml.quantize(W, "Q5_K"), X.astype(dtype), W[:, 0]
    wide = np.maximum(ik.ggml.matmul(x.astype(np.float32), blocks, "Q5_K") + bias, 0)
    terms = {"bias": bias, "activation": "relu"}
    assert_same(ik.ggml.matmul(x, blocks, "Q5_K", **terms), wide.astype(dtype))
    assert_same(ik.matmul(x, ik.ggml.pack(blocks, "Q5_K"), **terms), wide.astype(dtype))
    assert_same(ik.ggml.matmul(x, blocks, "Q5_K", out=np.empty_like(wide), **terms), wide)
    weights = ik.ggml.dequantize(blocks, "Q5_K")
    assert_same(ik.ggml.dequantize(blocks, "Q5_K", dtype=dtype), weights.astype(dtype))


def test_a_mapped_file_is_used_in_place(tmp_path):
    blocks = ik.ggml.quantize(W, "Q6_K")
    (tmp_path / "blocks").write_bytes(b"\0" + blocks.tobytes())
    mapped = np.memmap(tmp_path / "blocks", np.uint8, "r", offset=1, shape=blocks.shape)
    assert_same(ik.ggml.matmul(X, mapped, "Q6_K"), ik.ggml.matmul(X, blocks, "Q6_K"))
    assert ik.scratch_bytes(ik.ggml.matmul, X, mapped, "Q6_K") == 0


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: ik.ggml.quantize(W, "Q4_K_M"), ValueError, "must be one of q4_0"),
        (lambda: ik.ggml.quantize(W, gguf.GGMLQuantizationType.TQ1_0), ValueError, "'34'"),
        (lambda: ik.ggml.quantize(W[:, :96], "Q4_K"), ValueError, "blocks of 256 weights"),
        (lambda: ik.ggml.quantize(W * np.inf, "Q4_0"), ValueError, "not finite"),
        (lambda: ik.ggml.quantize(W * 1j, "Q4_0"), TypeError, "c64"),
        (lambda: ik.ggml.quantize(W, "Q4_K", [-1] * 512), ValueError, "not negative"),
        (lambda: ik.ggml.dequantize(W, "Q4_0"), TypeError, "u8"),
        (lambda: ik.ggml.dequantize(np.zeros((2, 18), "u1"), "Q4_0", [2]), IndexError, "2 rows"),
        (lambda: ik.ggml.matmul(X, np.zeros((2, 18), "u1"), "Q4_0"), ValueError, "32 weights"),
        (lambda: ik.ggml.unpack(ik.pack(W)), ValueError, "not from"),
    ],
)
def test_errors(call, error, text):
    with pytest.raises(error, match=text):
        call()
