"""The functions that have PyTorch's names give its results. Doubles keep its own errors small."""

import isokern as ik
import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import OPS, arrays, assert_same, contexts, with_axis
from torch.nn import functional

DOUBLES = ["f8"]
# The catalogue's ops of one input that have a name from PyTorch, and none from NumPy.
PEERS = {
    op.name: peer
    for op in OPS
    if op.kind != "binary" and op.name in ik.__all__ and not hasattr(np, op.name)
    if op.name != "clamp"
    if (peer := getattr(torch, op.name, None) or getattr(functional, op.name, None))
}


def tensor(array):
    return torch.from_numpy(array.copy())


def pairs(least, most, count=2):
    return st.tuples(*[st.integers(least, most)] * count)


@pytest.mark.parametrize("name", PEERS)
@given(x=arrays(["f4", "f8"]), ctx=contexts)
def test_unary(name, x, ctx):
    assert_same(getattr(ik, name)(x, ctx=ctx), PEERS[name](tensor(x)), ulps=16)


@pytest.mark.parametrize("name", PEERS)
@given(x=arrays(["u1", "i2", "i8"]))
def test_unary_of_integers(name, x):
    try:
        expected = PEERS[name](tensor(x))
    except RuntimeError:  # where PyTorch lacks integers, the rule of its other functions holds
        expected = PEERS[name](tensor(x).float())
    assert_same(getattr(ik, name)(x), expected, ulps=16)


@pytest.mark.parametrize("name", ["relu", "sigmoid", "tanh", "gelu", "gelu_tanh"])
@given(x=arrays(DOUBLES), ctx=contexts)
def test_backward(name, x, ctx):
    name, options = name.removesuffix("_tanh"), {"approximate": "tanh"} if "_" in name else {}
    leaf = tensor(x).requires_grad_()
    y = getattr(functional, name)(leaf, **options)
    y.backward(torch.full_like(y, 3))
    assert_same(getattr(ik, name)(x, **options, ctx=ctx), y.detach(), ulps=16)
    assert_same(getattr(ik, f"{name}_backward")(3.0, x, **options, ctx=ctx), leaf.grad, ulps=64)


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "logsumexp", "logcumsumexp"])
@given(case=with_axis(["f4", "f8"]), ctx=contexts)
def test_along_an_axis(name, case, ctx):
    x, axis = case
    assert_same(getattr(ik, name)(x, axis, ctx=ctx), getattr(torch, name)(tensor(x), axis), ulps=16)


@given(with_axis(DOUBLES, min_side=1), st.data(), contexts)
def test_indexing(case, data, ctx):
    (x, axis), rng = case, np.random.default_rng(0)
    source, index = data.draw(arrays(DOUBLES, x.shape)), rng.integers(0, x.shape[axis], x.shape)
    row = rng.integers(0, x.shape[axis], x.shape[axis])
    for name, operands in [
        ("gather", [index]),
        ("index_select", [row]),
        ("scatter", [np.argsort(source, axis), source]),
        ("scatter_add", [index, source]),
        ("index_add", [row, source]),
    ]:
        expected = getattr(torch, name)(tensor(x), axis, *map(tensor, operands))
        assert_same(getattr(ik, name)(x, axis, *operands, ctx=ctx), expected, ulps=16)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("name", ["conv1d", "conv2d", "conv_transpose1d", "conv_transpose2d"])
@given(data=st.data(), channels=pairs(1, 3, 3), ctx=contexts)
def test_convolution(name, data, channels, ctx):
    axes, (groups, inputs, outputs) = int(name[-2]), channels
    kernel, stride, dilation = (data.draw(pairs(1, 3, axes)) for _ in range(3))
    options = {
        "groups": groups,
        "stride": stride,
        "dilation": dilation,
        "padding": data.draw(pairs(0, 2, axes)),
    }
    filters = (groups * outputs, inputs)
    if "transpose" in name:
        filters, options["output_padding"] = (groups * inputs, outputs), [s - 1 for s in stride]
    elif set(stride) == {1}:
        options["padding"] = "same"
    batch = data.draw(st.sampled_from([(), (2,)]))
    shapes = [
        (*batch, groups * inputs, *data.draw(pairs(7, 10, axes))),
        (*filters, *kernel),
        (groups * outputs,),
    ]
    operands = [data.draw(arrays(DOUBLES, shape)) for shape in shapes]
    expected = getattr(functional, name)(*map(tensor, operands), **options)
    assert_same(getattr(ik, name)(*operands, **options, ctx=ctx), expected, ulps=500)


@pytest.mark.parametrize("name", ["avg_pool2d", "max_pool2d"])
@given(
    x=arrays(DOUBLES, (2, 3, 9, 8)),
    kernel=pairs(2, 4),
    stride=st.none() | pairs(1, 3),
    padding=pairs(0, 1),
    ctx=contexts,
)
def test_pooling(name, x, kernel, stride, padding, ctx):
    expected = getattr(functional, name)(tensor(x), kernel, stride, padding)
    assert_same(getattr(ik, name)(x, kernel, stride, padding, ctx=ctx), expected, ulps=8)


@given(
    arrays(DOUBLES, (2, 3, 4, 8)),
    pairs(1, 16),
    st.sampled_from([None, False, True]),
    st.booleans(),
    contexts,
)
def test_interpolate(x, size, corners, by_factor, ctx):
    assume(not (by_factor and corners is None and any(n % 2 for n in size)))
    options = {"scale_factor": [n / 2 for n in size]} if by_factor else {"size": size}
    options |= {"mode": "nearest" if corners is None else "bilinear", "align_corners": corners}
    expected = functional.interpolate(tensor(x), **options)
    assert_same(ik.interpolate(x, **options, ctx=ctx), expected, ulps=64)


@given(arrays(DOUBLES, (3, 1)), arrays(DOUBLES, (3, 5)), arrays(DOUBLES, (5, 4)), contexts)
def test_addmm(c, a, b, ctx):
    expected = torch.addmm(*map(tensor, (c, a, b)), beta=0.5, alpha=-2)
    assert_same(ik.addmm(c, a, b, beta=0.5, alpha=-2, ctx=ctx), expected, ulps=100)
