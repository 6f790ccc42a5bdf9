"""Nothing is rounded to a narrow dtype on its way to a wide sum or a wide `out`."""

import isokern as ik
import numpy as np
import pytest
from ml_dtypes import bfloat16
from strategies import assert_same

X = np.random.default_rng(0).uniform(0.5, 2, (64, 64)).astype("f2")
ZEROS = np.zeros(64, int)

SUMS = [
    *(f"{name}(x, 0, out=out)" for name in ["sum", "prod", "mean", "cumsum", "cumprod"]),
    *(f"{name}(x, 0, out=out)" for name in ["logsumexp", "logcumsumexp", "softmax", "log_softmax"]),
    "layer_norm(x, x[0], out=out)",
    "rms_norm(x, out=out)",
    "matmul(x, x, out)",
    "addmm(x, x, x, alpha=0.1, out=out)",
    "conv1d(x, x[:, :, None], x[0], out=out)",
    "conv_transpose2d(x[None], x[None, None, :3, :3], out=out)",
    "avg_pool2d(x[None], 3, out=out)",
    "interpolate(x[None, None], 50, mode='bilinear', out=out)",
    "index_add(x, 0, ZEROS, x, out=out)",
    "scatter_add(x[0], 0, ZEROS, x[1], out=out)",
]


@pytest.mark.parametrize("call", SUMS)
@pytest.mark.parametrize(("narrow", "wide"), [("f2", "f4"), (bfloat16, "f8"), ("f4", "f8")])
def test_a_wide_out_gives_the_result_of_widening_first(call, narrow, wide):
    x = X.astype(narrow)
    expected = eval(f"ik.{call}", globals(), {"x": x.astype(wide), "out": None})
    out = np.empty_like(expected)
    assert eval(f"ik.{call}", globals(), {"x": x, "out": out}) is out
    assert_same(out, expected)


def test_sums_do_not_overflow_before_a_wide_out():
    assert ik.sum(np.ones(2**20, "f2"), out=np.empty((), "f4")) == 2**20
    assert ik.sum(np.ones(2**20, "f2"), out=np.empty((), "c8")) == 2**20
    assert ik.prod(np.full(3, 2**30, "i4"), out=np.empty((), "f4")) == 2.0**90
    hundreds = np.full((1, 1, 4), 100, "i1")
    for dtype in ("i4", "f4"):
        assert ik.matmul(hundreds[0, 0], hundreds[0, 0], np.empty((), dtype)) == 40_000
        assert ik.conv1d(hundreds, hundreds, out=np.empty((1, 1, 1), dtype)) == 40_000
    weights = np.full((1, 64), 256, "f2")
    assert ik.quantized_matmul(weights, *ik.quantize(weights), out=np.empty((1, 1), "f8")) == 2**22


def test_dtype_wins_over_out_and_elementwise_ops_follow_numpy():
    x, out = np.full(2, 60_000, "f2"), np.empty((), "f4")
    assert ik.sum(x, dtype="f2", out=out) == ik.matmul(x, x, out, dtype="f2") == np.inf
    assert ik.add(x[0], x[1], out) == np.inf
    assert ik.add(x[0], x[1], out, dtype="f4") == 120_000


def test_numbers_keep_the_precision_of_the_sum():
    x, tiny = np.full((1, 1), 4096, "f2"), 2.0**-26
    assert_same(ik.addmm(0, x, x, alpha=tiny), np.float16([[0.25]]))
    assert_same(ik.addmm(x, x, x, alpha=0, beta=tiny), np.float16([[2**-14]]))
    assert_same(ik.addmm(-(2.0**24) - 2, x, x), np.float16([[-2]]))
    assert_same(ik.affine(x, tiny, 0), np.float16([[2**-14]]))
    assert_same(ik.affine(x, 32, -131_071), np.float16([[1]]))
    assert x == 4096


@pytest.mark.parametrize("add", [ik.scatter_add, ik.index_add])
def test_terms_keep_the_precision_of_the_sum(add):
    x, index = np.zeros(1, "f2"), np.zeros(4096, int)
    assert_same(add(x, 0, index, 2.0**-26), np.float16([2**-14]))
    assert add(x, 0, index, np.full(4096, 2.0**-26, "f4"), out=x) is x
    assert x == 2**-14
