"""Arrays in every layout, contexts, and a comparison that includes dtype and shape."""

import subprocess
import sys
import textwrap

import isokern as ik
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, mutually_broadcastable_shapes
from isokern import _catalogue

INTEGERS = [f"{kind}{size}" for kind in "ui" for size in (1, 2, 4, 8)]
FLOATS = ["f2", "f4", "f8"]
REALS = ["?", *INTEGERS, *FLOATS]
ALL = [*REALS, "c8", "c16"]

OPS = [op for name, op in vars(_catalogue).items() if name.isupper()]

contexts = st.sampled_from([None, *(ik.Context(isa, 2) for isa in ik.supported_isas())])


def shapes(min_dims=0, min_side=0):
    return array_shapes(min_dims=min_dims, max_dims=4, min_side=min_side, max_side=6)


@st.composite
def arrays(draw, dtypes=ALL, shape=None):
    """Finite values from -4 to 4, seen through a permuted, reversed or gapped view."""
    shape = draw(shapes()) if shape is None else shape
    dtype, rng = (
        np.dtype(draw(st.sampled_from(dtypes))),
        np.random.default_rng(draw(st.integers(0, 99))),
    )
    values = rng.uniform(0 if dtype.kind == "u" else -4, 4, shape)
    if dtype.kind == "c":
        values = values + 1j * rng.uniform(-4, 4, shape)
    order, steps = rng.permutation(len(shape)), rng.choice([1, 1, -1, 2], len(shape))
    storage = np.empty([shape[axis] * abs(steps[axis]) for axis in order], dtype)
    view = storage.transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = values > 0 if dtype.kind == "b" else values
    return view


@st.composite
def broadcastable(draw, count, dtypes=ALL):
    found = draw(
        mutually_broadcastable_shapes(num_shapes=count, max_dims=3, min_side=0, max_side=5)
    )
    return [draw(arrays(dtypes, shape)) for shape in found.input_shapes]


@st.composite
def with_axis(draw, dtypes=ALL, min_side=0):
    x = draw(arrays(dtypes, draw(shapes(1, min_side))))
    return x, draw(st.integers(-x.ndim, x.ndim - 1))


def assert_same(actual, expected, ulps=0):
    """An error is measured against the spacing at 1, or at the expected value if that is larger."""
    expected = np.asarray(expected)
    assert isinstance(actual, np.ndarray)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if ulps and expected.dtype.kind in "fc":
        tolerance = ulps * float(np.finfo(expected.dtype).eps)
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def run_python(code):
    """The output of a new interpreter, which must exit cleanly."""
    program = f"import isokern as ik, numpy as np\n{textwrap.dedent(code)}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
