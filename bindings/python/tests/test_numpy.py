"""The functions that have NumPy's names give NumPy's results, dtypes and shapes."""

import isokern as ik
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import ALL, REALS, arrays, assert_same, broadcastable, contexts, shapes, with_axis

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
NUMBERS = ALL[1:]


def cases(**dtypes_by_names):
    return [(name, dtypes) for names, dtypes in dtypes_by_names.items() for name in names.split()]


UNARY = {
    "exp exp2 expm1 log log1p sin cos tanh sqrt floor ceil trunc rint round": REALS,
    "absolute square conjugate": ALL,
    "negative sign": NUMBERS,
    "reciprocal": ["f2", "f4", "f8", "c8"],
}
BINARY = {
    "add multiply divide equal not_equal": ALL,
    "subtract": NUMBERS,
    "maximum minimum logaddexp remainder less less_equal greater greater_equal": REALS,
    "power": ["?", "u1", "u4", "f2", "f4", "f8"],
}


@pytest.mark.parametrize(("name", "dtypes"), cases(**UNARY))
@given(data=st.data(), ctx=contexts)
def test_unary(name, dtypes, data, ctx):
    x = data.draw(arrays(dtypes))
    assert_same(getattr(ik, name)(x, ctx=ctx), getattr(np, name)(x), ulps=4)


@pytest.mark.parametrize(("name", "dtypes"), cases(**BINARY))
@given(data=st.data(), ctx=contexts)
def test_binary(name, dtypes, data, ctx):
    a, b = data.draw(broadcastable(2, dtypes))
    b = data.draw(st.sampled_from([b, b, 3, 0.3]))
    assert_same(getattr(ik, name)(a, b, ctx=ctx), getattr(np, name)(a, b), ulps=4)


@given(broadcastable(3), contexts)
def test_where(operands, ctx):
    assert_same(ik.where(*operands, ctx=ctx), np.where(*operands))


@given(arrays(REALS), st.sampled_from(["?", "i1", "i4", "i8", "f2", "f4", "f8", "c8"]), contexts)
def test_astype(x, dtype, ctx):
    assert_same(ik.astype(x, dtype, ctx=ctx), x.astype(dtype))


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "max", "min", "nanmax", "any", "all"])
@given(data=st.data(), keepdims=st.booleans(), ctx=contexts)
def test_reductions(name, data, keepdims, ctx):
    x, axis = data.draw(with_axis(REALS if name.endswith(("max", "min")) else ALL, min_side=1))
    axis = data.draw(st.sampled_from([axis, None, (), tuple(range(0, x.ndim, 2))]))
    expected = getattr(np, name)(x, axis, keepdims=keepdims)
    if x.dtype.kind in "fc":  # NumPy accumulates in the dtype itself
        wide = x.astype(np.result_type(x, np.float64))
        expected = getattr(np, name)(wide, axis, keepdims=keepdims).astype(expected.dtype)
    if name != "prod" or np.isfinite(expected).all():
        assert_same(
            getattr(ik, name)(x, axis, keepdims=keepdims, ctx=ctx),
            expected,
            ulps=4 if x.dtype in ("f2", "f4") else 300,
        )


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@given(case=with_axis(REALS, min_side=1), flat=st.booleans(), keepdims=st.booleans(), ctx=contexts)
def test_searches(name, case, flat, keepdims, ctx):
    x, axis = case[0], None if flat else case[1]
    expected = getattr(np, name)(x, axis, keepdims=keepdims)
    assert_same(getattr(ik, name)(x, axis, keepdims=keepdims, ctx=ctx), expected)


@given(with_axis([name for name in ALL if name not in ("f2", "f4", "c8")]), st.booleans(), contexts)
def test_scans(case, flat, ctx):
    x, axis = case
    assert_same(ik.cumsum(x, None if flat else axis, ctx=ctx), np.cumsum(x, None if flat else axis))
    assert_same(ik.cumprod(x, axis, ctx=ctx), np.cumprod(x, axis), ulps=8)


@given(with_axis(REALS), st.booleans(), contexts)
def test_sorting(case, flat, ctx):
    x, axis = case[0], None if flat else case[1]
    assert_same(ik.sort(x, axis, ctx=ctx), np.sort(x, axis))
    assert_same(ik.argsort(x, axis, ctx=ctx), np.argsort(x, axis, stable=True))


@given(with_axis(min_side=1), shapes(), st.sampled_from(["raise", "wrap", "clip"]), contexts)
def test_take(case, shape, mode, ctx):
    x, axis = case
    reach = x.shape[axis] * (1 if mode == "raise" else 3)
    indices = np.random.default_rng(0).integers(-reach, reach, shape)
    for along in (axis, None):
        expected = np.take(x, indices, along, mode=mode)
        assert_same(ik.take(x, indices, along, mode=mode, ctx=ctx), expected)


@given(with_axis(min_side=1), st.integers(0, 99), contexts)
def test_along_axis(case, seed, ctx):
    (x, axis), rng = case, np.random.default_rng(seed)
    indices = rng.integers(-x.shape[axis], x.shape[axis], [rng.choice([1, n]) for n in x.shape])
    assert_same(ik.take_along_axis(x, indices, axis, ctx=ctx), np.take_along_axis(x, indices, axis))
    expected = x.copy()
    np.put_along_axis(expected, indices, 1, axis)
    ik.put_along_axis(x, indices, 1, axis, ctx=ctx)
    assert_same(x, expected)


@given(with_axis(), st.data(), st.integers(-7, 7), contexts)
def test_layout(case, data, k, ctx):
    x, axis = case
    order, other = data.draw(st.permutations(range(x.ndim))), data.draw(arrays(ALL, x.shape))
    for name, arguments in [
        ("copy", (x,)),
        ("transpose", (x,)),
        ("transpose", (x, order)),
        ("reshape", (x, x.shape[::-1], "F")),
        ("reshape", (x, -1)),
        ("broadcast_to", (x, (2, *x.shape))),
        ("full", (x.shape, k, x.dtype if x.dtype.kind != "u" else None)),
        ("concatenate", ([x, other], axis)),
        ("concatenate", ([x, other], None)),
        ("tril", (x, k)),
        ("triu", (x, k)),
    ]:
        assert_same(getattr(ik, name)(*arguments, ctx=ctx), getattr(np, name)(*arguments))


@given(st.data(), st.lists(st.integers(0, 9), min_size=3, max_size=3), contexts)
def test_matmul(data, sizes, ctx):
    m, k, n = sizes
    a = data.draw(arrays(ALL, data.draw(st.sampled_from([(k,), (m, k), (2, 1, m, k)]))))
    b = data.draw(arrays(ALL, data.draw(st.sampled_from([(k,), (k, n), (3, k, n)]))))
    assert_same(ik.matmul(a, b, ctx=ctx), a @ b, ulps=100)


def test_the_documented_differences():
    assert ik.sign(np.nan) == 0
    assert ik.astype(np.array([np.nan, 3e9]), np.int32).tolist() == [0, 2**31 - 1]
    assert np.signbit(ik.minimum([0.0, -0.0], [-0.0, 0.0])).tolist() == [False, True]
    assert ik.sum(np.array([2**25] + [1] * 99_999, np.float32)) == 33_654_432
    assert ik.divide(-7, [2, 0], dtype=np.int32).tolist() == [-3, -(2**31)]
    assert ik.matmul(*np.full((2, 4), 120, np.int8), dtype=np.int32) == 57_600
    x = np.ones((2, 3))
    assert not np.shares_memory(ik.transpose(x), x)
    with pytest.raises(TypeError, match="exp"):
        ik.exp(1j)
