"""Indices of every dtype, and `axis=None` on arrays that have no flat view."""

import isokern as ik
import numpy as np
import pytest
from strategies import INTEGERS, assert_same, run_python


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("x", [np.arange(6), np.arange(600).reshape(20, 30).T[::-1]])
def test_take_at_the_ends_of_each_dtype(x, dtype):
    least, most, flat = np.iinfo(dtype).min, np.iinfo(dtype).max, x.ravel()
    indices = [least, least + 1, 3, most // 2 + 2, most]
    index = np.array(indices, dtype)
    assert_same(ik.take(x, index, mode="wrap"), flat[[i % x.size for i in indices]])
    assert_same(ik.take(x, index, mode="clip"), flat[[min(max(i, 0), x.size - 1) for i in indices]])
    for i, one in zip(indices, index, strict=True):
        if -x.size <= i < x.size:
            assert_same(ik.take(x, one), flat[i])
        else:
            with pytest.raises(IndexError, match=str(i)):
                ik.take(x, one)


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("shape", [(500, 300), (2, 150_000), (150_000, 2), (3, 70_000, 2, 1)])
@pytest.mark.parametrize("plants", [[], [0.0, -0.0], [-0.0, 0.0], [9, -9] * 3, [9, np.nan] * 2])
def test_searches_find_the_first(name, shape, plants):
    x = np.full(shape[::-1], -1 if name == "argmax" else 1, "f4").T
    x.flat[np.sort(np.random.default_rng(0).integers(0, x.size, len(plants)))] = plants
    assert_same(getattr(ik, name)(x), getattr(np, name)(x))
    assert_same(getattr(ik, name)(x, keepdims=True), getattr(np, name)(x, keepdims=True))


@pytest.mark.parametrize("dtype", ["i8", "i4", "f8"])
def test_flat_results_go_into_any_out(dtype):
    storage = np.arange(12, dtype=dtype)
    x = storage.reshape(3, 4).T
    expected = np.cumsum(x, dtype=dtype)
    assert_same(ik.cumsum(x, out=np.empty(24, dtype)[::-2]), expected)
    assert_same(ik.cumsum(x, out=storage), expected)
    expected = np.concatenate([x[2:], x[:2]], None)
    assert ik.concatenate([x[2:], x[:2]], None, storage) is storage
    assert_same(storage, expected)


def test_a_refused_flat_scan_writes_nothing():
    out = np.zeros(6, "c8")
    with pytest.raises(TypeError, match="c64"):
        ik.cummax(np.ones((2, 3), "c8").T, out=out)
    assert not out.any()


@pytest.mark.parametrize(
    ("call", "results"),
    [
        ("take(x, [5, -7])", 0),
        ("take(x, [[5]], mode='wrap')", 0),
        ("take_along_axis(x, np.array([5]), None)", 0),
        ("argmax(x)", 0),
        ("argmin(x.T.reshape(2, -1).T)", 0),
        ("argmin(x.T.reshape(-1, 2).T)", 0),
        ("argmax(x.T[:, ::2])", 0),
        ("cumsum(x)", 1),
        ("cummax(x, out=out)", 0),
        ("concatenate([x], None)", 1),
        ("concatenate([x], None, out)", 0),
    ],
)
def test_no_axis_makes_no_copy(call, results):
    growth = run_python(f"""
        def peak():
            return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

        x, out = np.ones((4096, 4096), "f4").T, np.ones(4096**2, "f4")
        before = peak()
        ik.{call}
        print((peak() - before) / x.nbytes)
    """)
    assert float(growth) < results + 0.25
