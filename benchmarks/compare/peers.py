"""Peers with a Python interface, and the bare SLEEF loop. Each loads when it is first bound."""

import ctypes
import importlib
import sys
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from .arrays import DTYPES, Array
from .contest import Peer, Timed
from .mode import Mode

# What has been loaded so far, for the report.
versions: dict[str, str] = {}


def numpy(function: Callable[..., object], *args: Any, **kwargs: Any) -> Peer:
    def bind(_: Mode) -> Timed:
        versions["NumPy"] = np.__version__
        return partial(function, *args, **kwargs)

    return Peer("NumPy", bind)


def to_torch(value: Any) -> Any:
    """Arrays become tensors on the same memory, by way of integers for the dtypes NumPy lacks."""
    torch = sys.modules["torch"]
    if isinstance(value, tuple):
        return tuple(map(to_torch, value))
    if not isinstance(value, np.ndarray):
        return value
    return torch.from_numpy(value.view(f"i{value.itemsize}")).view(getattr(torch, value.dtype.name))


def pytorch(function: str | Callable[..., object], *args: Any, **kwargs: Any) -> Peer:
    """`function` is a callable, or a dotted name under `torch`."""

    def bind(_: Mode) -> Timed:
        torch = importlib.import_module("torch")
        torch.set_grad_enabled(False)
        capability = torch.backends.cpu.get_cpu_capability()
        versions["PyTorch"] = f"{torch.__version__} on {capability}"
        return partial(
            attrgetter(function)(torch) if isinstance(function, str) else function,
            *to_torch(args),
            **{name: to_torch(value) for name, value in kwargs.items()},
        )

    return Peer("PyTorch", bind)


def mlx(function: str, *arrays: Array, **kwargs: Any) -> Peer:
    def bind(_: Mode) -> Timed:
        mx = importlib.import_module("mlx.core")
        versions["MLX"] = mx.__version__
        build = partial(getattr(mx, function), *map(mx.array, arrays), **kwargs)

        def call() -> object:
            result = build()
            mx.eval(result)
            return result

        return call

    return Peer("MLX", bind)


def bare_sleef(op: str, out: Array, x: Array) -> Peer:
    def bind(mode: Mode) -> Timed:
        loop = ctypes.CDLL("libisokern-compare.so").run_bare_sleef  # already loaded
        loop.restype = None
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (out, x))
        return partial(loop, op.encode(), *pointers, x.size, mode.threads, mode.avx2)

    return Peer("SLEEF", bind)


def result_of(returned: Any, out: Array) -> Array:
    """What a call computed: the array that it returned, or else what it left in `out`."""
    if not hasattr(returned, "shape"):
        return out
    if type(returned).__module__ != "torch":
        return np.asarray(returned)
    torch = sys.modules["torch"]
    dtype = next(d for d in DTYPES.values() if getattr(torch, d.name) == returned.dtype)
    bits: Array = returned.view(getattr(torch, f"int{8 * dtype.itemsize}")).numpy()
    return bits.view(dtype)
