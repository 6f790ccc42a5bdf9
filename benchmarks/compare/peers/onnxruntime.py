"""ONNX Runtime, on a graph of one node whose weights are constants, which it packs as it loads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnxruntime as ort  # type: ignore[import-untyped]
from onnx import helper, numpy_helper

from ..bridge import Array, Bridge, Timed
from ..mode import cpu_field

NAME = "ONNX Runtime"


def version(_: Bridge) -> str:
    return str(ort.__version__)


def bind(bridge: Bridge, node: Any, out: Array, x: Array, **constants: Array) -> Timed:
    """A run of the node from x into out, with no copy of either."""

    def described(name: str, array: Array) -> Any:
        dtype = helper.np_dtype_to_tensor_dtype(array.dtype)
        return helper.make_tensor_value_info(name, dtype, array.shape)

    weights = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph([node], "layer", [described("x", x)], [described("y", out)], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = ort.SessionOptions()
    options.intra_op_num_threads = bridge.mode.threads
    # Its workers would otherwise spin through the other contenders' turns.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = ort.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y", "cpu", 0, out.dtype, out.shape, out.ctypes.data)

    def run() -> Array:
        session.run_with_iobinding(binding)
        return out

    return run


def calls(bridge: Bridge, op: str, out: Array, *inputs: Array, **p: Any) -> Iterator[Timed]:
    if bridge.mode.avx2 and "avx512f" in cpu_field("flags"):
        return  # it has no switch to cap its ISA
    if op == "linear" and out.dtype == np.float32:
        node = helper.make_node("MatMul", ["x", "w"], ["y"])
        yield bind(bridge, node, out, inputs[0], w=inputs[1])
    elif op in ("softmax", "gelu", "tanh") and out.dtype == np.float32:
        yield bind(bridge, helper.make_node(op.title(), ["x"], ["y"], **p), out, inputs[0])
    elif op == "layer_norm" and out.dtype == np.float32:
        node = helper.make_node("LayerNormalization", ["x", "w", "b"], ["y"], epsilon=1e-5)
        yield bind(bridge, node, out, inputs[0], w=inputs[1], b=inputs[2])
    elif op == "packed_conv2d":
        x, w, b = inputs
        shape = {"strides": [p["stride"]] * 2, "pads": [p["padding"]] * 4, "group": p["groups"]}
        node = helper.make_node("Conv", ["x", "w", "b"], ["y"], **shape)
        # It takes NCHW, and its time includes changing to blocks of channels and back.
        yield bind(bridge, node, np.empty(out.shape, out.dtype), x.copy(order="C"), w=w, b=b)
