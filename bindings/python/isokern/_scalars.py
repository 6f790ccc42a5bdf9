"""Checks numbers before the extension module sees them, whose own errors name no argument."""

from collections.abc import Iterable
from operator import index
from typing import Any

from numpy.exceptions import AxisError

from ._types import Ints


def as_int(name: str, value: Any, bits: int | None = 64) -> int:
    """An integer that fits so many bits, with its sign."""
    try:
        number = index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r:.80}") from None
    if bits and number >> (bits - 1) not in (0, -1):
        raise ValueError(f"{name} is {number}, which does not fit {bits} bits")
    return number


def as_axis(value: Any, name: str = "axis") -> int:
    try:
        return as_int(name, value, 32)
    except ValueError:
        raise AxisError(f"{name} is {value}, which no array has") from None


def as_float(name: str, value: Any) -> float:
    try:
        if not isinstance(value, str | bytes):  # which float() would parse
            return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    except (TypeError, ValueError):
        pass
    raise TypeError(f"{name} must be a real number, not {value!r:.80}")


def as_items(values: Any) -> Iterable[Any]:
    is_many = isinstance(values, Iterable) and getattr(values, "shape", None) != ()
    return values if is_many and not isinstance(values, str) else (values,)


def as_tuple(name: str, values: Ints) -> tuple[int, ...]:
    return tuple([as_int(name, value) for value in as_items(values)])


def as_axes(name: str, values: Ints) -> tuple[int, ...]:
    return tuple([as_axis(value, name) for value in as_items(values)])
