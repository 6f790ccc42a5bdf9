"""Runs the inference of an unmodified PyTorch model on isokern.

with isokern.torch.backend(strict=True) as report:
    logits = model(tokens)
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode

from .._context import Ctx
from . import _layers, _moves, _pointwise, _reductions  # noqa: F401  They fill ROUTES.
from ._routes import ROUTES, Route, as_output, as_tensor

__all__ = ["Report", "UnsupportedOpError", "backend"]

COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd

# These compute nothing, although their schemas do not say that they are views.
BOOKKEEPING = {
    *("empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided"),
    *("_local_scalar_dense", "_unsafe_view", "unsafe_split", "unsafe_split_with_sizes"),
}


class UnsupportedOpError(NotImplementedError):
    """In strict mode, an op would have been left to PyTorch."""


@dataclass
class Report:
    """How often each ATen op ran on isokern, and on PyTorch, views and allocations aside."""

    routed: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        left = "".join(f"\n{count:7} {name}" for name, count in self.fallbacks.most_common())
        return f"{self.routed.total()} calls on isokern, {self.fallbacks.total()} on PyTorch{left}"


@dataclass(frozen=True)
class _Plan:
    name: str
    route: Route | None
    in_place: bool
    composite: bool
    bookkeeping: bool


@cache
def _plan(op: OpOverload) -> _Plan:
    name = op.overloadpacket.__name__
    in_place = name.endswith("_") and name not in ROUTES
    route = ROUTES.get(name.removesuffix("_") if in_place else name)
    if op.namespace != "aten" or any(argument.is_out for argument in op._schema.arguments):
        route = None
    # The op's own method also counts kernels written in Python, on which _op_dk crashes.
    composite = torch._C._dispatch_has_kernel_for_dispatch_key(op._name, COMPOSITE)
    is_view = op.is_view or torch.Tag.inplace_view in op.tags
    return _Plan(str(op), route, in_place, composite, is_view or name in BOOKKEEPING)


class _Router(TorchDispatchMode):
    def __init__(self, ctx: Ctx, strict: bool) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.ctx, self.strict, self.report = ctx, strict, Report()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or each op would pay for a guard against torch.compile

    def __torch_dispatch__(
        self,
        op: OpOverload,
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        plan, kwargs, reason = _plan(op), kwargs or {}, "it has no such op"
        if plan.route:
            try:
                result = self._run(plan.route, plan.in_place, args, kwargs)
            except (NotImplementedError, TypeError) as error:
                reason = str(error)
            else:
                self.report.routed[plan.name] += 1
                return result
        if plan.composite:
            with self:
                return op._op_dk(COMPOSITE, *args, **kwargs)
        if not plan.bookkeeping:
            if self.strict:
                raise UnsupportedOpError(f"isokern cannot run {plan.name}: {reason}")
            self.report.fallbacks[plan.name] += 1
        return op(*args, **kwargs)

    def _run(
        self,
        route: Callable[..., Any],
        in_place: bool,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
    ) -> Any:
        if in_place:
            route(self.ctx, *args, **kwargs, out=as_output(args[0]))
            return args[0]
        result = route(self.ctx, *args, **kwargs)
        return tuple(map(as_tensor, result)) if isinstance(result, tuple) else as_tensor(result)


@contextmanager
def backend(ctx: Ctx = None, *, strict: bool = False) -> Iterator[Report]:
    """Routes this thread's ATen ops to isokern, with gradients off, and yields a Report.

    An op that isokern lacks runs on PyTorch and is counted, or if strict raises UnsupportedOpError.
    """
    router = _Router(ctx, strict)
    # nn.Transformer's fused path is one opaque op, where its plain path is ops that can be routed.
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        # Below autograd, layers such as attention arrive whole, before PyTorch decomposes them.
        with torch.no_grad(), torch._C._AutoDispatchBelowAutograd(), router:
            yield router.report
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)
