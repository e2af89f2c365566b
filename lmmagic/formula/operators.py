"""R's operators on vectors, with R's rules for missing values."""

from __future__ import annotations

import datetime
import numbers
import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import pandas as pd

from lmmagic import limits
from lmmagic.contrasts.named import level_label
from lmmagic.errors import LmError, nearest
from lmmagic.formula.collation import sort_key
from lmmagic.formula.columns import Column, as_numbers, as_vector, spelt_as
from lmmagic.formula.dates import days_since_1970, in_days
from lmmagic.formula.factors import labels_of, to_factor
from lmmagic.formula.misread import check_case, not_numbers
from lmmagic.formula.vectors import Factor, Matrix, Vector, is_missing, length, logical
from lmmagic.words import quoted

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    **dict.fromkeys(("%%", "%"), np.mod),
    **dict.fromkeys(("%/%", "//"), np.floor_divide),
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_MOST_CHECKED = 50  # values of a %in% list that are looked for among the levels


def is_single(value: Any) -> bool:
    return np.isscalar(value) or isinstance(value, (datetime.date, datetime.timedelta))


def check_lengths(*vectors: Vector) -> None:
    """R would recycle the shorter vector, which in a formula is nearly always a mistake."""
    sizes = sorted({length(vector) for vector in vectors} - {1})
    if len(sizes) > 1:
        raise LmError(
            f"These have different lengths: {sizes[0]:,} and {sizes[-1]:,}.",
            "To test for any of several values, write x %in% c(…).",
        )


def check_list_length(size: float) -> None:
    if not size <= limits.LIST_LENGTH:
        raise LmError(
            f"This writes out too many values; the limit is {limits.LIST_LENGTH:,}.",
            "Make them a column of the data.",
        )


def arithmetic(function: Callable[..., Any], *operands: Any) -> Any:
    """Apply a numpy function to numbers. Single values give a single value."""
    matrix = next((x for x in operands if isinstance(x, Matrix) and len(x.names) > 1), None)
    arrays = [matrix.values if matrix and x is matrix else as_numbers(x) for x in operands]
    check_lengths(*arrays)
    if matrix is not None:
        return matrix._replace(values=function(*(x.reshape(len(x), -1) for x in arrays)))
    result = function(*(x[0] if len(x) == 1 else x for x in arrays))
    return float(result) if all(map(is_single, operands)) else np.atleast_1d(result)


def sequence(start: Any, stop: Any) -> list[float]:
    if not (is_single(start) and is_single(stop)):
        raise LmError(
            "Inside a call, : makes a range such as 1:3.",
            "For a product write x * z; for combined factors, interaction(a, b).",
        )
    first, last = as_numbers(start)[0], as_numbers(stop)[0]
    check_list_length(abs(last - first) + 1)
    return (first + np.arange(int(abs(last - first)) + 1) * np.sign(last - first)).tolist()


def _is_text(vector: Vector) -> bool:
    return isinstance(vector, Factor) and vector.kind != "logical"


def _beside(value: Any, other: Any) -> Any:
    """A typed value, read as the column that it is compared with is: day > "2024-01-01"."""
    if not (isinstance(other, Column) and (is_single(value) or isinstance(value, list))):
        return value
    vector, typed = other.vector, pd.Series(value, dtype=object)
    known = typed.dropna().tolist()
    are_numbers = all(isinstance(x, numbers.Real) for x in known)
    if _is_text(vector):
        if are_numbers:
            return value
        codes, labels = pd.factorize(typed.map(level_label, na_action="ignore"))
        labels = spelt_as(cast(Factor, vector).levels, labels)
        return Factor(codes, tuple(labels), "text").recode(list(dict.fromkeys(labels)))
    if other.is_date:
        if are_numbers and known:
            raise LmError(
                f"{other.name} is a date, and is compared with the number {known[0]:g}.",
                'Write the date in quotes, as "2024-01-31".',
            )
        return days_since_1970(typed, other.zone)
    if are_numbers:
        return other.rounded_alike(as_numbers(value))
    return in_days(typed) if other.raw.dtype.kind == "m" else value


