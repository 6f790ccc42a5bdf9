"""libisokern through ctypes. Arguments are converted once, so a timed call is only the call."""

import ctypes
import os
import re
from ctypes import c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import DTYPE_NAMES, Array
from .contest import Contest, ContestError, Engine, Timed
from .mode import Mode, SetupError

HEADERS = Path(__file__).parents[2] / "include" / "isokern"
CONSTANTS = {
    name: int(number)
    for header in HEADERS.glob("*.h")
    for name, number in re.findall(r"\b(IK_\w+) = (\d+)", header.read_text())
}


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int32),
        ("ndim", c_int32),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
    )

    @classmethod
    def of(cls, array: Array) -> "Tensor":
        per_axis = c_int64 * array.ndim
        return cls(
            array.ctypes.data,
            CONSTANTS[f"IK_{DTYPE_NAMES[array.dtype].upper()}"],
            array.ndim,
            per_axis(*array.shape),
            per_axis(*(stride // array.itemsize for stride in array.strides)),
        )


def options(*fields: Any) -> ctypes.Structure:
    """An option struct: its size, then these ctypes values."""
    layout = [("size", c_size_t), *((f"field{i}", type(field)) for i, field in enumerate(fields))]
    struct = type("Options", (ctypes.Structure,), {"_fields_": layout})
    made: ctypes.Structure = struct(ctypes.sizeof(struct), *fields)
    return made


def pair(value: int) -> Any:
    """The same int64 for height and width."""
    return (c_int64 * 2)(value, value)


def to_c(argument: Any) -> object:
    match argument:
        case str():
            return CONSTANTS[argument]
        case float():
            return c_double(argument)
        case np.ndarray():
            return ctypes.byref(Tensor.of(argument))
        case ctypes.Structure():
            return ctypes.byref(argument)
        case [np.ndarray(), *_]:
            return (Tensor * len(argument))(*map(Tensor.of, argument))
        case [*axes]:
            return (c_int32 * len(axes))(*axes)
    return argument


def file_of(function: Any) -> str:
    """The name of the shared library that a loaded function is in."""
    info = (c_char_p * 4)()  # Dl_info, whose first field is the path
    ctypes.CDLL(None).dladdr(function, info)
    return Path(os.fsdecode(info[0] or b"")).resolve().name


class Library:
    """libisokern and the C loops beside it, from a build folder."""

    def __init__(self, build: Path, mode: Mode) -> None:
        self.mode = mode
        # A process has one library of each name, and the first to load wins. These are the peers'
        # own, so that all share one SLEEF and one thread pool, whatever the build was linked with.
        for name in ("libsleef.so.3", "libgomp.so.1"):
            ctypes.CDLL(name)
        try:
            # Symbols are looked up in its dependencies too, of which libisokern is the first.
            self.c = ctypes.CDLL(str(build.resolve() / "lib" / "libisokern-compare.so"))
        except OSError as error:
            raise SetupError(f"{error}; build the target isokern-compare") from error
        for text in (self.c.ik_last_error, self.c.ik_version, self.c.ik_isa_name):
            text.restype = c_char_p

    def check(self, status: int) -> None:
        if status != CONSTANTS["IK_OK"]:
            raise ContestError(self.c.ik_last_error().decode())

    def context(self, engine: Engine, threads: int) -> c_void_p:
        isa, name = "IK_ISA_AVX2" if self.mode.avx2 else "IK_ISA_AUTO", "IK_ENGINE_FASTEST"
        if engine is Engine.REPRODUCIBLE:
            name = "IK_ENGINE_REPRODUCIBLE"
        elif engine is Engine.DEFAULT_WITH_ONEDNN and self.mode.avx2:
            isa, name = "IK_ISA_AUTO", "IK_ENGINE_ONEDNN"
        settings = map(c_int32, (CONSTANTS[isa], CONSTANTS[name], threads))
        no_callbacks = (c_void_p * 5)()
        context = c_void_p()
        self.check(
            self.c.ik_context_create(ctypes.byref(context), to_c(options(*settings, no_callbacks)))
        )
        return context

    def bind(self, contest: Contest, threads: int) -> Timed:
        """A call that has been seen to succeed."""
        name, *arguments = contest.call
        function = getattr(self.c, str(name), None)
        if function is None:
            raise ContestError(f"this build has no {name}")
        call = partial(function, self.context(contest.engine, threads), *map(to_c, arguments))
        self.check(call())
        return call

    def versions(self) -> dict[str, str]:
        """isokern's version, and the files that its dependencies were resolved to."""
        isa = self.c.ik_isa_name(self.c.isa_of(self.context(Engine.DEFAULT, 1))).decode()
        found = {"isokern": f"{self.c.ik_version().decode()} on {isa}"}
        symbols = {"SLEEF": "Sleef_expf_u10", "oneDNN": "dnnl_version", "OpenMP": "GOMP_parallel"}
        for name, symbol in symbols.items():
            if hasattr(self.c, symbol):
                found[f"isokern's {name}"] = file_of(getattr(self.c, symbol))
        return found
