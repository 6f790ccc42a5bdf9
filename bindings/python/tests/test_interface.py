"""What the package takes, returns and refuses."""

import inspect
import threading
import time

import isokern as ik
import ml_dtypes
import mypy.api
import numpy as np
import pytest
import torch
from strategies import assert_same, run_python


class Producer:
    """Has only the DLPack protocol."""

    def __init__(self, source):
        self.__dlpack__ = source.__dlpack__


def test_every_op_has_a_docstring_and_takes_a_context():
    modules = (ik, ik.ggml, ik.random)
    functions = [getattr(module, name) for module in modules for name in module.__all__]
    for function in filter(inspect.isfunction, functions):
        assert function.__doc__
        assert "ctx" in inspect.signature(function).parameters or function in (
            ik.can_convert,
            ik.random.key,
            ik.scratch_bytes,
        )


def test_strict_mypy_sees_every_public_name():
    """A star import, since the package's __getattr__ would excuse a missing attribute."""
    program = "\n".join(["from isokern import *", *ik.__all__])
    report, _, status = mypy.api.run(["--strict", "-c", program])
    assert status == 0, report


@pytest.mark.parametrize("wrap", [lambda x: x, torch.from_numpy, Producer])
def test_strided_operands_are_used_where_they_lie(wrap):
    storage = np.arange(12.0).reshape(3, 4)
    out = wrap(storage.T[::2])
    assert ik.add(out, 100, out=out) is out
    assert storage[1].tolist() == [104, 5, 106, 7]


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_narrow_floats(name):
    x = np.array([1, -2, 0.5], getattr(ml_dtypes, name))
    assert_same(ik.multiply(x, 2), (x + x))
    assert_same(ik.copy(torch.tensor([1, -2, 0.5]).to(getattr(torch, name))), x)


def test_out_may_have_a_wider_dtype():
    out = np.zeros(2)
    ik.add(np.float32([1, 2]), [1, 1], out)
    assert out.tolist() == [2, 3]


def test_foreign_layouts_are_read_but_not_written():
    misaligned = np.zeros(17, np.uint8)[1:].view(np.float32)
    for x in (np.zeros(4, ">f4"), misaligned, torch.from_numpy(misaligned)):
        assert_same(ik.add(x, 1), np.ones(4, np.float32))
        with pytest.raises(ValueError, match="misaligned, or not in native byte order"):
            ik.exp(x, out=x)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "inner sizes differ", lambda: ik.matmul(np.ones((2, 3)), np.ones((4, 5)))),
        (ValueError, "read-only", lambda: ik.exp(1.0, out=np.frombuffer(bytes(8)))),
        (ValueError, "shape", lambda: ik.sum(np.ones((2, 3)), 0, out=np.ones(2))),
        (ValueError, "axis 5", lambda: ik.sum(np.ones(2), 5)),
        (ValueError, "3000000000", lambda: ik.astype([3e9], np.int32, checked=True)),
        (ValueError, "sse", lambda: ik.Context(isa="sse")),
        (ValueError, "threads", lambda: ik.Context(threads=0)),
        (ValueError, "approximate", lambda: ik.gelu(1.0, "fast")),
        (ValueError, "negative integer powers", lambda: ik.power(2, -1)),
        (ValueError, "does not fit", lambda: ik.add(np.ones(1, np.uint8), 300)),
        (IndexError, "7", lambda: ik.take(np.ones(3), [7])),
        (TypeError, "dtype", lambda: ik.exp(np.array(["a"]))),
        (TypeError, "CPU", lambda: ik.exp(torch.ones(2, device="meta"))),
        (TypeError, "cannot take", lambda: ik.exp(1.0, out=np.ones((), int))),
        (TypeError, "two bools: use not_equal", lambda: ik.subtract(True, [False])),
        (TypeError, "key=", lambda: ik.random.normal(3)),
        (MemoryError, "bytes", lambda: ik.full(2**59, 0.0)),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_words_ignore_case_and_spaces():
    assert ik.Context(" Scalar ").isa == "scalar"
    assert ik.gelu(1.0, " Tanh") == ik.gelu(1.0, "tanh") != ik.gelu(1.0)


def test_other_threads_run_during_a_call():
    """The call writes rows in order, so only a thread that runs beside it can see it half done."""
    a, out = np.ones((300, 300), np.float32), np.zeros((300, 300), np.float32)
    worker = threading.Thread(target=lambda: ik.matmul(a, a, out, ctx=ik.Context("scalar", 1)))
    worker.start()
    while not out[0, 0]:
        time.sleep(0)
    unfinished = not out[-1, -1]
    worker.join()
    assert unfinished


@pytest.mark.parametrize(
    "call",
    [
        "ik.exp(x)",
        "ik.matmul(x, x, ctx=fastest)",
        "ik.exp(swapped)",
        "ik.exp(Slow())",
        "ik.negative(tensor, tensor)",
    ],
)
def test_python_exits_while_a_daemon_thread_is_in_a_call(call):
    output = run_python(f"""
        import sys, threading, time, types

        x, swapped = np.ones((300, 300), "f4"), np.ones((900, 900), ">f4")
        fastest, working = ik.Context(reproducible=False), threading.Event()

        if {"tensor" in call}:
            import torch

            tensor = torch.ones(2)

        class Slow:
            def __dlpack__(self, **options):
                time.sleep(0.01)
                return x.__dlpack__(**options)

        class Linger:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)  # so that the thread asks for the GIL while Python exits

        def work():
            while True:
                {call}
                working.set()

        sys.modules["linger"] = types.ModuleType("linger")
        sys.modules["linger"].linger = Linger()
        threading.Thread(target=work, daemon=True).start()
        print(working.wait(60))
    """)
    assert output == "True\n"
