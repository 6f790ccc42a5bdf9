"""The table of ATen ops, and conversions between tensors and arrays.

A route takes a context and then the op's own arguments. It returns arrays or tensors. If it takes
`out`, it also serves the op's in-place form. It declines with NotImplementedError or TypeError.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import ml_dtypes
import numpy as np
import torch

from .. import _native
from .._types import Array

Route = Callable[..., Any]
R = TypeVar("R", bound=Route)

ROUTES: dict[str, Route] = {}

_NARROW = ("bfloat16", "float8_e4m3fn", "float8_e5m2")
_PLAIN = ("bool", "float16", "float32", "float64", "complex64", "complex128")
_INTEGERS = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_DTYPES = {getattr(torch, name): np.dtype(name) for name in (*_PLAIN, *_INTEGERS, *_NARROW)}
_FOREIGN = {np.dtype(getattr(ml_dtypes, name)): getattr(torch, name) for name in _NARROW}


def route(*names: str) -> Callable[[R], R]:
    def register(function: R) -> R:
        ROUTES.update(dict.fromkeys(names, function))
        return function

    return register


def require(condition: object, what: str) -> None:
    if not condition:
        raise NotImplementedError(f"it needs {what}")


def numpy_dtype(dtype: torch.dtype) -> np.dtype[Any]:
    require(dtype in _DTYPES, f"another dtype than {dtype}")
    return _DTYPES[dtype]


def _is_misaligned(tensor: torch.Tensor) -> bool:
    return tensor.data_ptr() % tensor.element_size() != 0


def as_array(value: Any) -> Any:
    """A tensor's memory as an array. Numbers and None pass through."""
    if not isinstance(value, torch.Tensor):
        return value
    if isinstance(value, torch.nn.Parameter) and _is_misaligned(value):
        # Weights that are mapped from a file move once, or every call would have to copy them.
        with torch.inference_mode(value.is_inference()):
            value.data = value.data.clone()
    try:
        return _native.asarray(value.detach() if value.requires_grad else value)
    except ValueError as error:
        raise NotImplementedError(error) from error


def as_output(tensor: torch.Tensor) -> Any:
    array = as_array(tensor)
    require(not _is_misaligned(tensor), "an aligned output")
    return array


def as_tensor(result: Array | torch.Tensor) -> torch.Tensor:
    if isinstance(result, torch.Tensor):
        return result
    if result.dtype in _FOREIGN:
        return torch.from_numpy(result.view(f"u{result.itemsize}")).view(_FOREIGN[result.dtype])
    return torch.from_numpy(result)
