"""The model frame: each variable evaluated once, on the rows that are fitted."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from lmmagic import limits
from lmmagic.core.arrays import Floats, Mask
from lmmagic.core.design import Predictors
from lmmagic.errors import LmError
from lmmagic.formula.collation import sort_key
from lmmagic.formula.columns import Column, as_numbers, as_vector, check_text, not_numbers
from lmmagic.formula.evaluate import Evaluation, Memory
from lmmagic.formula.factors import too_many_levels
from lmmagic.formula.operators import as_condition
from lmmagic.formula.scope import Scope
from lmmagic.formula.terms import Formula
from lmmagic.formula.vectors import Factor, Matrix, Vector, is_clean, is_missing, length, take
from lmmagic.syntax import deparse
from lmmagic.syntax.parser import Node
from lmmagic.words import count, listing

# `subset` and `weights` are each an expression, or a private copy of values given in Python.
RowOption = Node | pd.Series | ExtensionArray | None


@dataclass(frozen=True)
class Variable:
    label: str
    node: Node
    values: Vector  # on the fitted rows
    inputs: tuple[str, ...]  # the labels of the columns that it is computed from
    memory: Memory
    calls_python: bool

    @property
    def is_factor(self) -> bool:
        return isinstance(self.values, Factor)

    @property
    def levels(self) -> tuple[str, ...]:
        return self.values.levels if isinstance(self.values, Factor) else ()

    @property
    def suffixes(self) -> tuple[str, ...]:
        """What follows the label in the names of a numeric variable's columns."""
        several = isinstance(self.values, Matrix) and len(self.values.names) > 1
        return self.values.names if several else ("",)  # type: ignore[union-attr]


@dataclass(frozen=True)
class Frame:
    scope: Scope
    subset: RowOption
    weights_option: RowOption
    rows: Mask | None  # which of the data's rows are fitted; None for all
    response: Variable
    variables: dict[str, Variable]  # the predictors
    offsets: dict[str, Variable]
    weights: Floats | None
    n_outside_subset: int
    missing: dict[str, int]  # for each variable that cost rows, how many it lacks
    notes: tuple[str, ...]
    cache: dict[Any, Any] = field(default_factory=dict)  # of what is derived from these rows alone

    @property
    def y(self) -> Floats:
        return self.response.values  # type: ignore[return-value]

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_incomplete(self) -> int:
        return 0 if self.rows is None else len(self.rows) - self.n_outside_subset - self.n_rows

    @cached_property
    def index(self) -> pd.Index:
        index: pd.Index = self.scope.index
        return index if self.rows is None else index[self.rows]

    @cached_property
    def offset(self) -> Floats | None:
        return total_offset([offset.values for offset in self.offsets.values()])

    @cached_property
    def predictors(self) -> Predictors:
        return as_predictors({label: v.values for label, v in self.variables.items()}, self.n_rows)

    def column(self, label: str) -> Vector:
        """One of the variables' `inputs`, on the fitted rows."""
        return self.restrict(self.scope.columns[label].vector)

    def restrict(self, vector: Vector) -> Vector:
        """From all of the data's rows to the fitted ones, without the levels that they lack."""
        return _drop_levels("This", vector if self.rows is None else take(vector, self.rows))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"cache": {}}


def total_offset(offsets: list[Vector]) -> Floats | None:
    return np.sum([as_numbers(offset) for offset in offsets], axis=0) if offsets else None


def as_predictors(vectors: dict[str, Vector], n_rows: int) -> Predictors:
    return Predictors(
        n_rows,
        {label: v.codes for label, v in vectors.items() if isinstance(v, Factor)},
        {
            label: list(v.values.T) if isinstance(v, Matrix) else [v]
            for label, v in vectors.items()
            if not isinstance(v, Factor)
        },
    )


