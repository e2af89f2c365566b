"""Predictions for the fitted rows or for new ones."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd

from lmmagic.analysis.linear import Estimates, linear_functions
from lmmagic.core.arrays import Floats, Mask, row_blocks
from lmmagic.core.cells import find_cells
from lmmagic.core.design import Predictors
from lmmagic.errors import LmError, check_choice
from lmmagic.formula.columns import as_numbers
from lmmagic.formula.frame import as_predictors, total_offset
from lmmagic.formula.newdata import NewData, evaluate_again
from lmmagic.formula.scope import as_table
from lmmagic.formula.vectors import is_clean, is_missing, take
from lmmagic.regression import Regression
from lmmagic.words import count


class LmNote(UserWarning):
    """A note on a result that is a plain Series or DataFrame, and so can't show one."""


def predict(
    regression: Regression, newdata: Any, interval: str | None, level: float, weights: Any
) -> pd.Series | pd.DataFrame:
    if interval is not None:
        check_choice("interval", interval, ("confidence", "prediction"))
    frame = regression.frame
    if newdata is None:
        index, complete, predictors, offset = frame.index, None, frame.predictors, frame.offset
        weights = frame.weights if weights is None else weights
    else:
        table = as_table(newdata, "newdata")
        index = table.index
        complete, predictors, offset = _new_rows(regression, table)
    fit = regression.fit
    if interval is None and fit.rank == len(fit.coef):
        cells = find_cells(predictors.factors, predictors.n_rows)  # type: ignore[arg-type]
        columns = [regression.design.times(predictors, cells, fit.coef)]
    else:
        columns = _by_blocks(regression, predictors)
    columns[0] += 0 if offset is None else offset
    notes = _inestimable(int(np.isnan(columns[0]).sum()))
    columns = [_with_gaps(values, complete) for values in columns]

    result = pd.Series(columns[0], index, name="fit", copy=False)
    if interval is not None:
        estimate, std_error = columns
        if interval == "prediction":
            with np.errstate(divide="ignore"):
                noise = regression.error_variance / _new_weights(
                    regression, weights, newdata, len(index)
                )
            std_error = np.sqrt(std_error**2 + noise)
        low, high = Estimates(estimate, std_error, fit.df_residual).interval(level)
        result = pd.DataFrame({"fit": estimate, "lwr": low, "upr": high}, index, copy=False)
    for note in notes:
        result.attrs["notes"] = notes
        warnings.warn(note, LmNote, stacklevel=4)
    return result


def _new_rows(
    regression: Regression, table: pd.DataFrame
) -> tuple[Mask | None, Predictors, Floats | None]:
    frame = regression.frame
    new = NewData(table, frame.scope)
    variables = frame.variables | frame.offsets
    vectors = {label: evaluate_again(frame, variable, new) for label, variable in variables.items()}
    complete = None
    if gaps := [is_missing(vector) for vector in vectors.values() if not is_clean(vector)]:
        complete = ~np.any(gaps, axis=0)
        vectors = {label: take(vector, complete) for label, vector in vectors.items()}
    n = len(table) if complete is None else int(complete.sum())
    offset = total_offset([vectors.pop(label) for label in frame.offsets])
    return complete, as_predictors(vectors, n), offset


def _by_blocks(regression: Regression, predictors: Predictors) -> list[Floats]:
    estimate, std_error = np.empty((2, predictors.n_rows))
    for rows in row_blocks(predictors.n_rows, regression.design.width):
        block = regression.design.matrix(predictors.take(rows))
        estimate[rows], std_error[rows], _ = linear_functions(regression, block)
    return [estimate, std_error]


def _with_gaps(values: Floats, complete: Mask | None) -> Floats:
    if complete is None:
        return values
    full = np.full(len(complete), np.nan)
    full[complete] = values
    return full


def _new_weights(regression: Regression, weights: Any, newdata: Any, n: int) -> Floats | float:
    """A prediction interval depends on the new observation's weight."""
    if weights is None:
        if regression.frame.weights is None:
            return 1.0
        raise LmError(
            "This model has weights, so a prediction interval needs the weights of the new rows.",
            "Add weights=, with a number, a value for each row, or the name of a column. "
            "R assumes weights=1.",
        )
    if isinstance(weights, str) and newdata is not None:
        new = NewData(as_table(newdata), regression.frame.scope)
        raw = new.raw_column(weights)
        if raw is None:
            raise new.unknown(weights)
        weights = raw
    values = as_numbers(weights)
    if len(values) not in (1, n) or (values < 0).any():
        raise LmError("weights must be one positive number, or one for each row.")
    return values


def _inestimable(n_rows: int) -> list[str]:
    if not n_rows:
        return []
    return [
        f"{count(n_rows, 'prediction')} can't be estimated and {'is' if n_rows == 1 else 'are'} "
        "NaN: the fitted data has no rows with that combination of the predictors."
    ]
