"""Array types, and the QR factorisation that every fit runs on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Rows = slice | Ints

_BLOCK_ENTRIES = 100_000  # a block of this many doubles stays in the processor's cache


def row_blocks(n_rows: int, width: int, start: int = 0, at_least: int = 1024) -> Iterator[slice]:
    """Consecutive slices of rows, so that work on `width` columns needs little memory."""
    step = max(_BLOCK_ENTRIES // max(width, 1), at_least)
    for first in range(start, start + n_rows, step):
        yield slice(first, min(first + step, start + n_rows))


def triangular_factor(blocks: Iterable[Floats], width: int) -> Floats:
    """R of the QR factorisation of `blocks`, stacked. The blocks are overwritten."""
    triangle = np.zeros((width, width), order="F")
    panel = min(width, 8 if width < 100 else 32)
    for block in blocks:
        triangle = lapack.dtpqrt(0, panel, triangle, block, overwrite_a=1, overwrite_b=1)[0]
    return triangle
