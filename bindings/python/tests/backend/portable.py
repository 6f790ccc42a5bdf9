"""Prints a hash of each result that the backend gives with no fallback, as JSON.

The expressions cover the ops that are kept by PyTorch. With ISOKERN_TEST_SAMPLES=0, all of PyTorch's
own samples follow.
"""

# ruff: noqa: E501

import hashlib
import itertools
import json
import os
import warnings

import isokern as ik
import torch
import torch.nn.functional as F  # noqa: F401  The expressions use it.
from torch.utils._pytree import tree_leaves

aten = torch.ops.aten
IS_FULL = os.environ.get("ISOKERN_TEST_SAMPLES") == "0"

# x and y are [6, 7, 35, 37] with special values, z likewise with none, and i indexes their last axis.
EXPRESSIONS = """
torch._efficientzerotensor(3) + 1, torch.eye(3), x.clone().fill_(0.1), x.detach().clone().zero_().resize_(9)
x.new_empty(0).set_(y.detach()), torch.from_file(__file__, size=9, dtype=torch.uint8)
aten._stack([x.detach(), y.detach()]), torch.cat([x, y]), F.channel_shuffle(x, 7), x.copysign(y.nan_to_num())
F.native_channel_shuffle(x.detach(), 7), torch.complex(x.float(), y.float()).conj_physical().resolve_conj()
x.flip(1), x.gather(3, i), F.unfold(z, 3), x[..., i[0, 0]], x.index_select(3, i[0, 0, 0])
x.index_copy(0, torch.tensor([1]), y[:1]), x.index_fill(0, torch.tensor([1]), 0.1)
x.masked_fill(y > 0, 0.1), x.masked_scatter(y > 0, y), x.masked_select(y > 0), -x, x.roll(3, 2)
x.detach().narrow_copy(2, 1, 3), F.pixel_shuffle(x[:, :4], 2), F.pixel_unshuffle(x, 1), x.take(i.flatten()[:9])
F.max_unpool2d(*F.max_pool2d(z[..., 1:, 1:], 2, return_indices=True), 2), x.tril(), x.triu(), x.where(y > 0, y)
F.max_unpool3d(*F.max_pool3d(z[None, :, 1:, 1:, 1:], 2, return_indices=True), 2), F.max_pool3d(x[None], 3, 1)
[F.pad(t, (2, 3) * (t.ndim - 2), mode) for t in (z[0], z, z[None]) for mode in ('reflect', 'replicate')]
[F.interpolate(t, scale_factor=1.7, mode=mode) for t in (z[0], z, z[None]) for mode in ('nearest', 'nearest-exact')]
x.cummax(3), x.cummin(2), z.detach().unique(), torch._unique(z.detach()), z.detach()[0].unique(dim=0)
z.detach().unique_consecutive(), z.detach()[0].unique_consecutive(dim=0)
aten.unique_dim_consecutive(z.detach()[0], 0), F.adaptive_max_pool2d(x, 9), F.adaptive_max_pool3d(x, 4)
x.all(3), x.any(2), x.argmax(3), x.argmin(), x.max(3), x.min(2), x.count_nonzero(), x.nonzero()
torch.nonzero_static(x, size=9), torch.bucketize(x, z.flatten()[:9].sort()[0])
torch.searchsorted(z.sort()[0], y.contiguous()), x == y, x != y, x < y, x <= 0.1, x > y, x >= y
x.detach().heaviside(y.detach()), torch.isin(x.detach(), y.detach()[0, 0]), x.isnan(), x.isneginf(), x.isposinf()
x.kthvalue(5), x.median(3), x.nanmedian(2), z.mode(3), x.nan_to_num(), x.sign(), x.nan_to_num().signbit()
x.logical_and(y), x.logical_or(y), x.logical_xor(y), x.logical_not(), F.threshold(x, 0.1, 2), F.relu(x)
F.prelu(z, z[0, :, 0, 0]), x.ceil(), x.floor(), x.frac(), x.round(), z.round(decimals=1), x.trunc()
F.leaky_relu(x, 0.3), x.detach().nextafter(y.detach()), F.hardshrink(x.detach()), F.hardtanh(x)
F.nll_loss(z.contiguous(), i[:, 0] % 7, z[0, :, 0, 0].detach()), F.nll_loss(z.flatten(0, 2), i[..., 0].flatten())
F.adaptive_avg_pool2d(z[..., :36], (5, 9)), aten.adaptive_avg_pool2d.out(z.detach(), (1, 1), out=z.new_empty(0))
F.fold(z[0, :, :4, :36], 7, 2), z.unfold(3, 5, 2), torch.randint(9, (99,)), torch.randperm(99)
z.detach().abs().flatten(0, 2).multinomial(3), z.detach().abs().flatten(0, 2).multinomial(3, True)
torch.native_dropout(z, 0.3, True), z.detach().sigmoid().bernoulli(), 1 - x, torch.rsub(x, y, alpha=0.3)
x.abs(), z.cumprod(3), z.cumsum(2), x * y, x * 0.1, x.reciprocal(), x.sgn(), x + y, x - 0.1, x / y, x / 0.3
torch.arange(8.0).index_put((i.flatten() % 8,), z.flatten().float()), torch.arange(37).put(i, i.flip(0) * 3)
z.new_zeros(37).index_copy(0, i.flatten(), z.flatten()), F.max_unpool2d(z.detach(), i, 2)
F.adaptive_avg_pool2d(z.transpose(1, 3)[..., :30, :6], 2), F.adaptive_max_pool2d(z.transpose(1, 3), 3)
[F.pad(z.transpose(1, 3), (2, 3, 1, 2), 'reflect'), F.interpolate(z.transpose(1, 3), scale_factor=2.3)]
x.scatter(3, i, y), z.index_put((i.flatten() % 6,), z[0, 0, 0, :1], accumulate=True)[:1]
x.maximum(y), x.amax(3), x.clamp(0, 1), x.add(y, alpha=0.3), x.lerp(y, 0.3), x.sort(3), x.topk(3)
torch.randn(999), torch.empty(999).uniform_(-0.3, 0.1), torch.linspace(0, 1, 999), torch.arange(0, 9, 0.01)
x.to(torch.float16), x.to(torch.bfloat16), x.double(), z.int(), (i * 1000003).to(x.dtype), i / 3
""".strip().splitlines()


