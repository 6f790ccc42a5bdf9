"""PyTorch's own samples of every op agree with stock in value, dtype, shape, strides and errors.

ISOKERN_TEST_SAMPLES limits the samples of each op and dtype. 0 takes them all, in some minutes.
"""

import itertools
import os
import warnings

import isokern as ik
import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

LIMIT = int(os.environ.get("ISOKERN_TEST_SAMPLES", "2")) or None
DTYPES = [torch.float32, torch.bfloat16, torch.float16, torch.int64, torch.bool]
TOLERANCES = {torch.bfloat16: 1.6e-2, torch.float16: 2e-3}

# Stock leaves these values open, so only their dtype, shape and strides are compared.
OPEN_VALUES = {
    *("empty", "empty_like", "empty_permuted", "empty_strided", "new_empty", "new_empty_strided"),
    "resize_",  # what it grows by
    "resize_as_",
}
# Stock leaves the order of ties open, and with it these ops' indices and gradients.
OPEN_TIES = {"argsort", "msort", "sort", "topk"}
# On a column-major input, stock reads the last axis as if it were contiguous.
WRONG_STRIDES = {"torch.ops.aten._scaled_dot_product_flash_attention_for_cpu"}
# On a column-major input, stock's out= form disagrees with its own functional one.
WRONG_OUT = {"native_batch_norm", "_native_batch_norm_legit"}


def column_major(x):
    if isinstance(x, torch.dtype) or x.layout != torch.strided or x.ndim < 2:
        return x
    axes = list(range(x.ndim))[::-1]
    return x.permute(axes).contiguous().permute(axes)


def copy(x):
    """With the same strides and offset, even where elements overlap."""
    if x.layout != torch.strided:
        return x.detach().clone()
    return x.new_empty(0).set_(x.untyped_storage().clone(), x.storage_offset(), x.shape, x.stride())


def as_float64(value):
    if isinstance(value, torch.dtype):
        return torch.float64 if value.is_floating_point else value
    return value.double() if value.is_floating_point() else value


def outcome(function, sample, convert):
    """The results, the arguments afterwards and any gradients; or the type of the error."""

    def prepare(x):
        if isinstance(x, torch.dtype):
            return convert(x)
        return convert(copy(x.detach())).requires_grad_(x.requires_grad)

    given = (sample.input, sample.args, sample.kwargs)
    arguments = tree_map_only((torch.Tensor, torch.dtype), prepare, given)
    first, args, kwargs = arguments
    leaves = [x for x in tree_leaves(arguments) if isinstance(x, torch.Tensor)]
    torch.manual_seed(0)
    try:
        with torch.enable_grad():
            results = tree_leaves(function(first, *args, **kwargs))
    except Exception as error:
        return type(error)
    return [*results, *gradients(results, leaves), *leaves]


def gradients(results, leaves):
    ends = [y for y in results if isinstance(y, torch.Tensor) and y.requires_grad]
    if not ends or any(y.layout != torch.strided for y in ends):
        return []
    weights = [(torch.arange(y.numel()) % 5 - 1).view(y.shape).to(y.dtype) for y in ends]
    sources = [x for x in leaves if x.requires_grad]
    try:
        return torch.autograd.grad(ends, sources, weights, allow_unused=True)
    except Exception as error:
        return [type(error)]


def is_close(actual, expected, dtype):
    tolerance = max(TOLERANCES.get(kind, 2e-5) for kind in (dtype, actual.dtype))
    wide = torch.complex128 if actual.is_complex() else torch.float64
    actual, expected = actual.detach().to(wide), expected.detach().to(wide)
    size = float(expected.abs().nan_to_num(0, 0, 0).max()) if expected.numel() else 0
    return actual.isclose(expected, tolerance, tolerance * min(size, 1) + 1e-6, equal_nan=True)


def check_tensor(actual, expected, exact, dtype, is_open):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    actual, expected = actual.to_dense(), expected.to_dense()
    for extent, ours, theirs in zip(actual.shape, actual.stride(), expected.stride(), strict=True):
        assert extent == 1 or not actual.numel() or ours == theirs, "strides"
    if is_open:
        return
    if not (actual.is_floating_point() or actual.is_complex()):
        assert actual.equal(expected)
        return
    close = is_close(actual, expected, dtype)
    if not close.all():
        # Where stock rounds more often than isokern, its own result in f64 decides.
        truth = exact()
        error, stocks_error = ((x.detach() - truth).abs() for x in (actual, expected))
        close |= is_close(actual, truth, dtype) | (error <= 2 * stocks_error.nan_to_num(0).max())
    assert close.all(), f"{actual[~close][:5]} is not {expected[~close][:5]}"


def has_open_ties(op, sample):
    if op.name not in OPEN_TIES or sample.kwargs.get("stable"):
        return False
    return sample.input.detach().unique().numel() < sample.input.numel()


def check(op, function, sample, dtype, layout=lambda x: x):
    with ik.torch.backend():
        actual = outcome(function, sample, layout)
    expected = outcome(function, sample, layout)
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected
        return
    for i, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if isinstance(theirs, torch.Tensor):

            def exact(i=i):
                return outcome(function, sample, lambda x: as_float64(layout(x)))[i].detach()

            is_order = has_open_ties(op, sample) and (i > 0 or op.name == "argsort")
            check_tensor(ours, theirs, exact, dtype, is_order or op.name in OPEN_VALUES)
        else:
            assert ours == theirs or ours != ours


def with_out(op):
    def run(*args, **kwargs):
        with torch.no_grad():
            out = tree_map_only(torch.Tensor, lambda y: y.new_empty(0), op(*args, **kwargs))
            op(*args, **kwargs, out=out if isinstance(out, torch.Tensor) else tuple(out))
        return out

    return run


def forms(op):
    yield op, lambda x: x
    if op.name not in WRONG_STRIDES:
        yield op, column_major
    if op.inplace_variant:
        yield torch.no_grad()(op.inplace_variant), lambda x: x
    if op.supports_out:
        yield with_out(op), (lambda x: x) if op.name in WRONG_OUT else column_major


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


CPU_OPS = [op for op in op_db if op.supported_dtypes("cpu")]


@pytest.mark.parametrize("op", CPU_OPS, ids=lambda op: op.formatted_name)
def test_samples(op):
    for dtype in DTYPES:
        if dtype not in op.supported_dtypes("cpu"):
            continue
        has_gradient = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
        samples = list(op.sample_inputs("cpu", dtype, has_gradient and dtype.is_floating_point))
        step = max(1, len(samples) // (LIMIT or len(samples) or 1))
        cases = itertools.product(samples[::-step][:LIMIT], enumerate(forms(op)))
        for sample, (form, (function, layout)) in cases:
            try:
                check(op, function, sample, dtype, layout)
            except AssertionError as error:
                error.add_note(f"{dtype}, form {form}, {sample.summary()}")
                raise


@pytest.mark.parametrize(
    "op", [op for op in CPU_OPS if op.error_inputs_func], ids=lambda op: op.formatted_name
)
def test_error_inputs(op):
    def error_of(sample):
        try:
            op(sample.input, *sample.args, **sample.kwargs)
        except Exception as error:
            return type(error)

    for case in op.error_inputs("cpu"):
        with ik.torch.backend():
            actual = error_of(case.sample_input)
        assert actual is error_of(case.sample_input)
