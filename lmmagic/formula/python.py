"""Calling Python's functions from a formula: numpy's, patsy's and the user's own."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from lmmagic.formula.columns import Column, as_vector
from lmmagic.formula.factors import Learn
from lmmagic.formula.scope import snapshot
from lmmagic.formula.vectors import Factor, Matrix, to_pandas


def is_arithmetic(function: Any, n_arguments: int) -> bool:
    """Whether this is a numpy function from numbers to numbers, as np.log is."""
    return (
        isinstance(function, np.ufunc)
        and function.nin == n_arguments
        and not {"d->d", "dd->d"}.isdisjoint(function.types)
    )


def is_patsys(value: Any) -> bool:
    """Whether `value` was imported from patsy. Its names mean the same here without that."""
    return str(getattr(value, "__module__", "")).startswith("patsy.")


def call(
    learn: Learn, function: Callable[..., Any], values: list[Any], named: dict[str, Any]
) -> Any:
    args = [for_python(value) for value in values]
    kwargs = {key: for_python(value) for key, value in named.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if (stateful := getattr(function, "__patsy_stateful_transform__", None)) is not None:
            # patsy's transforms refuse to be pickled, so only their state is remembered.
            transform = stateful()
            vars(transform).update(learn(lambda: _state(stateful(), args, kwargs)))
            function = transform.transform
        return snapshot(function(*args, **kwargs))


def _state(transform: Any, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    transform.memorize_chunk(*args, **kwargs)
    transform.memorize_finish()
    return vars(transform)


def for_python(value: Any) -> Any:
    """Python's functions get pandas objects of their own, in types too wide to overflow."""
    if isinstance(value, Column):
        raw = value.raw
        if raw.dtype.kind in "iu" and not raw.hasnans:
            return raw.astype(np.int64).reset_index(drop=True)
        vector = as_vector(value)
        is_number = raw.dtype.kind not in "mM" and not value.is_date and not value.notes
        if is_number and not isinstance(vector, Factor):
            return to_pandas(vector)
        return raw.copy().reset_index(drop=True)
    is_vector = isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == float
    return to_pandas(value) if is_vector or isinstance(value, (Factor, Matrix)) else snapshot(value)
