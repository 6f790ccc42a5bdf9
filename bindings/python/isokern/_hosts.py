"""What other libraries' arrays mean beyond their memory. The extension module calls these."""

import sys
from typing import Any

import numpy as np


def check_elements(value: Any) -> None:
    """Refuses a subclass or wrapper of ndarray whose elements alone would give a wrong result."""
    kind = type(value)
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise TypeError("the array has masked elements: call filled() or compressed()")
    if hasattr(kind, "units") or (
        isinstance(value, np.ndarray) and kind.__array_ufunc__ is not np.ndarray.__array_ufunc__
    ):
        raise TypeError(
            f"a {kind.__name__} has its own arithmetic: numpy.asarray gives its bare elements"
        )


def _torch_of(value: object) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(value, torch.Tensor) else None


def before_write(value: Any) -> bool:
    """Has PyTorch refuse a tensor that its own `out=` would. Returns whether it is PyTorch's."""
    torch = _torch_of(value)
    if torch and (
        (value.requires_grad and torch.is_grad_enabled())
        or (value.is_inference() and not torch.is_inference_mode_enabled())
        or torch.autograd.forward_ad.unpack_dual(value).tangent is not None
    ):
        # Asking about every tensor would bump its version, even if the call then failed.
        nothing = value.as_strided((0,), (1,))
        torch.cat([nothing], out=nothing)
    return torch is not None


def after_write(value: Any) -> None:
    """Makes a backward pass that saved the tensor's old values fail."""
    if torch := _torch_of(value):
        torch.autograd.graph.increment_version(value)
