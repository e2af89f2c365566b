"""The coefficients' values and names, as plots print them."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from lmmagic.analysis.margin_notes import plain_name
from lmmagic.core.arrays import Floats
from lmmagic.plots.rows import NOISE
from lmmagic.regression import Regression


def printed_values(regression: Regression) -> Floats:
    """A coefficient that adds only rounding noise to the fit is 0, whatever its column's units."""
    fit = regression.fit
    adds = np.abs(fit.coef) * fit.column_norms
    is_noise = adds <= NOISE * adds.max(initial=math.sqrt(fit.total))
    return np.where(is_noise & ~fit.aliased, 0.0, regression.coef)


def spellings(regression: Regression) -> Iterator[list[str]]:
    """Ever shorter names: factor(cyl)6, cyl 6, and 6 if that still tells them apart."""
    yield regression.names
    for names in (
        regression.names_by(lambda x, end: f"{plain_name(regression, x)} {end}".strip()),
        regression.names_by(lambda x, end: end if x in regression.codings else x + end),
    ):
        if len(set(names)) == len(names):
            yield names
            yield [name.replace("(Intercept)", "(Int.)") for name in names]