def compare(symbol: str, left: Any, right: Any) -> Factor:
    test = COMPARISONS[symbol]
    left, right = _beside(left, right), _beside(right, left)
    a, b = as_vector(left), as_vector(right)
    check_lengths(a, b)
    if not (_is_text(a) or _is_text(b)):
        x, y = as_numbers(a), as_numbers(b)
        return logical(test(x, y), np.isnan(x) | np.isnan(y))
    for value, vector, other in ((left, a, b), (right, b, a)):
        # R would compare "10" < 9 as text, or answer NA for a factor.
        if symbol in ("==", "!=") or not isinstance(vector, Factor) or vector.kind == "ordered":
            continue
        if _is_text(vector) and not (vector.kind == "text" and _is_text(other)):
            name = value.name if isinstance(value, Column) else "This"
            raise not_numbers(name, vector, f"{symbol} needs numbers or an ordered factor")
    f, g = (x if isinstance(x, Factor) else to_factor(x) for x in (a, b))
    order = next((x.levels for x in (f, g) if x.kind == "ordered"), ())
    levels = list(dict.fromkeys([*order, *f.levels, *g.levels]))
    if symbol not in ("==", "!="):
        if order and len(levels) > len(order):
            raise LmError(f'"{levels[-1]}" is not a level.', f"The levels are {quoted(order)}.")
        levels = levels if order else sorted(levels, key=sort_key)
    i, j = f.recode(levels).codes, g.recode(levels).codes
    return logical(test(i, j), (i < 0) | (j < 0))


def is_in(value: Any, choices: Any) -> Factor:
    choices = _beside(list(choices) if isinstance(choices, set) else choices, value)
    vector, wanted = as_vector(value), as_vector(choices)
    if _is_text(vector) or _is_text(wanted):
        factor = vector if isinstance(vector, Factor) else to_factor(vector)
        labels = set(labels_of(choices))
        found = np.array([*(level in labels for level in factor.levels), False]).take(factor.codes)
    else:
        found = np.isin(as_numbers(vector), as_numbers(wanted))
    return logical(found | is_missing(vector) if is_missing(wanted).any() else found)


def check_mentioned(column: Any, values: Any) -> list[str]:
    """Notes on text that is compared with a column but is none of its levels."""
    if isinstance(values, Column):
        column, values = values, column
    if not isinstance(column, Column) or not isinstance(values, (str, int, float, list)):
        return []
    factor = column.vector
    values = values[:_MOST_CHECKED] if isinstance(values, list) else [values]
    if not isinstance(factor, Factor) or factor.kind == "logical":
        if not (column.is_date or column.raw.dtype.kind == "m"):
            for text in (x for x in values if isinstance(x, str)):
                _check_quoted(column, text)
        return []
    notes = []
    for label in spelt_as(factor.levels, (level_label(x) for x in values if not pd.isna(x))):
        if not label:
            notes.append(f"Blank text counts as missing. To find it, use is.na({column.name}).")
        elif label not in factor.levels:
            match = nearest(label, factor.levels[:1000])
            hint = "" if match is None else f' Did you mean "{match}"?'
            if label in ("TRUE", "FALSE") and label[0] in factor.levels:
                hint = f' A bare {label[0]} means {label}; write "{label[0]}", in quotes.'
            notes.append(f'No row has {column.name} equal to "{label}".{hint}')
        elif factor.kind == "text":
            check_case(column.name, [x for x in factor.levels if x.casefold() == label.casefold()])
    return notes[:3]


def _check_quoted(column: Column, text: str) -> None:
    """Text that no number or truth value is spelt as would make != keep every row."""
    if isinstance(column.vector, Factor):
        if text not in column.vector.levels:
            raise LmError(
                f'{column.name} is TRUE or FALSE, so it is never "{text}".',
                "Write TRUE or FALSE, without quotes.",
            )
    elif level_label(pd.to_numeric(text, errors="coerce")) != text:
        raise LmError(
            f'{column.name} is numeric, so it is never "{text}".',
            f"Write a number, without quotes. For missing values, use is.na({column.name}).",
        )


def as_condition(value: Any) -> Factor:
    vector = as_vector(value)
    if isinstance(vector, Factor) and vector.kind == "logical":
        return vector
    name = value.name if isinstance(value, Column) else "x"
    raise LmError(
        "This is not a condition: it must be TRUE or FALSE in each row.",
        f"Compare it with something, as in {name} > 0 or {name} == 1.",
    )


def negate(x: Factor) -> Factor:
    return logical(x.codes == 0, x.codes < 0)


def both(x: Factor, y: Factor) -> Factor:
    check_lengths(x, y)
    possible = (x.codes != 0) & (y.codes != 0)
    return logical(possible, possible & ((x.codes < 0) | (y.codes < 0)))


def either(x: Factor, y: Factor) -> Factor:
    return negate(both(negate(x), negate(y)))
