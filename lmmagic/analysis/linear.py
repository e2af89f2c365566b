"""Linear functions of the coefficients: predictions, means, contrasts and bands are all this."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special

from lmmagic.core.arrays import Floats, Mask
from lmmagic.core.ols import Fit
from lmmagic.regression import Regression

_ESTIMABLE_TOLERANCE = 1e-6


class Estimates(NamedTuple):
    """NaN marks what the data can't determine."""

    estimate: Floats
    std_error: Floats
    df: int

    @property
    def statistic(self) -> Floats:
        return self.estimate / np.where(self.std_error > 0, self.std_error, np.nan)

    @property
    def p_value(self) -> Floats:
        return 2 * special.stdtr(self.df, -np.abs(self.statistic))

    def interval(self, level: float) -> tuple[Floats, Floats]:
        margin = self.std_error * special.stdtrit(self.df, (1 + level) / 2)
        return self.estimate - margin, self.estimate + margin


def linear_functions(
    regression: Regression,
    rows: Floats,
    offset: Floats | float = 0,
    covariance: Floats | None = None,
) -> Estimates:
    """Estimates of rows @ coefficients + offset. A robust `covariance` replaces the classical."""
    fit = regression.fit
    estimate = rows @ fit.coef + offset
    if covariance is None:
        spread = rows @ fit.r_inverse
        std_error = np.sqrt(np.einsum("ij,ij->i", spread, spread) * regression.error_variance)
    else:
        std_error = np.sqrt(np.maximum(np.einsum("ij,ij->i", rows @ covariance, rows), 0))
    unknown = ~estimable(fit, rows)
    estimate[unknown] = std_error[unknown] = np.nan
    return Estimates(estimate, std_error, fit.df_residual)


def estimable(fit: Fit, rows: Floats) -> Mask:
    """A function is estimable if it obeys the relations that made columns aliased."""
    if fit.rank == len(fit.coef):
        return np.ones(len(rows), bool)
    own = rows[:, fit.aliased]
    # Judged against the sizes that went into the sum, so that units don't matter.
    size = np.abs(rows) @ np.abs(fit.aliases) + np.abs(own)
    size += 1e-3 * fit.column_norms[fit.aliased] / np.sqrt(fit.nobs) * _typical(fit, rows)[:, None]
    return (np.abs(rows @ fit.aliases - own) <= _ESTIMABLE_TOLERANCE * size).all(axis=1)


def _typical(fit: Fit, rows: Floats) -> Floats:
    """Each row's length, where a row of the data has about 1."""
    kept = fit.kept
    return np.linalg.norm(rows[:, kept] / fit.column_norms[kept], axis=1) * np.sqrt(fit.nobs)


def f_p_value(statistic: Floats | float, df: Floats | int, df_residual: int) -> Floats:
    return special.fdtrc(df, df_residual, statistic)
