"""The groups that a reader sees in a model: the cells of its factors and of its 0/1 columns."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmmagic.core.arrays import Ints, Rows
from lmmagic.core.cells import Cells, find_cells
from lmmagic.formula.frame import Frame, Variable
from lmmagic.formula.vectors import Factor
from lmmagic.regression import Regression


class Groups(NamedTuple):
    """The combinations of levels that occur. A model with no grouping has one group."""

    levels: dict[str, tuple[str, ...]]  # by variable
    cells: Cells
    counts: Ints  # rows with a weight of 0 don't count

    @property
    def n_combinations(self) -> int:
        return math.prod(map(len, self.levels.values()))

    def labels(self, variable: str, cells: Rows = slice(None)) -> list[str]:
        return [self.levels[variable][code] for code in self.cells.codes[variable][cells]]

    def as_index(self) -> pd.Index:
        if not self.levels:
            return pd.Index(["all rows"])
        index = pd.MultiIndex(
            list(self.levels.values()), list(self.cells.codes.values()), names=list(self.levels)
        )
        return index if index.nlevels > 1 else index.get_level_values(0)


def find_groups(regression: Regression) -> Groups:
    frame = regression.frame
    key = ("groups", *(variable.label for variable in regression.variables))
    if key not in frame.cache:
        factors = {
            v.label: f for v in regression.variables if (f := _as_factor(frame, v)) is not None
        }
        cells = find_cells({label: f.codes for label, f in factors.items()}, frame.n_rows)
        counts = cells.counts
        if frame.weights is not None:
            counts = np.bincount(cells.of_row[frame.weights > 0], minlength=len(cells))
        frame.cache[key] = Groups({label: f.levels for label, f in factors.items()}, cells, counts)
    return frame.cache[key]


def _as_factor(frame: Frame, variable: Variable) -> Factor | None:
    x = variable.values
    if isinstance(x, np.ndarray) and is_zero_one(frame, variable.label):
        return Factor(x.astype(np.int8), ("0", "1"))
    return x if isinstance(x, Factor) else None


def is_zero_one(frame: Frame, label: str) -> bool:
    """Whether a numeric variable is a yes/no indicator."""
    key = ("zero or one", label)
    if key not in frame.cache:
        x = frame.variables[label].values
        frame.cache[key] = (
            isinstance(x, np.ndarray)
            and set(x[:20].tolist()) <= {0, 1}  # this rules out nearly every measurement
            and 0 < np.count_nonzero(x == 1) == np.count_nonzero(x) < len(x)
        )
    return frame.cache[key]
