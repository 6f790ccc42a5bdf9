"""isokern in one process with other copies of SLEEF, oneDNN and OpenMP, whichever loads first."""

import subprocess
import sys

import pytest

# The peers' environment has a newer oneDNN than the wheel, with the same names and other arguments.
GLOBAL_LIBRARIES = """
import ctypes, sys
for name in "libsleef.so.3", "libdnnl.so.3":
    ctypes.CDLL(f"{sys.prefix}/lib/{name}", ctypes.RTLD_GLOBAL)
"""

WORK = """
import hashlib
import numpy as np

x = np.random.default_rng(0).random((512, 512), np.float32)
exact = x.astype(np.float64) @ x
fastest = ik.Context(threads=2, reproducible=False)
for _ in range(3):
    np.testing.assert_allclose(ik.matmul(x, x, ctx=fastest), exact, rtol=1e-5)
    if torch:
        torch.set_num_threads(2)
        t = torch.from_numpy(x)
        np.testing.assert_allclose(t @ t, exact, rtol=1e-5)
        image, ones = t[None, None], torch.ones(4, 1, 3, 3)
        np.testing.assert_allclose(torch.conv2d(image, ones), ik.conv2d(image, ones), rtol=1e-5)
        assert torch.get_num_threads() == 2
print(hashlib.sha256(ik.matmul(ik.exp(x), ik.sin(x))).hexdigest())
"""


def run(imports: str) -> str:
    program = f"torch = None\n{imports}\n{WORK}"
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=300)


@pytest.mark.parametrize(
    "imports",
    [
        "import torch, isokern as ik",
        "import isokern as ik, torch",
        f"{GLOBAL_LIBRARIES}import isokern as ik",
    ],
    ids=["torch first", "isokern first", "global libraries first"],
)
def test_neighbours_change_nothing(imports: str) -> None:
    assert run(imports) == run("import isokern as ik")