def build_frame(formula: Formula, scope: Scope, subset: RowOption, weights: RowOption) -> Frame:
    """As in R: evaluate on all rows, apply the subset, drop incomplete rows, then unused levels."""
    response_label = deparse.deparse(formula.response)
    nodes = {response_label: formula.response, **formula.variables, **formula.offsets}
    pending = {label: _Pending(label, node, scope) for label, node in nodes.items()}
    n = len(scope.index)  # type: ignore[arg-type]
    weighting = None if weights is None else _Pending("weights", weights, scope)
    everything = [*pending.values(), *filter(None, [weighting])]

    notes: list[str] = []
    rows = None if subset is None else _subset_rows(subset, scope, notes)
    n_outside = 0 if rows is None else n - int(rows.sum())
    rows, missing = _complete_rows(everything, rows, n)

    in_terms = {label for term in formula.terms for label in term}
    response = (
        pending[response_label].as_numbers("the response must be numeric").finish(rows, notes)
    )
    variables = {
        label: _check_predictor(pending.pop(label).as_predictor(notes).finish(rows, notes))
        for label in formula.variables
        if label in in_terms
    }
    offsets = {
        label: pending[label].as_numbers("an offset must be numeric").finish(rows, notes)
        for label in formula.offsets
    }
    w = None if weighting is None else _weights(weighting, rows, notes)
    return Frame(
        scope.within({}),
        subset,
        weights,
        rows,
        response,
        variables,
        offsets,
        w,
        n_outside,
        missing,
        tuple(dict.fromkeys(notes)),
    )


class _Pending:
    """A variable on all of the data's rows, before it is known which are fitted."""

    def __init__(self, label: str, given: RowOption, scope: Scope) -> None:
        self.label, self.scope = label, scope
        self.node = (
            given if isinstance(given, Node) else Node("name", label, (), label, 0, len(label))
        )
        self.evaluation = Evaluation(scope)
        value = self.evaluation.run(given) if isinstance(given, Node) else given
        if not isinstance(given, Node):
            scope.check_aligned(label, value)
        try:
            self.vector = as_vector(value)
            self._check_length(value)
        except LmError:
            name = self.node.value if self.node.kind == "name" else None
            if (
                name
                and isinstance(given, Node)
                and not isinstance(value, Column)
                and scope.table is not None
            ):
                # A notebook variable of that name hid the real mistake.
                hidden = scope.unknown(name)
                problem = f"{hidden.problem} The notebook's {name} doesn't have one value a row."
                error = LmError(problem, hidden.fix)
            raise error.locate(self.node) from None
        self.clean = is_clean(self.vector)

    def _check_length(self, value: Any) -> None:
        size = length(self.vector)
        if self.scope.index is None and size > 1:
            self.scope.index = pd.RangeIndex(size)
        n = None if self.scope.index is None else len(self.scope.index)
        if size != n or np.isscalar(value):
            rows = "" if n is None else f", but the data has {count(n, 'row')}"
            raise LmError(
                f"{self.label} has {count(size, 'value')}{rows}.", "Give one value for each row."
            )

    def as_numbers(self, role: str) -> _Pending:
        if isinstance(self.vector, Factor) and self.vector.kind != "logical":
            raise not_numbers(self.label, self.vector, role).locate(self.node)
        try:
            self.vector = as_numbers(self.vector)
        except LmError as error:
            raise error.locate(self.node) from None
        return self

    def as_predictor(self, notes: list[str]) -> _Pending:
        if isinstance(self.vector, Factor) and self.vector.kind == "text":
            try:
                notes += check_text(self.label, self.vector)
            except LmError as error:
                raise error.locate(self.node) from None
        return self

    def finish(self, rows: Mask | None, notes: list[str]) -> Variable:
        evaluation, vector = self.evaluation, self.vector
        del self.vector  # so that only one variable at a time is held twice
        if evaluation.needs_fitted_rows and rows is not None:
            evaluation = Evaluation(self.scope, fitted_rows=rows)
            again = as_vector(evaluation.run(self.node))
            vector = again if isinstance(vector, (Factor, Matrix)) else as_numbers(again)
            self.clean = False
        vector = vector if rows is None else take(vector, rows)
        if not (self.clean or is_clean(vector)):
            values = vector.values if isinstance(vector, Matrix) else as_numbers(vector)[:, None]
            raise not_finite(self.label, self.node, int((~np.isfinite(values)).any(axis=1).sum()))
        notes += evaluation.notes
        for column in evaluation.inputs.values():
            notes += () if column.is_date and isinstance(vector, Factor) else column.notes
        try:
            vector = _drop_levels(self.label, vector)
        except LmError as error:
            raise error.locate(self.node) from None
        inputs = tuple(evaluation.inputs)
        return Variable(
            self.label, self.node, vector, inputs, evaluation.memory, evaluation.calls_python
        )


