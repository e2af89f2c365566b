"""Linear models the R way, in Jupyter and in Python. In a notebook: %load_ext lmmagic"""

from __future__ import annotations

from typing import Any

from lmmagic import datasets
from lmmagic.comparing import anova, compare
from lmmagic.contrasts.hypr import hypr
from lmmagic.contrasts.named import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sdif,
    contr_sum,
    contr_treatment,
)
from lmmagic.errors import LmError
from lmmagic.fitting import lm
from lmmagic.inference import emmeans, emtrends, eta_squared, omega_squared
from lmmagic.model import Model

__all__ = [
    "LmError",
    "Model",
    "anova",
    "compare",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sdif",
    "contr_sum",
    "contr_treatment",
    "datasets",
    "emmeans",
    "emtrends",
    "eta_squared",
    "hypr",
    "lm",
    "omega_squared",
]


def load_ipython_extension(shell: Any) -> None:
    from lmmagic.notebook.magics import LmMagics

    shell.register_magics(LmMagics)
