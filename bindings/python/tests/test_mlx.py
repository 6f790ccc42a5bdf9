"""The functions that have MLX's names give its results, most of them bit for bit."""

import isokern as ik
import mlx.core as mx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import arrays, assert_same, contexts, shapes, with_axis


def peer(array):
    return mx.array(np.ascontiguousarray(array))


@pytest.mark.parametrize("name", ["cummax", "cummin", "cumsum"])
@given(
    case=with_axis(["i8"], min_side=1), reverse=st.booleans(), inclusive=st.booleans(), ctx=contexts
)
def test_scans(name, case, reverse, inclusive, ctx):
    (x, axis), options = case, {"reverse": reverse, "inclusive": inclusive}
    assert_same(
        getattr(ik, name)(x, axis, **options, ctx=ctx), getattr(mx, name)(peer(x), axis, **options)
    )


@given(arrays(["f4"], (3, 40)), arrays(["f4"], (40,)), arrays(["f4"], (40,)), contexts)
def test_norms(x, weight, bias, ctx):
    expected = mx.fast.layer_norm(peer(x), peer(weight), peer(bias), 1e-5)
    assert_same(ik.layer_norm(x, weight, bias, 1e-5, ctx=ctx), expected, ulps=16)
    assert_same(
        ik.rms_norm(x, weight, 1e-5, ctx=ctx),
        mx.fast.rms_norm(peer(x), peer(weight), 1e-5),
        ulps=16,
    )


@given(st.integers(0, 2**64 - 1), shapes(min_side=1), contexts)
def test_random(seed, shape, ctx):
    key, peer_key = ik.random.key(seed), mx.random.key(seed)
    assert_same(key, peer_key)
    assert_same(ik.random.split(key, 3, ctx=ctx), mx.random.split(peer_key, 3))
    assert_same(
        ik.random.uniform(shape=shape, key=key, ctx=ctx),
        mx.random.uniform(shape=shape, key=peer_key),
    )
    assert_same(
        ik.random.normal(shape, key=key, ctx=ctx), mx.random.normal(shape, key=peer_key), ulps=8
    )


@given(
    arrays(["f2", "f4"], (128, 128)),
    st.sampled_from([32, 64, 128]),
    st.sampled_from([2, 3, 4, 5, 6, 8]),
    st.booleans(),
    contexts,
)
def test_quantization(w, group_size, bits, transpose, ctx):
    options = {"group_size": group_size, "bits": bits}
    packed, expected = ik.quantize(w, **options, ctx=ctx), mx.quantize(peer(w), **options)
    for ours, theirs in zip(packed, expected, strict=True):
        assert_same(ours, theirs)
    weights = ik.dequantize(*packed, **options, ctx=ctx)
    assert_same(weights, mx.dequantize(*expected, **options), ulps=8)
    product = ik.quantized_matmul(w[:3], *packed, transpose, **options, ctx=ctx)
    assert_same(
        product,
        ik.matmul(w[:3], weights.T if transpose else weights, ctx=ik.Context(reproducible=True)),
    )
