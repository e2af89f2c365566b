"""What each coefficient estimates, as weights on cell means or on cell slopes.

A term's columns are Kronecker products of its factors' codes. So the weights that pick out one
coefficient are a Kronecker product too, of rows of the factors' hypothesis matrices, and the
grid of all cells is not needed to find them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmmagic.core.arrays import Floats, Ints
from lmmagic.core.cells import find_cells
from lmmagic.core.design import Predictors, Product, column_order
from lmmagic.formula.terms import Term
from lmmagic.regression import Regression

_MOST_SOLVED = 1_000_000  # cells × columns, where aliasing makes the weights a matter of solving


class Context(NamedTuple):
    """What the coefficients of one term depend on, besides the term's own variables."""

    term: Term  # empty for the intercept
    columns: range
    contrasts: set[str]  # its factors that are coded by contrasts
    picks: list[tuple[int, ...]]  # for each column, the level, contrast or column of each variable
    at_reference: list[str]  # factors that enter with their intercept's weights
    at_zero: list[str]  # covariates that must be 0


class CellWeights(NamedTuple):
    """Weights on the cells that have data."""

    codes: dict[str, Ints]
    weights: Floats


class Tangle(NamedTuple):
    """A coefficient that took over the work of dropped columns."""

    cells: CellWeights | None  # its weights, where they are no longer its term's usual ones
    usual: bool
    carries: list[int]  # dropped columns of other covariates that it stands in for


def contexts(regression: Regression) -> Iterator[Context]:
    factors, terms = regression.codings, regression.terms
    holding = defaultdict(list)
    for term in terms:
        for label in term:
            holding[label].append(term)
    order = {label: place for place, label in enumerate(regression.formula.variables)}

    def context(term: Term, columns: slice, contrasts: set[str], widths: list[int]) -> Context:
        covariates = {label for label in term if label not in factors}
        # Only terms with all of these survive the differences and slopes that this one takes.
        needed = covariates | contrasts
        reference: set[str] = set()
        zero: set[str] = set()
        for other in holding[min(needed)] if needed else terms:
            if needed.issubset(other):
                extra = {label for label in other if label not in term}
                numeric = extra - factors.keys()
                (zero if numeric else reference).update(numeric or extra)
        at_reference, at_zero = (sorted(x, key=order.__getitem__) for x in (reference, zero))
        span = range(columns.start, columns.stop)
        return Context(term, span, contrasts, column_order(widths), at_reference, at_zero)

    if regression.design.intercept:
        yield context((), slice(0, 1), set(), [])
    for position, term in enumerate(terms):
        widths = list(map(len, regression.suffixes(position)))
        yield context(
            term, regression.term_columns[position], regression.contrast_coded[position], widths
        )


def level_weights(
    regression: Regression, context: Context, pick: tuple[int, ...]
) -> dict[str, Floats]:
    """One coefficient's weights on the levels of each factor that matters to it."""
    own = dict(zip(context.term, pick, strict=True))
    weights = {}
    for label, coding in regression.codings.items():
        if label in context.contrasts:
            weights[label] = coding.hypotheses[own[label] + 1]
        elif label in own:
            weights[label] = np.eye(1, len(coding.levels), own[label])[0]
        elif label in context.at_reference:
            weights[label] = coding.hypotheses[0]
    return weights


def tangles(regression: Regression) -> dict[int, Tangle]:
    """The kept columns whose meaning changed when aliased columns were dropped."""
    fit, design = regression.fit, regression.design
    if fit.rank == design.width:
        return {}
    dropped = np.flatnonzero(fit.aliased)
    involved = np.abs(fit.aliases) * fit.column_norms[:, None] > 1e-7 * fit.column_norms[dropped]
    product = np.concatenate([term.products for term in design.terms])
    solved: dict[int, dict[int, CellWeights]] = {}
    found = {}
    for j in np.flatnonzero(involved.any(axis=1)).tolist():
        others = dropped[involved[j]]
        same = product[others] == product[j]
        if same.any() and product[j] not in solved:
            linked = involved[:, product[dropped] == product[j]].any(axis=1)
            columns = np.flatnonzero(np.isin(product, product[linked]) & ~fit.aliased)
            products = [design.products[place] for place in set(product[columns].tolist())]
            solved[product[j]] = _solve(regression, columns, design.products[product[j]], products)
        cells = solved[product[j]].get(j) if same.any() else None
        found[j] = Tangle(cells, not same.any(), others[~same].tolist())
    return found


def _solve(
    regression: Regression, columns: Ints, shared: Product, products: list[Product]
) -> dict[int, CellWeights]:
    """The weights for these columns, by inverting their rows of codes.

    A covariate beyond the `shared` ones must follow from the cell, as x does from factor(x).
    """
    design, reduction, known = regression.design, regression.reduction, regression.frame.predictors
    own = {
        label
        for j in set(regression.assign[columns].tolist())
        if j
        for label in regression.terms[j - 1]
    }
    every = reduction.cells
    counted = np.flatnonzero(reduction.values[0, : len(every)])  # cells that have weight
    codes = {x: every.codes[x][counted] for x in regression.codings if x in own}
    cells = find_cells(codes, len(counted))
    if len(cells) * design.width > _MOST_SOLVED or any(set(shared) - set(x) for x in products):
        return {}
    anywhere, ones = np.zeros(len(cells), int), np.ones(len(cells))
    covariates = {label: [ones] * len(values) for label, values in known.covariates.items()}
    for label, k in set().union(*products) - set(shared):
        values = known.covariates[label][k]
        in_cells = values[every.example[counted[cells.example]]]
        expected = np.full(len(every), np.nan)
        expected[counted] = in_cells[cells.of_row]
        if (np.abs(values - expected[every.of_row]) > 1e-9 * np.abs(in_cells).max()).any():
            return {}
        covariates[label][k] = in_cells
    factors = {label: cells.codes.get(label, anywhere) for label in regression.codings}
    predictors = Predictors(len(cells), factors, covariates)
    inverse = np.linalg.pinv(design.matrix(predictors)[:, columns])
    inverse[np.abs(inverse) < 1e-10] = 0
    return {
        j: CellWeights(cells.codes, row) for j, row in zip(columns.tolist(), inverse, strict=True)
    }


def cell_names(regression: Regression, codes: dict[str, Ints]) -> list[str]:
    """'B:IRON' for each cell."""
    levels = [np.array(regression.codings[label].levels, object)[at] for label, at in codes.items()]
    return [":".join(cell) for cell in zip(*levels, strict=True)] if levels else ["all rows"]
