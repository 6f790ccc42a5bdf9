"""PyTorch, on the same memory, with a preallocated output wherever it takes one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from ..bridge import Array, Bridge, Timed
from . import onednn

NAME = "PyTorch"
nn: Any = torch._C._nn  # the kernels behind torch.nn.functional, which take `out`
torch.set_grad_enabled(False)


def whole(reduce: Callable[..., object], out: Any, x: Any) -> list[Timed]:
    """A reduction of everything has a path of its own."""
    return [partial(reduce, x)] if out.ndim == 0 else []


def sort(values: Any, positions: Any, x: Any, axis: int) -> list[Timed]:
    return [partial(torch.sort, x, stable=True, dim=axis, out=(values, positions))]


def attention(_: Any, q: Any, k: Any, v: Any, causal: int) -> list[Timed]:
    """In decoding, a group's heads may also pose as the queries of one head."""
    fused = nn.scaled_dot_product_attention
    calls: list[Timed] = [partial(fused, q, k, v, is_causal=bool(causal), enable_gqa=True)]
    if q.shape[2] == 1:
        calls.append(lambda: fused(q.view(*k.shape[:2], -1, q.shape[3]), k, v).reshape(q.shape))
    return calls


OPS: dict[str, Callable[..., list[Timed]]] = {
    "silu": lambda out, x: [partial(nn.silu, x, out=out)],
    # Without `out` it may take another path, through oneDNN.
    "gelu": lambda out, x: [partial(nn.gelu, x, out=out), partial(nn.gelu, x)],
    "gelu_tanh": lambda out, x: [partial(nn.gelu, x, approximate="tanh", out=out)],
    "cast": lambda out, x: [partial(out.copy_, x)],
    "sum": lambda out, x, axes: [partial(torch.sum, x, axes, out=out), *whole(torch.sum, out, x)],
    "max": lambda out, x, axes: [partial(torch.amax, x, axes, out=out), *whole(torch.max, out, x)],
    "argmax": lambda out, x, axis: [partial(torch.argmax, x, axis, out=out)],
    "cumsum": lambda out, x, axis: [partial(torch.cumsum, x, axis, out=out)],
    "softmax": lambda out, x, axis: [partial(torch._softmax, x, axis, False, out=out)],
    "layer_norm": lambda out, x, w, b: [partial(torch.layer_norm, x, w.shape, w, b, 1e-5)],
    "transpose": lambda out, x, axes: [partial(out.copy_, x.permute(axes))],
    "concatenate": lambda out, *parts, axis: [partial(torch.cat, parts, axis, out=out)],
    "gather": lambda out, x, i, axis: [partial(torch.gather, x, axis, i, out=out)],
    "index_select": lambda out, x, i, axis: [partial(torch.index_select, x, axis, i, out=out)],
    "scatter_add": lambda out, x, i, axis: [partial(out.scatter_add_, axis, i, x)],
    "take": lambda out, x, i, axis: [partial(torch.take, x, i, out=out)],
    "pow": lambda out, x, y: [partial(torch.pow, x, y if y.ndim else y.item(), out=out)],
    "sort": lambda out, x, axis, **_: sort(out, torch.empty_like(x, dtype=torch.int64), x, axis),
    "argsort": lambda out, x, axis: sort(torch.empty_like(x), out, x, axis),
    "random_uniform": lambda out, key: [out.uniform_],
    "random_normal": lambda out, key: [out.normal_],
    "attention": attention,
    "conv2d": lambda out, *inputs, **kw: [partial(torch.conv2d, *inputs, **kw)],
    "packed_conv2d": lambda out, *inputs, **kw: [partial(torch.conv2d, *inputs, **kw)],
    "conv_transpose2d": lambda out, *inputs, **kw: [partial(torch.conv_transpose2d, *inputs, **kw)],
    "max_pool2d": lambda out, x, **kw: [partial(torch.max_pool2d, x, **kw)],
    "avg_pool2d": lambda out, x, **kw: [partial(nn.avg_pool2d, x, **kw, out=out)],
    "upsample_nearest2d": lambda out, x: [
        partial(nn.upsample_nearest2d, x, out.shape[2:], out=out)
    ],
    "upsample_bilinear2d": lambda out, x: [
        partial(nn.upsample_bilinear2d, x, out.shape[2:], False, out=out)
    ],
}


def version(_: Bridge) -> str:
    return f"{torch.__version__} on {torch.backends.cpu.get_cpu_capability()}"


# Both ways go through integers, since the two libraries do not exchange narrow floats.
def to_torch(array: Array) -> torch.Tensor:
    if array.dtype.kind == "c":
        return torch.from_numpy(array)
    bits = torch.from_numpy(array.view(f"i{array.itemsize}"))
    return bits.view(getattr(torch, array.dtype.name))


def to_numpy(tensor: torch.Tensor) -> Array:
    if tensor.is_complex():
        return tensor.numpy()
    bits = tensor.view(getattr(torch, f"int{8 * tensor.itemsize}")).numpy()
    return bits.view(np.dtype(str(tensor.dtype).removeprefix("torch.")))


def calls(bridge: Bridge, op: str, *arrays: Array, **parameters: Any) -> Iterator[Timed]:
    out, *inputs = map(to_torch, arrays)
    if prepare := OPS.get(op.partition("_to_")[0]):
        yield from prepare(out, *inputs, **parameters)
    elif op == "linear" and out.dtype != torch.int32:
        x, weight = inputs[0], inputs[1].T
        if len(x) == 1 or out.dtype == torch.float32 or any(onednn.calls(bridge, op, *arrays)):
            yield partial(nn.linear, x, weight)
        if out.dtype != torch.float32:  # where it has no fast kernel, users keep f32 weights
            wide = weight.float()
            yield lambda: out.copy_(nn.linear(x.float(), wide))
    elif op == "matmul" and out.dtype == torch.bfloat16:
        yield lambda: out.copy_(inputs[0].float() @ inputs[1].float())
        # Where oneDNN has no bf16, PyTorch falls back to loops that take seconds.
        if any(onednn.calls(bridge, op, *arrays)):
            yield partial(torch.matmul, *inputs, out=out)
    elif op in ("matmul", "linear") and out.dtype != inputs[0].dtype:
        yield partial(torch._int_mm, *inputs, out=out)
    elif not parameters and hasattr(torch, op):
        yield partial(getattr(torch, op), *inputs, out=out)
