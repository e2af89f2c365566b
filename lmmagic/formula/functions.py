"""The functions that a formula can call by R's names."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmmagic.contrasts.named import MATRIX_FUNCTIONS, Scheme
from lmmagic.core.arrays import Floats
from lmmagic.errors import LmError, check_whole
from lmmagic.formula import bases, factors
from lmmagic.formula.columns import Column, as_numbers, as_vector, is_sequence
from lmmagic.formula.operators import arithmetic, as_condition, check_lengths, is_single
from lmmagic.formula.vectors import Factor, is_missing, length, logical

_LONGEST_REPEAT = 10_000_000


def identity(x: Any) -> Any:
    return x


def is_na(x: Any) -> Factor:
    return logical(is_missing(as_vector(x)))


def log(x: Any, base: Any = None) -> Any:
    if base is None:
        return arithmetic(np.log, x)
    return arithmetic(lambda value, b: np.log(value) / np.log(b), x, base)


def round_(x: Any, digits: int = 0) -> Any:
    return arithmetic(partial(np.round, decimals=check_whole("digits", digits, -15, 15)), x)


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    vector = as_vector(test)
    truth = as_numbers(as_condition(test) if isinstance(vector, Factor) else vector)
    a, b = as_vector(yes), as_vector(no)
    check_lengths(truth, a, b)
    kinds = {x.kind for x in (a, b) if isinstance(x, Factor)}
    if kinds <= {"logical"}:
        chosen = np.where(np.isnan(truth), np.nan, np.where(truth, as_numbers(a), as_numbers(b)))
        both_logical = all(isinstance(x, Factor) or np.isnan(as_numbers(x)).all() for x in (a, b))
        return logical(chosen == 1, np.isnan(chosen)) if kinds and both_logical else chosen
    f, g = factors.to_factor(a), factors.to_factor(b)
    levels = tuple(dict.fromkeys(f.levels + g.levels))
    codes = np.where(truth, f.recode(levels).codes, g.recode(levels).codes)
    return Factor(np.where(np.isnan(truth), -1, codes), levels, "text")


def as_numeric(x: Any) -> Floats:
    """A factor gives its codes, as in R. So do words, which R would have read as a factor."""
    vector = as_vector(x)
    if not isinstance(vector, Factor) or vector.kind == "logical":
        return as_numbers(vector)
    numbers = pd.to_numeric(pd.Series(vector.levels), errors="coerce")
    if vector.kind == "text" and numbers.notna().any():
        return vector.lookup(numbers)
    return vector.sorted().lookup(np.arange(len(vector.levels)) + 1.0)


def as_character(x: Any) -> Factor:
    return factors.to_factor(x)._replace(kind="text")


def combine(*values: Any, **named: Any) -> Any:
    """c(…): a list, or a Series if its values have names."""
    if named:
        if values:
            raise LmError("Only some of these values have names.", "Name all of them, or none.")
        return pd.Series(named)
    flat: list[Any] = []
    for value in values:
        if isinstance(value, (Column, Factor)):
            vector = as_vector(value)
            value = factors.labels_of(vector) if isinstance(vector, Factor) else vector
        flat.extend(value if is_sequence(value) else [value])
    return flat


def rep(x: Any, times: Any = 1, each: Any = 1) -> list[Any]:
    values = np.array(combine(x), object)
    counts = as_numbers(times).astype(int)
    if len(values) * each * counts.max() > _LONGEST_REPEAT:
        raise LmError(f"rep() is limited to {_LONGEST_REPEAT:,} values.", "Ask for fewer.")
    values = np.repeat(values, int(each))
    return (np.tile(values, counts[0]) if len(counts) == 1 else values.repeat(counts)).tolist()


def cbind(*columns: Any, **named: Any) -> pd.DataFrame:
    given = [*columns, *named.values()]
    arrays = [as_numbers(column) for column in given]
    check_lengths(*arrays)
    names = [getattr(x, "name", None) or str(j + 1) for j, x in enumerate(columns)] + list(named)
    table = pd.DataFrame(np.column_stack(np.broadcast_arrays(*arrays)))
    if any(isinstance(column, pd.Series) for column in given):  # as c(ctrl = -1, trt = 1) is
        table = pd.concat(map(pd.Series, given), axis=1, ignore_index=True).fillna(0)
    has_names = named or any(isinstance(column, Column) for column in columns)
    return table.set_axis(names, axis=1) if has_names else table


def matrix(data: Any, nrow: Any = None, ncol: Any = None, byrow: bool = False) -> Floats:
    values = as_numbers(data)
    sizes = [
        check_whole("nrow and ncol", size, 1, len(values)) if size else -1 for size in (nrow, ncol)
    ]
    shape = sizes if max(sizes) > 0 else [-1, 1]
    try:
        return values.reshape(shape, order="C" if byrow else "F")
    except ValueError:
        raise LmError(
            f"{len(values)} numbers don't fill a matrix of this shape.", "Check nrow and ncol."
        ) from None


def _summary(function: Callable[[Floats], Any]) -> Callable[..., float]:
    """One number for a column. Missing values are skipped, as their rows are in the fit."""

    def summarise(x: Any, na_rm: bool = True) -> float:
        values = as_numbers(x)
        bases.present(values)
        return float(function(values[~np.isnan(values)]))

    return summarise


def _extreme(function: Callable[[Floats], Any]) -> Callable[..., float]:
    def summarise(x: Any, *more: Any, na_rm: bool = True) -> float:
        return _summary(function)(np.concatenate([as_numbers(value) for value in (x, *more)]))

    return summarise


def quantile(
    learn: factors.Learn, /, x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = True
) -> Any:
    values = learn(lambda: np.quantile(bases.present(as_numbers(x)), as_numbers(probs)))
    return float(values[0]) if is_single(probs) else values


def levels(learn: factors.Learn, /, x: Any) -> list[str]:
    return learn(lambda: list(factors.to_factor(x).levels))


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: arithmetic(function, x)


def _contrast_function(name: str) -> Callable[..., Any]:
    def coding(n: Any = None, **options: Any) -> Any:
        """R's contr.* functions. Without `n` they take the levels of the factor."""
        options = {
            k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in options.items()
        }
        if n is not None:
            return MATRIX_FUNCTIONS[name](n, **options)
        if unknown := options.keys() - {"base", "centered"}:
            raise LmError(f"There is no argument called {unknown.pop()}.", "Use base or centered.")
        if "base" in options and name not in ("treatment", "sum"):
            raise LmError(f"contr.{name} has no base.", "Use contr.treatment(base = …).")
        return Scheme(name, **options)

    return lambda n=None, base=None, **options: coding(
        n, **options, **({} if base is None else {"base": base})
    )