def not_finite(label: str, node: Node, n_rows: int) -> LmError:
    fix = "Correct those values, or leave their rows out."
    if any("log" in (part.function or "") for part in node.walk()):
        fix = "The log needs values above 0. Leave the other rows out, or for zeros use log1p."
    return LmError(f"{label} is infinite or undefined in {count(n_rows, 'row')}.", fix, node)


def _drop_levels(label: str, vector: Vector) -> Vector:
    if not isinstance(vector, Factor):
        return vector
    used = vector.used_levels()
    if len(used) > limits.COLUMNS:
        raise too_many_levels(label, len(used))
    return vector.recode(sorted(used, key=sort_key) if vector.kind == "text" else used)


def _subset_rows(subset: RowOption, scope: Scope, notes: list[str]) -> Mask:
    evaluation = Evaluation(scope)
    at = subset if isinstance(subset, Node) else None
    if at is None:
        scope.check_aligned("subset", subset)
    value = subset if at is None else evaluation.run(at)
    try:
        rows = as_condition(value).codes == 1
    except LmError:
        raise LmError(
            "subset must be a condition that is TRUE or FALSE in each row.",
            'Write one such as x > 2 & g == "a". To pick rows by position, use data=d.iloc[:8].',
            at,
        ) from None
    n = len(scope.index)  # type: ignore[arg-type]
    if len(rows) != n:
        problem = f"subset has {count(len(rows), 'value')}, but the data has {count(n, 'row')}."
        raise LmError(problem, "Give one TRUE or FALSE for each row.", at)
    notes += evaluation.notes
    if n and not rows.any():
        raise LmError("No row meets the subset.", " ".join(notes) or "Check its condition.", at)
    return rows


def _complete_rows(
    variables: list[_Pending], rows: Mask | None, n: int
) -> tuple[Mask | None, dict[str, int]]:
    missing = {}
    complete = rows
    undefined = []
    for variable in variables:
        if variable.clean:
            continue
        lacking = is_missing(variable.vector)
        if variable.evaluation.undefined is not None:
            undefined.append((variable, lacking & variable.evaluation.undefined))
            lacking &= ~variable.evaluation.undefined
        if lost := np.count_nonzero(lacking if rows is None else lacking & rows):
            missing[variable.label] = int(lost)
            complete = ~lacking if complete is None else complete & ~lacking
    for variable, where in undefined:
        if not isinstance(variable.vector, (Factor, Matrix)):
            where |= np.isinf(variable.vector)
        if n_bad := np.count_nonzero(where if complete is None else where & complete):
            raise not_finite(variable.label, variable.node, int(n_bad))
    if n == 0:
        raise LmError("The data has no rows.", "Check how it was read or filtered.")
    if complete is not None and not complete.any():
        causes = [f"{label} is missing in {count(lost, 'row')}" for label, lost in missing.items()]
        raise LmError(
            f"No complete rows are left: {listing(causes)}.",
            "Leave out the variable that lacks the most, or fill in its values.",
        )
    return (None if complete is None or complete.all() else complete), missing


def _check_predictor(variable: Variable) -> Variable:
    if len(variable.levels) == 1:
        raise LmError(
            f'{variable.label} has only one level, "{variable.levels[0]}", in the rows that are '
            "fitted, so there is nothing to compare.",
            "Remove it from the formula, or include rows with other levels.",
            variable.node,
        )
    return variable


def _weights(pending: _Pending, rows: Mask | None, notes: list[str]) -> Floats:
    weights = as_numbers(pending.as_numbers("weights must be numeric").finish(rows, notes).values)
    name = pending.node.text
    if negative := int(np.count_nonzero(weights < 0)):
        raise LmError(
            f"Weights can't be negative, but {name} is, in {count(negative, 'row')}.",
            "Correct those values, or leave their rows out with subset=.",
            pending.node,
        )
    if not weights.any():
        raise LmError(f"{name} is 0 in every row.", "Give some rows a weight.", pending.node)
    return weights
