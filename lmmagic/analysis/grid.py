"""Design rows at chosen settings, averaged over everything else: the basis of means and plots."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmmagic import limits
from lmmagic.core.arrays import Floats, Mask
from lmmagic.core.design import Predictors
from lmmagic.errors import LmError, suggest
from lmmagic.formula.columns import as_numbers
from lmmagic.formula.factors import to_factor
from lmmagic.formula.frame import Frame, Variable, as_predictors, total_offset
from lmmagic.formula.newdata import NewData, as_levels, evaluate_again
from lmmagic.formula.vectors import Factor, Vector
from lmmagic.regression import Regression, factors_named
from lmmagic.syntax import deparse
from lmmagic.words import listing

_GROUPING = ("factor", "as.factor", "ordered", "C", "interaction")
_NOISE = 1e-13  # of a column's range


class Grid(NamedTuple):
    rows: Floats  # one row of the design for each row of the settings
    offset: Floats | float
    averaged: list[str]  # what was averaged over, with equal weights
    held: dict[str, float]  # the numeric columns that were held at their means


class _Settings(NewData):
    """The user chose values, and never sees these rows."""

    def undefined(self, variable: Variable, rows: Mask) -> LmError:
        first = {x: self.columns[x].raw.iloc[int(rows.argmax())] for x in variable.inputs}
        values = [f"{x} = {v if isinstance(v, str) else format(v, 'g')}" for x, v in first.items()]
        return LmError(
            f"{variable.label} is infinite or undefined at {listing(values)}.",
            "Give at= values that lie within the range of the data.",
        )


def setting_named(regression: Regression, name: str) -> str:
    """The key of `settings` that a name means: a variable's label, or a column that one reads."""
    frame = regression.frame
    variables = frame.variables | frame.offsets
    inputs = [label for variable in variables.values() for label in variable.inputs]
    factors = factors_named(frame, name)
    if len(factors) == 1 and all(inputs.count(x) == 1 for x in variables[factors[0]].inputs):
        return factors[0]
    known = [*inputs, *frame.variables]
    for spelling in (name, deparse.name(name)):
        for label in known:
            if spelling.replace(" ", "") in (label.replace(" ", ""), label.rpartition("$")[2]):
                return label
    raise LmError(
        f"The model has no predictor called {name}.",
        suggest(name, list(dict.fromkeys(known)), "predictors"),
    )


def setting_values(frame: Frame, key: str) -> Vector:
    """The fitted rows' values of a key of `settings`."""
    return frame.variables[key].values if key in frame.variables else frame.column(key)


def typical_values(frame: Frame, label: str) -> Sequence[Any]:
    """Where a key is held: at each level, at both of two numbers, or else at its mean."""
    key = ("typical", label)
    if key not in frame.cache:
        values = setting_values(frame, label)
        if isinstance(values, Factor):
            frame.cache[key] = values.levels
        elif _is_grouping(frame, label):
            frame.cache[key] = np.unique(as_numbers(values)).tolist()
        else:
            x = as_numbers(values)
            ends = sorted({float(np.nanmin(x)), float(np.nanmax(x))})
            two_valued = np.isin(x[:100], ends).all() and np.isin(x, ends).all()
            mean = float(np.nanmean(x))
            is_centred = abs(mean) <= _NOISE * (ends[-1] - ends[0])
            frame.cache[key] = ends if two_valued else [0.0 if is_centred else mean]
    return frame.cache[key]


def _is_grouping(frame: Frame, label: str) -> bool:
    """Whether each of a numeric column's values is a level of some factor."""
    return any(
        v.node.function in _GROUPING and any(deparse.deparse(arg) == label for arg in v.node.args)
        for v in frame.variables.values()
    )


def check_grid(regression: Regression, n_rows: int) -> None:
    width, most = regression.design.width, 10 * limits.GRID_ENTRIES
    if n_rows * max(width, 50) > most:  # labelling a row costs as much as 50 columns
        raise LmError(
            f"This needs a grid of {n_rows:,} rows; with {width:,} columns the limit is "
            f"{most // max(width, 50):,}.",
            "Ask for fewer combinations, or fix some predictors with at=.",
        )


def reference_grid(regression: Regression, settings: Mapping[str, Sequence[Any]]) -> Grid:
    """`settings` holds columns of equal length, under keys from `setting_named`.

    The grid of all cells is not built: a factor that is averaged over enters as equal weights
    on its levels. Only columns that reach the model through a transformation are enumerated.
    """
    frame = regression.frame
    n = len(next(iter(settings.values()), [0]))
    variables = frame.variables | frame.offsets
    uses = Counter(label for variable in variables.values() for label in variable.inputs)

    def stands_alone(variable: Variable) -> bool:
        return all(uses[x] == 1 and x not in settings for x in variable.inputs)

    direct = {k: v for k, v in variables.items() if k in settings and k not in uses}
    spread = {
        k: v for k, v in variables.items() if k not in settings and v.is_factor and stands_alone(v)
    }
    computed = {k: v for k, v in variables.items() if k not in direct and k not in spread}
    free = dict.fromkeys(x for v in computed.values() for x in v.inputs if x not in settings)
    typical = {label: typical_values(frame, label) for label in free}
    averaged = [*spread, *(label for label, values in typical.items() if len(values) > 1)]
    held = {k: x[0] for k, x in typical.items() if len(x) == 1 and not isinstance(x[0], str)}
    for label, values in typical.items():
        # The design is linear in a bare number, so its two values average to their midpoint.
        if label in variables and uses[label] == 1:
            typical[label] = [float(np.mean(values))]

    repeats = math.prod(map(len, typical.values()))
    check_grid(regression, n * repeats)
    table = {
        label: pd.Series(values).repeat(repeats).to_numpy() for label, values in settings.items()
    }
    others = zip(*itertools.product(*typical.values()), strict=True)
    table |= {label: list(values) * n for label, values in zip(typical, others, strict=True)}
    new = _Settings(pd.DataFrame(table, pd.RangeIndex(n * repeats)), frame.scope)
    vectors = {label: evaluate_again(frame, variable, new) for label, variable in computed.items()}
    for label, variable in direct.items():
        given = table[label]
        vectors[label] = (
            as_levels(to_factor(given), label, variable.levels)
            if variable.is_factor
            else as_numbers(given)
        )
    for label, vector in vectors.items():
        if isinstance(vector, Factor) and (vector.codes < 0).any():
            raise LmError(f"{label} has no level at these values.", "Choose values in its range.")

    offset = total_offset([vectors.pop(label) for label in frame.offsets])
    known = as_predictors(vectors, n * repeats)
    equal = {k: np.full((1, len(v.levels)), 1 / len(v.levels)) for k, v in spread.items()}
    rows = regression.design.matrix(
        Predictors(known.n_rows, {**known.factors, **equal}, known.covariates)
    )
    return Grid(
        rows.reshape(n, repeats, -1).mean(axis=1) if repeats > 1 else rows,
        0.0 if offset is None else offset.reshape(n, repeats).mean(axis=1),
        averaged,
        held,
    )
