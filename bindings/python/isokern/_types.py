"""The kinds of value that the functions take and return."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike, NDArray


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = ArrayLike | SupportsDLPack
Out: TypeAlias = Array | SupportsDLPack | None
Ints: TypeAlias = int | Sequence[int]
