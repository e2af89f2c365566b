"""The covariance of the coefficients: classical, or robust to unequal variances (HC0 to HC3)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lmmagic.core.arrays import Floats, Rows, row_blocks
from lmmagic.errors import check_choice
from lmmagic.regression import Regression

KINDS = ("HC0", "HC1", "HC2", "HC3")
LEVERAGE_OF_ONE = 1 - 1e-10


def counted_rows(regression: Regression) -> Rows:
    """The rows with a positive weight."""
    weights = regression.frame.weights
    return slice(None) if weights is None else np.flatnonzero(weights)


def orthonormal_rows(regression: Regression) -> Iterator[tuple[slice, Floats]]:
    """Q of √W X = Q r, a block of rows at a time. A row's squared length is its leverage."""
    frame, design = regression.frame, regression.design
    for rows in row_blocks(frame.n_rows, design.width):
        block = (regression.fit.r_inverse.T @ design.matrix(frame.predictors.take(rows)).T).T
        if frame.weights is not None:
            block *= np.sqrt(frame.weights[rows, None])
        yield rows, block


def check_vcov(kind: object) -> str | None:
    """None stands for the classical covariance."""
    kind = check_choice("vcov", "classical" if kind is None else kind, (*KINDS, "classical"))
    return None if kind == "classical" else kind


def not_robust_notes(kind: str | None) -> list[str]:
    """For a table of F tests on a model whose summary has robust standard errors."""
    if kind is None:
        return []
    return [f"These tests assume equal variances: they don't use {kind}. Model.test(…) does."]


def covariance(regression: Regression, kind: str | None = None) -> Floats:
    """Rows and columns of aliased coefficients are 0."""
    fit = regression.fit
    if kind is None:
        return fit.r_inverse @ fit.r_inverse.T * regression.variance
    residuals = regression.weighted_residuals()
    meat = np.zeros((fit.rank, fit.rank))
    for rows, q in orthonormal_rows(regression):
        scaled = residuals[rows]
        if kind in ("HC2", "HC3"):
            hat = np.einsum("ij,ij->i", q, q)
            room = np.where(hat < LEVERAGE_OF_ONE, 1 - hat, np.nan)
            scaled = scaled / (room if kind == "HC3" else np.sqrt(room))
        q *= scaled[:, None]
        meat += q.T @ q
    if not fit.rss:
        meat[:] = np.nan
    elif kind == "HC1":
        meat *= fit.nobs / fit.df_residual
    return fit.r_inverse @ meat @ fit.r_inverse.T
