"""The ops around attention, against NumPy and PyTorch."""

import isokern as ik
import ml_dtypes
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from strategies import FLOATS, REALS, arrays, assert_same, broadcastable, contexts, with_axis
from torch.nn import functional

TORCH_REALS = ["u1", "i1", "i2", "i4", "i8", *FLOATS]


def tensor(array):
    return torch.from_numpy(array.copy())


@given(broadcastable(2, ["f8"]), contexts)
def test_gated_activations(operands, ctx):
    gate, up = map(tensor, operands)
    assert_same(ik.swiglu(*operands, ctx=ctx), functional.silu(gate) * up, ulps=32)
    for approximate in ("none", "tanh"):
        expected = functional.gelu(gate, approximate=approximate) * up
        assert_same(ik.geglu(*operands, approximate, ctx=ctx), expected, ulps=32)


@given(broadcastable(3, REALS), st.data(), contexts)
def test_clip(operands, data, ctx):
    x, *bounds = operands
    low, high = (data.draw(st.sampled_from([bound, bound, None, 1, 0.3])) for bound in bounds)
    if x.dtype.kind != "b" or low is not None or high is not None:
        assert_same(ik.clip(x, low, high, ctx=ctx), np.clip(x, low, high))


def test_clip_at_the_edges():
    x, low, high = np.array([[np.nan, 0, 0, 0], [-1, np.nan, -1, 2], [1, 1, np.nan, 1]])
    assert_same(ik.clip(x, low, high), np.clip(x, low, high))
    assert_same(ik.clamp(x, low, high), torch.clamp(*map(tensor, (x, low, high))))
    small = np.uint8([0, 9, 255])
    assert_same(ik.clip(small, -1, 300), np.clip(small, -1, 300))
    with pytest.raises(OverflowError, match="300"):
        ik.clip(small, 300)


def rotated(x, cos, sin, interleaved):
    pairs, result = cos.shape[-1], x.copy()
    first = slice(0, 2 * pairs, 2) if interleaved else slice(0, pairs)
    second = slice(1, 2 * pairs, 2) if interleaved else slice(pairs, 2 * pairs)
    a, b = x[..., first].astype(cos.dtype), x[..., second].astype(cos.dtype)
    result[..., first], result[..., second] = a * cos - b * sin, b * cos + a * sin
    return result


@pytest.mark.parametrize("dtype", [*FLOATS, ml_dtypes.bfloat16])
@given(data=st.data(), length=st.integers(0, 70), interleaved=st.booleans(), ctx=contexts)
def test_rotary(dtype, data, length, interleaved, ctx):
    x = data.draw(arrays([dtype], (2, 3, length)))
    shape = (
        *data.draw(st.sampled_from([(), (3,), (2, 1)])),
        data.draw(st.integers(0, length // 2)),
    )
    cos, sin = (data.draw(arrays(["f8" if dtype == "f8" else "f4"], shape)) for _ in range(2))
    expected = rotated(x, cos, sin, interleaved)
    assert_same(ik.rotary(x, cos, sin, interleaved, ctx=ctx), expected)
    assert ik.rotary(x, cos.astype("f8"), sin, interleaved, out=x, ctx=ctx) is x
    assert_same(x, expected)


@given(with_axis(TORCH_REALS), st.data(), st.booleans(), contexts)
def test_descending_sort_and_topk(case, data, largest, ctx):
    x, axis = case
    if x.dtype.kind == "f":
        x[x > 3] = np.nan
    values, indices = torch.sort(tensor(x), dim=axis, descending=largest, stable=True)
    assert_same(ik.sort(x, axis, descending=largest, ctx=ctx), values)
    assert_same(ik.argsort(x, axis, descending=largest, ctx=ctx), indices)
    k = data.draw(st.integers(0, x.shape[axis]))
    top = ik.topk(x, k, axis, largest, ctx=ctx)
    assert_same(top[0], torch.topk(tensor(x), k, axis, largest).values)
    assert_same(top[1], indices.narrow(axis, 0, k))


def test_topk_of_a_vocabulary():
    x = np.random.default_rng(0).standard_normal((3, 150_000)).astype("f2")
    out = np.empty((3, 40), "f2"), np.empty((3, 40), "i4")
    ik.topk(x, 40, out=out)
    assert_same(out[1], np.argsort(-x, stable=True)[:, :40].astype("i4"))
    assert_same(out[0], np.take_along_axis(x, out[1], 1))


def test_categorical_inverts_the_cumulative_probabilities():
    logits = 3 * np.random.default_rng(0).standard_normal((200, 3000))
    keys = ik.random.split(ik.random.key(1), len(logits))
    fractions = ik.random.bits((), np.uint64, key=keys) / 2.0**64
    cumulative = torch.softmax(tensor(logits), 1).cumsum(1).numpy()
    drawn = ik.random.categorical(logits, key=keys)
    assert_same(drawn, (cumulative <= fractions[:, None]).sum(1))
    assert_same(ik.random.categorical(logits.T, 0, key=keys), drawn)
    assert_same(ik.random.categorical(logits[7], key=keys[7]), drawn[7])


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda x: ik.topk(x, 5), ValueError, "k is 5"),
        (lambda x: ik.topk(x, 2**60), ValueError, "k is"),
        (lambda x: ik.topk(x, -1), ValueError, "k is -1"),
        (lambda x: ik.topk(x, 1, 2), IndexError, "axis 2"),
        (lambda x: ik.topk(x, 1, out=x), TypeError, "two arrays"),
        (lambda x: ik.rotary(x, x, x), ValueError, "4 pairs"),
        (lambda x: ik.rotary(x, [1j], [1]), TypeError, "must be real"),
        (lambda x: ik.random.categorical(x, key=ik.random.key(0)), ValueError, "keys is"),
        (lambda x: ik.random.categorical(x, 2, key=ik.random.key(0)), IndexError, "axis 2"),
    ],
)
def test_errors(call, error, text):
    with pytest.raises(error, match=text):
        call(np.ones((2, 4), "f4"))
