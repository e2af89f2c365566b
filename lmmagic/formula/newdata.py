"""New rows for a fitted model, read and transformed as the fitted rows were."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from lmmagic.errors import LmError, nearest
from lmmagic.formula.columns import (
    Column,
    as_numbers,
    as_vector,
    days_since_1970,
    not_numbers,
    tidy_text,
)
from lmmagic.formula.evaluate import Evaluation
from lmmagic.formula.factors import numbers_to_factor
from lmmagic.formula.frame import Frame, Variable, not_finite
from lmmagic.formula.scope import Scope
from lmmagic.formula.vectors import Factor, Matrix, Vector, is_clean, length, take
from lmmagic.syntax import deparse
from lmmagic.words import count, quoted


class NewData(Scope):
    """Rows to predict for. Each column is read as the same kind that the model was fitted on."""

    def __init__(self, table: pd.DataFrame, training: Scope) -> None:
        super().__init__(table, {})
        self.training = training
        self.own_functions = training.own_functions

    def find(self, name: str) -> Any:
        label = deparse.name(tidy_text(name))
        if label in self.training.columns:
            return self._like_training(label, name)
        return self.find_object(name)

    def find_object(self, name: str) -> Any:
        return self.training.within({}).find_object(name)

    def member(self, label: str, table: Any, name: str) -> Any:
        return self._like_training(label, name)

    def _like_training(self, label: str, name: str) -> Column:
        if label in self.columns:
            return self.columns[label]
        raw = self.raw_column(label if label in self.keys else name)
        if raw is None:
            error = self.unknown(name)
            raise LmError(f"The model needs {name}, which the new data lacks.", error.fix)
        old = self.training.columns[label]
        return self.columns.setdefault(label, Column(label, raw, conform(Column(label, raw), old)))


def conform(new: Column, old: Column) -> Vector:
    """The new column's values, as the kind of vector that the old one is."""
    vector, template = new.vector, old.vector
    if isinstance(template, Factor):
        factor = vector if isinstance(vector, Factor) else numbers_to_factor(as_numbers(new))
        if template.kind == "logical":
            spelled = {"0": "FALSE", "1": "TRUE", "False": "FALSE", "True": "TRUE"}
            factor = factor._replace(levels=tuple(spelled.get(x, x) for x in factor.levels))
        return factor.extend(template.levels)._replace(kind=template.kind)
    if not isinstance(vector, Factor):
        if new.is_date and not old.is_date:
            raise LmError(f"{new.name} is a date here, but was a number in the fitted data.")
        return vector
    if vector.kind == "logical":
        return vector.lookup([0, 1])
    try:
        levels = pd.Series(vector.levels)
        return vector.lookup(days_since_1970(levels) if old.is_date else levels.astype(float))
    except ValueError:
        raise not_numbers(new.name, vector, "the model was fitted on numbers") from None


def evaluate_again(frame: Frame, variable: Variable, new: NewData) -> Vector:
    """A fitted variable on new rows: its transformations and levels are those of the fit."""
    if variable.calls_python:
        _check_row_by_row(frame, variable)
    evaluation = Evaluation(new, variable.memory)
    vector = as_vector(evaluation.run(variable.node))
    n = len(new.index)  # type: ignore[arg-type]
    if length(vector) != n:
        raise LmError(
            f"{variable.label} has {count(length(vector), 'value')} for {count(n, 'new row')}.",
            "Make it a column of the data, and fit the model again.",
            variable.node,
        )
    if not isinstance(variable.values, Factor):
        values = vector.values if isinstance(vector, Matrix) else as_numbers(vector)[:, None]
        if not is_clean(vector):
            broken = np.isinf(values).any(axis=1)
            if evaluation.undefined is not None:
                broken |= evaluation.undefined
            if broken.any():
                raise not_finite(variable.label, variable.node, int(broken.sum()))
        return vector if isinstance(vector, Matrix) else values[:, 0]
    factor = vector if isinstance(vector, Factor) else numbers_to_factor(as_numbers(vector))
    return as_levels(factor, variable.label, variable.levels)


def as_levels(factor: Factor, label: str, levels: tuple[str, ...]) -> Factor:
    known = set(levels)
    if unseen := [level for level in factor.used_levels() if level not in known]:
        match = nearest(unseen[0], levels)
        raise LmError(
            f"{label} has {quoted(unseen)}, which the model has not seen.",
            f"Its known levels are {quoted(levels, 20)}."
            + ("" if match is None else f' Did you mean "{match}"?'),
        )
    return factor.recode(levels)


def _check_row_by_row(frame: Frame, variable: Variable) -> None:
    """Python code that looks across rows, as a z-score does, would treat new rows differently."""
    picks = np.arange(frame.n_rows - 1, -1, -max(frame.n_rows // 3, 2))[:3]
    positions = picks if frame.rows is None else np.flatnonzero(frame.rows)[picks]
    columns = {
        x: frame.scope.columns[x].raw.iloc[positions].reset_index(drop=True)
        for x in variable.inputs
    }
    few = NewData(pd.DataFrame(columns), frame.scope)
    again = as_vector(Evaluation(few, variable.memory).run(variable.node))
    fitted = take(variable.values, picks)
    if isinstance(fitted, Factor):
        same = isinstance(again, Factor) and np.array_equal(
            again.recode(fitted.levels).codes, fitted.codes
        )
    else:
        old, new = (x.values if isinstance(x, Matrix) else as_numbers(x) for x in (fitted, again))
        same = old.shape == new.shape and np.allclose(old, new, rtol=1e-9, atol=1e-12)
    if not same:
        raise LmError(
            f"{variable.label} depends on the other rows, so it can't be computed for new ones.",
            "Use scale, center or mean, which remember the fitted data, or make it a column.",
            variable.node,
        )
