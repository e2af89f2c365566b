"""Unbalanced data, and R as an oracle, for the tests of contrasts."""

import itertools
import json
import os
import subprocess

import numpy as np
import pandas as pd

CODINGS = ["treatment", "sum", "helmert", "sdif", "poly", "SAS"]


def unbalanced(seed, **levels):
    """Two to six rows in every cell, shuffled, with a covariate x and a 0/1 column z."""
    rng = np.random.default_rng(seed)
    cells = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    data = cells.loc[cells.index.repeat(rng.integers(2, 7, len(cells)))]
    data = data.sample(frac=1, random_state=seed).reset_index(drop=True)
    n = len(data)
    return data.assign(y=rng.normal(20, 5, n), x=rng.uniform(1, 9, n), z=rng.integers(0, 2, n))


def ask_r(rscript, code, data=None):
    """The value of R code, which sees `data` as d."""
    read = "" if data is None else 'd <- read.csv(file("stdin"), stringsAsFactors = TRUE); '
    script = f'{read}cat(jsonlite::toJSON({{ {code} }}, digits = NA, na = "null"))'
    done = subprocess.run(
        [rscript, "-e", " ".join(script.split())],
        input="" if data is None else data.to_csv(index=False),
        capture_output=True,
        text=True,
        env=os.environ | {"LANG": "C.UTF-8"},
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