_MATHEMATICS = {
    **{name: getattr(np, name) for name in ["log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs"]},
    **{name: getattr(np, name) for name in ["sin", "cos", "tan", "tanh", "floor", "sign", "trunc"]},
    "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "ceiling": np.ceil,
}

# These take `learn` first, so that new data is treated as the fitted data was.
LEARNING: dict[str, Callable[..., Any]] = {
    "factor": factors.factor,
    "as.factor": factors.factor,
    "droplevels": factors.factor,
    "ordered": factors.ordered,
    "as.ordered": factors.ordered,
    "relevel": factors.relevel,
    "cut": factors.cut,
    "C": factors.with_coding,
    "scale": bases.scale,
    "poly": bases.poly,
    "ns": bases.ns,
    "bs": bases.bs,
    "quantile": quantile,
    "levels": levels,
}
PLAIN: dict[str, Callable[..., Any]] = {
    **{name: _elementwise(function) for name, function in _MATHEMATICS.items()},
    **{
        f"contr{joint}{name}": _contrast_function(name)
        for name in MATRIX_FUNCTIONS
        for joint in "._"
    },
    "I": identity,
    "offset": identity,
    "is.na": is_na,
    "log": log,
    "round": round_,
    "pmin": lambda x, y: arithmetic(np.minimum, x, y),
    "pmax": lambda x, y: arithmetic(np.maximum, x, y),
    "ifelse": ifelse,
    "interaction": factors.interaction,
    "as.numeric": as_numeric,
    "as.integer": lambda x: np.trunc(as_numeric(x)),
    "as.character": as_character,
    "mean": _summary(np.mean),
    "median": _summary(np.median),
    "sum": _summary(np.sum),
    "sd": _summary(lambda x: x.std(ddof=1) if len(x) > 1 else np.nan),
    "var": _summary(lambda x: x.var(ddof=1) if len(x) > 1 else np.nan),
    "min": _extreme(np.min),
    "max": _extreme(np.max),
    "length": lambda x: length(as_vector(x)),
    "nlevels": lambda x: len(factors.to_factor(x).levels),
    "c": combine,
    "rep": rep,
    "cbind": cbind,
    "matrix": matrix,
    "list": lambda *values, **named: named or list(values),
    "Treatment": factors.patsy_treatment,
    "Sum": factors.patsy_sum,
    "Helmert": lambda: Scheme("helmert"),
    "Diff": lambda: Scheme("sdif"),
    "Poly": lambda: Scheme("poly"),
}
# The names of these functions' arguments are the user's own, and keep their dots.
NAMING = {"c", "cbind", "list"}
# These give the name of a coding when they are not called.
CODINGS = {name for name in PLAIN if name.startswith("contr") or name[0].isupper()} - {"I"}

UNDEFINED_SOMEWHERE = {*_MATHEMATICS, "log"}
