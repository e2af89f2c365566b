"""The recipes of the simulated data sets. `python -m tests.simulations` writes their CSV files.

RandomState's stream is frozen, so every version of numpy draws the same numbers.
"""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from lmmagic import datasets


def _grid(**columns):
    return pd.DataFrame(itertools.product(*columns.values()), columns=list(columns))


def reaction():
    """Twelve subjects, each with 20 trials in each of four kinds of scene."""
    random = np.random.RandomState(7)
    data = _grid(subject=range(1, 13), far=[0, 1], cluttered=[0, 1], trial=range(20))
    pace = random.normal(0, 45, 12)[data.subject - 1]
    mean = 490 + 30 * data.far + 70 * data.cluttered + 40 * data.far * data.cluttered + pace
    noise = random.gamma(9, 35, len(data)) - 9 * 35  # skewed to the right, as reaction times are
    return data.drop(columns="trial").assign(rt=(mean + noise).round().astype(int))


def fertiliser():
    """Five groups of ten, scaled to sums of squares of 786.82 in all and 435.30 within groups."""
    random = np.random.RandomState(3)
    between = np.repeat([-3.0, 0.1, -1.9, 4.0, 0.8], 10)
    within = random.normal(size=(5, 10))
    within = (within - within.mean(axis=1, keepdims=True)).ravel()
    between *= np.sqrt((786.82 - 435.30) / (between @ between))
    within *= np.sqrt(435.30 / (within @ within))
    # Five decimals keep both sums, and so R² and F, to the digits that a table shows.
    return pd.DataFrame(
        {"blend": np.repeat(list("ABCDE"), 10), "height": (30 + between + within).round(5)}
    )


def priming():
    """Thirty adults in each of three conditions. Age slows the unrelated condition most."""
    random = np.random.RandomState(5)
    condition = np.repeat(["related", "neutral", "unrelated"], 30)
    age = random.randint(20, 71, 90)
    at_45, per_year = np.repeat([520, 560, 620], 30), np.repeat([2, 2, 4.5], 30)
    rt = at_45 + per_year * (age - 45) + random.normal(0, 35, 90)
    return pd.DataFrame({"condition": condition, "age": age, "rt": rt.round().astype(int)})


RECIPES = {"reaction": reaction, "fertiliser": fertiliser, "priming": priming}

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        path = Path(datasets.__file__).with_name(f"{name}.csv")
        recipe().to_csv(path, index=False, lineterminator="\n")
