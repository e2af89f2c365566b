"""Replace n rows by a few rows that give the same least-squares results.

Within a cell, every design column is a multiple of one of a few numeric columns: the constant
and the products of covariates. So the sums of squares and products of [X, y] split in two:

- between cells: one row a cell, its means times the root of its weight;
- within cells: the deviations from those means. Only factors that interact with a covariate
  tell these rows apart, so each group with the same slopes shrinks to its triangular QR factor.

Neither part depends on the codings, so a new coding or fewer terms need no pass over the data.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmmagic.core.arrays import Floats, Ints, Rows, row_blocks, triangular_factor
from lmmagic.core.cells import Cells, find_cells
from lmmagic.core.design import Design, Predictors, Product


@dataclass(frozen=True)
class Reduction:
    products: dict[Product, int]  # each product's row of `values`; the response is the last row
    values: Floats  # products and response × reduced rows, the cells' rows first
    factors: dict[str, Ints]  # level codes of the reduced rows
    slope_factors: frozenset[str]
    cells: Cells
    shift: float  # taken off the response, to keep its digits
    nobs: int  # rows with a positive weight

    def serves(self, design: Design) -> bool:
        """Whether `design` can be fitted on these rows."""
        return (
            all(product in self.products for product in design.products)
            and all(name in self.factors for term in design.terms for name in term.codes)
            and _slope_factors(design) <= self.slope_factors
        )


def reduce_rows(
    design: Design, predictors: Predictors, y: Floats, weights: Floats | None
) -> Reduction:
    n = predictors.n_rows
    factors: dict[str, Ints] = dict(predictors.factors)  # type: ignore[arg-type]
    cells = find_cells(factors, n)
    columns = _Columns(design.products[1:], predictors, y, weights)
    cell_weights, means = _cell_means(columns, cells)

    slope_factors = _slope_factors(design)
    groups = find_cells({name: cells.codes[name] for name in sorted(slope_factors)}, len(cells))
    triangles = list(_within_cells(columns, cells, groups, means))
    group_of_row = np.repeat(np.arange(len(groups)), [len(triangle) for triangle in triangles])

    values = np.zeros((len(columns) + 1, len(cells) + len(group_of_row)))
    between, within = values[:, : len(cells)], values[:, len(cells) :]
    between[0] = np.sqrt(cell_weights)
    means[:-1] += columns.shifts[:-1, None]  # only the response stays shifted
    np.multiply(means, between[0], out=between[1:])
    within[1:] = np.concatenate(triangles).T
    # Deviations have no constant, so the levels of the other factors don't matter to them.
    anywhere = np.zeros(len(groups), np.int8)
    codes = {
        name: np.concatenate([levels, groups.codes.get(name, anywhere)[group_of_row]])
        for name, levels in cells.codes.items()
    }
    nobs = n if weights is None else int(np.count_nonzero(weights))
    places = {product: place for place, product in enumerate(design.products)}
    shift = float(columns.shifts[-1])
    return Reduction(places, values, codes, slope_factors, cells, shift, nobs)


def _slope_factors(design: Design) -> frozenset[str]:
    return frozenset(name for term in design.terms if term.products[0] for name in term.codes)


class _Columns:
    """The products and the response, each less a typical value, which buys digits."""

    def __init__(
        self, products: tuple[Product, ...], predictors: Predictors, y: Floats, w: Floats | None
    ) -> None:
        self.products, self.predictors, self.y, self.weights = products, predictors, y, w
        # A middle one of five spread rows: cheap, and safe from an outlier.
        weighty = np.linspace(0, len(y) - 1, 5).astype(int) if w is None else np.argmax(w)[None]
        samples = np.sort([raw for raw in self.raw(weighty)], axis=1)
        self.shifts: Floats = samples[:, len(weighty) // 2]

    def __len__(self) -> int:
        return len(self.products) + 1

    def raw(self, rows: Rows) -> Iterator[Floats]:
        for product in self.products:
            yield self.predictors.product(product, rows)
        yield self.y[rows]

    def block(self, rows: Rows) -> Floats:
        size = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
        block = np.empty((len(self), size))
        for out, raw, shift in zip(block, self.raw(rows), self.shifts, strict=True):
            np.subtract(raw, shift, out=out)
        return block


def _cell_means(columns: _Columns, cells: Cells) -> tuple[Floats, Floats]:
    weights = columns.weights
    sums = np.zeros((len(columns), len(cells)))
    # With many cells, blocks smaller than the table of sums would cost more than they save.
    width = len(columns) if len(cells) < 2_000 else 0
    for rows in row_blocks(len(columns.y), width):
        block = columns.block(rows)
        if weights is not None:
            block *= weights[rows]
        if len(cells) == 1:
            sums[:, 0] += block.sum(axis=1)
            continue
        cell = cells.of_row[rows].astype(np.intp)
        for total, column in zip(sums, block, strict=True):
            total += np.bincount(cell, column, len(cells))
    totals = cells.counts if weights is None else np.bincount(cells.of_row, weights, len(cells))
    return totals.astype(float), sums / np.where(totals > 0, totals, 1)


def _within_cells(
    columns: _Columns, cells: Cells, groups: Cells, means: Floats
) -> Iterator[Floats]:
    """For each group of cells with the same slopes, the triangular factor of its deviations."""
    order = None
    if len(groups) > 1:
        order = np.argsort(groups.of_row.take(cells.of_row), kind="stable")

    def deviations(start: int, size: int) -> Iterator[Floats]:
        for part in row_blocks(size, len(columns), start):
            rows = part if order is None else order[part]
            block = columns.block(rows)
            block -= means if len(cells) == 1 else means.take(cells.of_row[rows], axis=1)
            if columns.weights is not None:
                block *= np.sqrt(columns.weights[rows])
            yield block.T

    start = 0
    for size in np.bincount(groups.of_row, cells.counts).astype(int).tolist():
        if size <= len(columns):  # already as few rows as a triangle has
            yield np.concatenate(list(deviations(start, size)))
        else:
            yield triangular_factor(deviations(start, size), len(columns))
        start += size
