"""The kinds of value that the functions take and return."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike, NDArray


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


class Op(NamedTuple):
    """A line of the library's catalogue."""

    name: str
    number: int  # 0 if the op has a C function of its own
    kind: str
    result: str
    promotion: str
    ulps: float


Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = ArrayLike | SupportsDLPack
Out: TypeAlias = Array | SupportsDLPack | None
Ints: TypeAlias = int | Sequence[int]
# An epilogue's bias, residual, activation and flags, and the list that takes a query's answer.
Terms: TypeAlias = tuple[Operand | None, Operand | None, int, int, list[int] | None]
