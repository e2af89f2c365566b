"""Long passes over the rows, shared among the cores. numpy and Arrow release the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

T = TypeVar("T")

_FEW_BLOCKS = 4  # these don't repay starting a thread
_MOST_THREADS = 4  # more would wait for the GIL, and crowd a shared server


def map_blocks(work: Callable[[slice], T], blocks: Iterable[slice]) -> Iterator[T]:
    """As `map`. The results come in order, so their sum doesn't depend on the number of cores."""
    blocks = list(blocks)
    if len(blocks) <= _FEW_BLOCKS:
        yield from map(work, blocks)
        return
    settings = np.geterr()  # each thread has its own
    n_threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(n_threads, initializer=lambda: np.seterr(**settings)) as pool:
        yield from pool.map(work, blocks)
