"""Each elementwise op of the library's catalogue has a public function, which states its bound."""

import inspect
import re

import isokern as ik
import pytest
from isokern import _elementwise, _native
from strategies import OPS


@pytest.fixture(scope="module")
def functions():
    """The public functions that call each op, by its number."""
    found = {}

    def call(function, **options):
        parameters = inspect.signature(function).parameters.values()
        function(*(0.5 for p in parameters if p.default is p.empty), **options)

    with pytest.MonkeyPatch.context() as patch:
        for entry in ("unary", "binary", "compare"):
            patch.setattr(_native, entry, lambda _, op, *rest: numbers.append(op.number))
        for name in set(_elementwise.__all__) - {"astype", "can_convert"}:
            function, numbers = getattr(ik, name), []
            call(function)
            if "approximate" in inspect.signature(function).parameters:
                call(function, approximate="tanh")
            for number in numbers:
                found.setdefault(number, []).append(function)
    return found


# reciprocal divides, since it takes integers and complex numbers too.
@pytest.mark.parametrize(
    "op", [op for op in OPS if op.number and op.name != "recip"], ids=lambda op: op.name
)
def test_each_op_has_a_function(op, functions):
    assert op.number in functions, f"{op.name} needs a function in _elementwise.py and its __all__"
    for function in functions[op.number]:
        stated = re.search(r"([\d.]+) ULP", function.__doc__)
        assert not stated or float(stated[1]) == op.ulps, function.__doc__