def digest(values):
    """All NaNs count as one."""
    hashed = hashlib.sha256()
    for x in tree_leaves(values):
        if isinstance(x, torch.Tensor) and x.layout == torch.strided:
            x = x.detach().resolve_conj().resolve_neg()
            x = torch.view_as_real(x) if x.is_complex() else x
            x = x.double().where(x == x, torch.nan) if x.is_floating_point() else x
            hashed.update(x.contiguous().numpy().tobytes())
    return hashed.hexdigest()[:12]


def with_gradients(results, sources):
    ends = [y for y in tree_leaves(results) if isinstance(y, torch.Tensor) and y.requires_grad]
    weights = [torch.randn(y.shape).to(y.dtype) for y in ends]
    return results, ends and torch.autograd.grad(ends, sources, weights, allow_unused=True)


def operands(dtype, memory_format):
    torch.manual_seed(0)
    special = torch.tensor([0.0, -0.0, 1.0, -1.0, torch.inf, -torch.inf, torch.nan, 1e-40, 2.5])
    shape = (6, 7, 35, 37)
    x, y, z = torch.randn(3, *shape)
    x, y = (t.where(torch.rand(shape) < 0.8, special[torch.randint(9, shape)]) for t in (x, y))
    floats = (
        t.to(dtype, memory_format=memory_format, copy=True).requires_grad_() for t in (x, y, z)
    )
    return dict(zip("xyz", floats, strict=True)) | {"i": torch.randint(37, shape)}


def evaluate(expression, given):
    return with_gradients(eval(expression, globals() | given), [given[name] for name in "xyz"])


def expression_hashes():
    dtypes = (torch.float32, torch.bfloat16, torch.float16, torch.float64)
    kinds = list(itertools.product(dtypes, (torch.contiguous_format, torch.channels_last)))
    for dtype, memory_format in kinds if IS_FULL else kinds[::3]:
        with ik.torch.backend(strict=True), torch.enable_grad():
            given = operands(dtype, memory_format)
            for line in EXPRESSIONS:
                yield f"{dtype} {memory_format} {line}", digest(evaluate(line, given))


def sample_hashes():
    """A key holds its operands' hash, since some samples are made by ops that fall back."""
    from test_opinfo import CPU_OPS, DTYPES, OPEN_VALUES, outcome

    for op in (op for op in CPU_OPS if op.name not in OPEN_VALUES):
        for dtype in (dtype for dtype in DTYPES[:3] if dtype in op.supported_dtypes("cpu")):
            with ik.torch.backend(), torch.enable_grad():
                torch.manual_seed(0)
                samples = list(op.sample_inputs("cpu", dtype, op.supports_autograd))
            for i, sample in enumerate(samples):
                with ik.torch.backend() as report:
                    results = outcome(op, sample, lambda x: x)
                if not report.fallbacks:
                    given = digest((sample.input, sample.args, sample.kwargs))
                    yield f"{op.formatted_name} {dtype} {i} {given}", digest(results)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    hashes = dict(expression_hashes())
    if IS_FULL:
        hashes.update(sample_hashes())
    print(json.dumps(hashes))
