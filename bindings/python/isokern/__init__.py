"""CPU tensor kernels that return the same bits on every CPU, thread count and layout.

Inputs are NumPy arrays, PyTorch tensors, other DLPack producers or Python numbers, and are not
copied. Results are NumPy arrays, or go into `out`. Every op takes `ctx`, a Context.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from . import (
    _attention,
    _elementwise,
    _images,
    _indexing,
    _layers,
    _layout,
    _native,
    _products,
    _reductions,
    _rotary,
)
from . import ggml as ggml
from . import random as random
from ._attention import *
from ._context import Context as Context
from ._elementwise import *
from ._images import *
from ._indexing import *
from ._layers import *
from ._layout import *
from ._native import numerics_version as numerics_version
from ._native import supported_isas as supported_isas
from ._products import *
from ._reductions import *
from ._rotary import *

__version__ = _native.version()

# mypy cannot follow a computed __all__. Without one, it exports the same names from the imports.
if not TYPE_CHECKING:
    __all__ = ["Context", "ggml", "numerics_version", "random", "supported_isas"]
    __all__ += _attention.__all__
    __all__ += _elementwise.__all__
    __all__ += _images.__all__
    __all__ += _indexing.__all__
    __all__ += _layers.__all__
    __all__ += _layout.__all__
    __all__ += _products.__all__
    __all__ += _reductions.__all__
    __all__ += _rotary.__all__


def __getattr__(name: str) -> ModuleType:
    """isokern.torch loads on first use, since PyTorch is optional."""
    if name != "torch":
        raise AttributeError(f"module 'isokern' has no attribute {name!r}")
    return import_module(".torch", __name__)
