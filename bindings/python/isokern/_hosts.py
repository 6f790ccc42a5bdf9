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


def _has_key(torch: Any, tensor: Any, *names: str) -> bool:
    """is_neg() and its like release the GIL, and so abort a daemon thread while Python exits."""
    keys = torch._C._dispatch_keys(tensor)
    return any(keys.has(getattr(torch._C.DispatchKey, name)) for name in names)


def check_producer(value: Any) -> None:
    """Refuses a tensor whose meaning DLPack would drop."""
    if torch := _torch_of(value):
        # A masked or distributed tensor may have no memory of its own behind its pointer.
        if type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"a {type(value).__name__} has its own arithmetic: pass a plain tensor")
        is_pending = _has_key(torch, value, "Negative", "Conjugate")
    else:  # it may wrap one
        is_pending = any(getattr(value, name, bool)() is True for name in ("is_neg", "is_conj"))
    if is_pending:
        raise ValueError(
            "the tensor has a pending conjugation or negation: call resolve_conj().resolve_neg()"
        )


def before_write(value: Any) -> bool:
    """Has PyTorch refuse a tensor that its own `out=` would. Returns whether it is PyTorch's."""
    torch = _torch_of(value)
    if torch and (
        (value.requires_grad and torch.is_grad_enabled())
        or not (torch.is_inference_mode_enabled() or _has_key(torch, value, "ADInplaceOrView"))
        or torch.autograd.forward_ad.unpack_dual(value).tangent is not None
    ):
        # Only an inference tensor lacks that key.
        # Asking about every tensor would bump its version, even if the call then failed.
        nothing = value.as_strided((0,), (1,))
        torch.cat([nothing], out=nothing)
    return torch is not None


def after_write(value: Any) -> None:
    """Makes a backward pass that saved the tensor's old values fail."""
    if torch := _torch_of(value):
        torch.autograd.graph.increment_version(value)
