from typing import TypeAlias

from . import _native
from ._scalars import as_int


class Context(_native.Context):
    """How calls run. It never changes, and threads may share it.

    isa: one of supported_isas(); the best by default. Naming one implies `reproducible`.
    threads: by default, the CPUs that the process may use.
    reproducible: whether every op gives the same bits on every CPU, thread count and layout, as by
        default. False lets oneDNN serve large matmuls and convolutions.

    An option left at None takes the value of ISOKERN_ISA, ISOKERN_THREADS or ISOKERN_REPRODUCIBLE.
    """

    def __init__(
        self, isa: str | None = None, threads: int | None = None, reproducible: bool | None = None
    ) -> None:
        if not isinstance(isa, str | None):
            raise TypeError(f"isa must be a name or None, not {isa!r:.80}")
        if isa and ("\0" in isa or not isa.isascii()):  # C would not see all of it
            raise ValueError(f"isa is {isa!r:.80}, which names no ISA")
        threads = None if threads is None else as_int("threads", threads, 32)
        self._asked = (isa, threads, None if reproducible is None else bool(reproducible))
        super().__init__(*self._asked)

    def __reduce__(self) -> tuple[type["Context"], tuple[object, ...]]:
        """An option that was left unset stays so, since another machine may choose otherwise."""
        return type(self), self._asked

    def __repr__(self) -> str:
        return (
            f"Context(isa={self.isa!r}, threads={self.threads}, reproducible={self.reproducible})"
        )


Ctx: TypeAlias = Context | None
