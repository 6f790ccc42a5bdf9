"""CPU tensor kernels that return the same bits on every CPU, thread count and layout.

Inputs are NumPy arrays, PyTorch tensors, other DLPack producers or Python numbers, and are not
copied. Results are NumPy arrays, or go into `out`. Every op takes `ctx`, a Context.
"""

from importlib import import_module
from types import ModuleType

from . import _native, random
from ._context import Context
from ._elementwise import (
    absolute,
    add,
    affine,
    astype,
    can_convert,
    ceil,
    conjugate,
    cos,
    divide,
    elu,
    equal,
    erf,
    erfinv,
    exp,
    expm1,
    floor,
    gelu,
    gelu_backward,
    greater,
    greater_equal,
    less,
    less_equal,
    log,
    log1p,
    logaddexp,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    power,
    reciprocal,
    relu,
    relu_backward,
    rem_floor,
    remainder,
    rint,
    round,
    round_away,
    rsqrt,
    sigmoid,
    sigmoid_backward,
    sign,
    silu,
    sin,
    sqrt,
    square,
    subtract,
    tanh,
    tanh_backward,
    trunc,
    where,
)
from ._images import (
    avg_pool2d,
    conv1d,
    conv2d,
    conv_transpose1d,
    conv_transpose2d,
    interpolate,
    max_pool2d,
)
from ._indexing import (
    gather,
    index_add,
    index_select,
    put_along_axis,
    scatter,
    scatter_add,
    take,
    take_along_axis,
)
from ._layout import (
    broadcast_in_dim,
    broadcast_to,
    concatenate,
    copy,
    copyto,
    embed_diagonal,
    extract_diagonal,
    full,
    reshape,
    transpose,
    tril,
    triu,
)
from ._native import numerics_version, supported_isas
from ._products import addmm, dequantize, matmul, quantize, quantized_matmul
from ._reductions import (
    all,
    any,
    argmax,
    argmin,
    argsort,
    cummax,
    cummin,
    cumprod,
    cumsum,
    layer_norm,
    log_softmax,
    logcumsumexp,
    logsumexp,
    max,
    mean,
    min,
    nanmax,
    nanmin,
    prod,
    rms_norm,
    softmax,
    sort,
    sum,
)

__version__ = _native.version()

abs = absolute
conj = conjugate

# fmt: off
__all__ = [
    "Context", "abs", "absolute", "add", "addmm", "affine", "all", "any", "argmax", "argmin",
    "argsort", "astype", "avg_pool2d", "broadcast_in_dim", "broadcast_to", "can_convert", "ceil",
    "concatenate", "conj", "conjugate", "conv1d", "conv2d", "conv_transpose1d", "conv_transpose2d",
    "copy", "copyto", "cos", "cummax", "cummin", "cumprod", "cumsum", "dequantize", "divide", "elu",
    "embed_diagonal", "equal", "erf", "erfinv", "exp", "expm1", "extract_diagonal", "floor", "full",
    "gather", "gelu", "gelu_backward", "greater", "greater_equal", "index_add", "index_select",
    "interpolate", "layer_norm", "less", "less_equal", "log", "log1p", "log_softmax", "logaddexp",
    "logcumsumexp", "logsumexp", "matmul", "max", "max_pool2d", "maximum", "mean", "min", "minimum",
    "multiply", "nanmax", "nanmin", "negative", "not_equal", "numerics_version", "power", "prod",
    "put_along_axis", "quantize", "quantized_matmul", "random", "reciprocal", "relu",
    "relu_backward", "rem_floor", "remainder", "reshape", "rint", "rms_norm", "round", "round_away",
    "rsqrt", "scatter", "scatter_add", "sigmoid", "sigmoid_backward", "sign", "silu", "sin",
    "softmax", "sort", "sqrt", "square", "subtract", "sum", "supported_isas", "take",
    "take_along_axis", "tanh", "tanh_backward", "transpose", "tril", "triu", "trunc", "where",
]
# fmt: on


def __getattr__(name: str) -> ModuleType:
    """isokern.torch loads on first use, since PyTorch is optional."""
    if name != "torch":
        raise AttributeError(f"module 'isokern' has no attribute {name!r}")
    return import_module(".torch", __name__)
