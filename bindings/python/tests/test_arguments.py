"""A bad argument gets an error that names it."""

import isokern as ik
import numpy as np
import pytest

X, IMAGES, INDEX = np.ones((2, 64), "f4"), np.ones((1, 1, 4, 4), "f4"), np.zeros((1, 1), int)
KEY, PACKED = ik.random.key(0), ik.quantize(X)

# Each call, with the argument in question in capitals.
INTEGERS = [
    "Context(threads=THREADS)",
    *(f"{name}(X, AXIS)" for name in ["softmax", "log_softmax", "sum", "argmax", "cumsum", "sort"]),
    *(f"{name}(X, AXIS, INDEX, 1)" for name in ("scatter", "scatter_add", "index_add")),
    "gather(X, AXIS, INDEX)",
    "index_select(X, AXIS, [0])",
    "take(X, [0], AXIS)",
    "put_along_axis(X, INDEX, 1, AXIS)",
    "concatenate([X], AXIS)",
    "transpose(X, (0, AXES))",
    "broadcast_in_dim(X, X.shape, AXES)",
    "extract_diagonal(X, AXIS1)",
    "extract_diagonal(X, 0, AXIS2)",
    "embed_diagonal(X, 0, NEW_AXIS)",
    "tril(X, K)",
    "triu(X, K)",
    "full(SHAPE, 0)",
    "reshape(X, SHAPE)",
    "conv2d(IMAGES, IMAGES, groups=GROUPS)",
    "conv2d(IMAGES, IMAGES, dilation=DILATION)",
    "max_pool2d(IMAGES, 2, STRIDE)",
    "interpolate(IMAGES, SIZE)",
    "quantize(X, bits=BITS)",
    "dequantize(*PACKED, GROUP_SIZE)",
    "quantized_matmul(X, *PACKED, bits=BITS)",
    "random.key(SEED)",
    "random.split(KEY, NUM)",
    "random.bits(SHAPE, key=KEY)",
]
FLOATS = [
    "elu(X, ALPHA)",
    "layer_norm(X, eps=EPS)",
    "rms_norm(X, eps=EPS)",
    "interpolate(IMAGES, scale_factor=SCALE_FACTOR)",
    "random.uniform(LOW, key=KEY)",
    "random.uniform(0, HIGH, key=KEY)",
    "random.normal(loc=LOC, key=KEY)",
    "random.normal(scale=SCALE, key=KEY)",
]
OTHERS = ["Context(ISA)", "quantize(X, out=OUT)"]


@pytest.mark.parametrize(
    ("call", "value", "error"),
    [
        *((call, value, TypeError) for call in INTEGERS for value in ("2", 1.5)),
        *((call, 2**64, ValueError) for call in INTEGERS),
        *((call, value, TypeError) for call in FLOATS for value in ("2", 1j)),
        *((call, 2**1024, ValueError) for call in FLOATS),
        *((call, 2, TypeError) for call in OTHERS),
        ("softmax(X, AXIS)", None, TypeError),
        ("softmax(X, AXIS)", 2**31, IndexError),
        ("Context(ISA)", "scalar\0", ValueError),
        ("interpolate(IMAGES, scale_factor=SCALE_FACTOR)", 1e308, ValueError),
    ],
    ids=lambda value: str(value)[:50],
)
def test_errors_name_the_argument(call, value, error):
    code = compile(f"ik.{call}", call, "eval")
    (name,) = (name for name in code.co_names if name.isupper() and name not in globals())
    with pytest.raises(error, match=f"^{name.lower()} (is|must) "):
        eval(code, globals(), {name: value})


def test_switches_take_any_truth_value():
    assert ik.astype(300, np.uint8, saturate=4, checked=None) == 255
