"""Prints one hash of NumPy's products in BLAS's four types. It knows nothing of isokern."""

import hashlib

import numpy as np

rng = np.random.default_rng(0)
digest = hashlib.sha256()
for dtype, unit in ((np.float32, 1), (np.float64, 1), (np.complex64, 1j), (np.complex128, 1j)):
    a = (rng.random((70, 700)) - unit * rng.random((70, 700))).astype(dtype)
    b = (rng.random((700, 90)) - unit * rng.random((700, 90))).astype(dtype)
    for product in (a @ b, b.T @ a.T, a @ b[:, 0], a[0] @ b):
        digest.update(product.tobytes())
    # An infinity is no reason for a floating-point error.
    a, b = abs(a[:7, :5]), abs(b[:5, :3])
    a[0, 0] = b[0, 0] = np.inf
    with np.errstate(all="raise"):
        for product in (a @ b, a @ b[:, 0]):
            digest.update(product.tobytes())
print(digest.hexdigest())
