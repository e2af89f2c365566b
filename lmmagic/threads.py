"""Keeps BLAS on one thread while lmmagic computes.

The work comes in many small blocks. When the cores are busy, as on a class's shared server,
BLAS threads wait for each other at every block, and a fit can take a hundred times as long.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

_LIBRARIES = ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_blas_thread() -> Iterator[None]:
    # Only what this call lowers is restored, so calls may nest, or overlap across threads.
    lowered = [(blas, n) for blas in _LIBRARIES if (n := blas.get_num_threads() or 1) > 1]
    for blas, _ in lowered:
        blas.set_num_threads(1)
    try:
        yield
    finally:
        for blas, n in lowered:
            blas.set_num_threads(n)
