"""Runs an unmodified PyTorch program on isokern.

with isokern.torch.backend(strict=True) as report:
    logits = model(tokens)
"""

import atexit
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from .._context import Context, Ctx
from . import _build

__all__ = ["Report", "UnsupportedOpError", "backend", "disable", "enable"]

_lock = threading.Lock()
_enabled = ExitStack()
_process_sessions: list[Any] = []  # never dropped, since a thread may still be in an op
atexit.register(_enabled.close)


class UnsupportedOpError(NotImplementedError):
    """In strict mode, an op would have been left to PyTorch, with bits that may vary."""


class Report:
    """How often each ATen op ran on isokern, and how often one fell back to PyTorch.

    An op that PyTorch computes alike on every CPU is in neither count.
    """

    def __init__(self, session: Any) -> None:
        self._session = session

    @property
    def routed(self) -> Counter[str]:
        return Counter(self._session.routed())

    @property
    def fallbacks(self) -> Counter[str]:
        return Counter(self._session.fallbacks())

    def __str__(self) -> str:
        left = "".join(f"\n{count:7} {name}" for name, count in self.fallbacks.most_common())
        return f"{self.routed.total()} calls on isokern, {self.fallbacks.total()} on PyTorch{left}"


class _FastPath:
    """Stands in for the process-wide switch of nn.Transformer's fused path, which is one opaque op.

    It reads as off only on the threads that are on isokern.
    """

    users = 0

    def __init__(self, given: bool) -> None:
        self.given = given

    def __bool__(self) -> bool:
        # A compiled graph may run on any thread, and its tracer cannot follow the extension.
        return bool(self.given) and not (torch.compiler.is_compiling() or _build.load().is_on())

    @classmethod
    def count(cls, change: int) -> None:
        """Puts the switch back once nobody is on isokern."""
        with _lock:
            cls.users += change
            switch: Any = torch.backends.mha.get_fastpath_enabled()
            given = switch.given if isinstance(switch, cls) else switch
            switch = cls(given) if cls.users else given
            torch.backends.mha.set_fastpath_enabled(switch)


@contextmanager
def _session(ctx: Ctx, strict: bool) -> Iterator[Any]:
    if not isinstance(ctx, Context | None):
        raise TypeError(f"ctx must be an isokern.Context or None, not {ctx!r:.80}")
    ctx = ctx or Context()
    names_threads = ctx._asked[1] or os.environ.get("ISOKERN_THREADS", "").strip()
    isa, threads = ctx.isa if ctx.reproducible else "auto", ctx.threads if names_threads else 0
    with _lock:
        extension = _build.load()
    session = extension.Session(isa, threads, ctx.reproducible, bool(strict))
    _FastPath.count(1)
    try:
        yield session
    finally:
        session.close()
        _FastPath.count(-1)


@contextmanager
def backend(ctx: Ctx = None, *, strict: bool = False) -> Iterator[Report]:
    """Runs this thread's ops on isokern, and yields a Report.

    Gradients start off, and torch.enable_grad() turns them on. An op whose bits may vary warns once
    and is counted, or if strict raises UnsupportedOpError.
    """
    with _session(ctx, strict) as session, torch.no_grad():
        session.open_on_thread()
        yield Report(session)


def enable(ctx: Ctx = None, *, strict: bool = False) -> Report:
    """Like `backend`, for every thread until `disable`. It leaves the gradient mode alone."""
    session = _enabled.enter_context(_session(ctx, strict))
    _process_sessions.append(session)
    switch = _build.load().set_for_process
    _enabled.callback(switch, switch(session))
    return Report(session)


def disable() -> None:
    """Undoes `enable`. A `backend` block that is open stays on isokern."""
    _enabled.close()
