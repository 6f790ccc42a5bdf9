from typing import TypeAlias

from . import _native


class Context(_native.Context):
    """How calls run. It never changes, and threads may share it.

    isa: one of supported_isas(); the best by default. Naming one implies `reproducible`.
    threads: by default, the CPUs that the process may use.
    reproducible: keep matmul and convolution from oneDNN, so that every op gives the same bits on
        every CPU, thread count and layout.
    """

    def __init__(
        self, isa: str | None = None, threads: int | None = None, reproducible: bool = False
    ) -> None:
        super().__init__(isa, threads, bool(reproducible))

    def __repr__(self) -> str:
        return (
            f"Context(isa={self.isa!r}, threads={self.threads}, reproducible={self.reproducible})"
        )


Ctx: TypeAlias = Context | None
