"""Random numbers. Each library has its own stream, so only the distributions can agree."""

from functools import partial

import numpy as np

from ..arrays import Array, empty, integers
from ..contest import Contest, Row
from ..peers import numpy, pytorch
from .sizes import ODD, SMALL


def same_distribution(ours: Array, theirs: Array) -> bool:
    deciles = np.linspace(0.1, 0.9, 9)
    gap = np.quantile(ours, deciles) - np.quantile(theirs, deciles)
    return bool(np.abs(gap).max() < 0.05 * ours.std())


def draw(distribution: str, n: int) -> Contest:
    key, out = integers((2,), "u32", 0, 1 << 32), empty((n,))
    generator = np.random.Generator(np.random.SFC64(0))  # NumPy's fastest
    method = generator.random if distribution == "uniform" else generator.standard_normal
    peers = [numpy(method, dtype=out.dtype, out=out), pytorch(f"Tensor.{distribution}_", out)]
    return Contest((f"ik_random_{distribution}", out, key, 0.0, 1.0), out, peers, same_distribution)


ROWS = [
    Row(
        "random",
        "uniform, normal",
        3,
        {
            f"{distribution}/{n}": partial(draw, distribution, n)
            for distribution in ("uniform", "normal")
            for n in (SMALL, ODD)
        },
    )
]
