"""ggml's CPU backend, with plain and with repacked weights.

It sits out unless GGML_LIBRARIES names the folder of a native build's shared libraries.
"""

import ctypes
import os
import weakref
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from ..bridge import Array, Bridge, Timed, address

NAME = "ggml"
F32 = 0
CONTEXT_BYTES = 1 << 20
QUIET = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)(lambda *_: None)


class InitParams(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


class Handle(c_void_p):
    """A result of this type stays a pointer, where c_void_p would become an int."""


@cache
def load() -> ctypes.CDLL | None:
    folder = os.environ.get("GGML_LIBRARIES", "").strip()
    if not folder:
        return None
    ctypes.CDLL(str(Path(folder) / "libggml-base.so"))
    library = ctypes.CDLL(str(Path(folder) / "libggml-cpu.so"))
    library.ggml_log_set(QUIET, None)
    library.ggml_version.restype = c_char_p
    return library


def call(name: str, *arguments: object) -> Handle:
    function = getattr(load(), f"ggml_{name}")
    function.restype = Handle
    return Handle(function(*arguments).value)


def version(_: Bridge) -> str:
    library = load()
    return library.ggml_version().decode() if library else "left out: GGML_LIBRARIES is not set"


def buffer_types(backend: Handle) -> Iterator[Handle]:
    yield call("backend_cpu_buffer_type")
    device = call("backend_get_device", backend)
    registry = call("backend_dev_backend_reg", device)
    lister = call("backend_reg_get_proc_address", registry, b"ggml_backend_dev_get_extra_bufts")
    for extra in ctypes.cast(lister, ctypes.CFUNCTYPE(POINTER(Handle), Handle))(device):
        if not extra:
            return
        yield extra


def bind(
    backend: Handle, buffer_type: Handle, qtype: int, out: Array, x: Array, blocks: Array
) -> Timed | None:
    """None if the backend cannot multiply such weights in this type of buffer."""
    constants, work = (call("init", InitParams(CONTEXT_BYTES, None, True)) for _ in range(2))
    k = c_int64(x.shape[1])
    weights = call("new_tensor_2d", constants, qtype, k, c_int64(len(blocks)))
    rows = call("new_tensor_2d", work, F32, k, c_int64(len(x)))
    product, graph = call("mul_mat", work, weights, rows), call("new_graph", work)
    call("build_forward_expand", graph, product)
    held = call("backend_alloc_ctx_tensors_from_buft", constants, buffer_type)
    changing = call("backend_alloc_ctx_tensors", work, backend)

    def run() -> None:
        call("backend_graph_compute", backend, graph)
        call("backend_tensor_get", product, address(out), c_size_t(0), c_size_t(out.nbytes))

    for context, buffer in ((constants, held), (work, changing)):
        weakref.finalize(run, call, "backend_buffer_free", buffer)
        weakref.finalize(run, call, "free", context)
    if not (call("backend_supports_op", backend, product).value or 0) & 0xFF:  # a bool
        return None
    for tensor, array in ((weights, blocks), (rows, x)):
        call("backend_tensor_set", tensor, address(array), c_size_t(0), c_size_t(array.nbytes))
    return run


@cache
def cpu_backend(threads: int) -> Handle:
    backend = call("backend_cpu_init")
    call("backend_cpu_set_n_threads", backend, threads)
    return backend


def sits_out(bridge: Bridge) -> bool:
    """Its ISA is capped when it is built."""
    library = load()
    return not library or (bridge.mode.avx2 and bool(library.ggml_cpu_has_avx512()))


def calls(bridge: Bridge, op: str, out: Array, *inputs: Array, **p: Any) -> Iterator[Timed]:
    if op != "ggml_matmul" or sits_out(bridge):
        return
    backend = cpu_backend(bridge.mode.threads)
    for buffer_type in buffer_types(backend):
        if run := bind(backend, buffer_type, p["qtype"], out, *inputs):
            yield run
