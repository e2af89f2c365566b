"""Put the same questions to R and to lmmagic.

To record R's answers for the bundled data: python -m tests.inference.oracle
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import lmmagic
from lmmagic import anova, datasets, emmeans, emtrends
from tests.inference.cases import BUNDLED

RECORDED = Path(__file__).with_name("answers.json")
_TESTS = {"levene": "Levene", "breusch_pagan": "Breusch–Pagan", "shapiro": "Shapiro–Wilk"}


def ask_r(rscript, cases, tables):
    """For each case, a list with R's answer to each of its asks."""
    with tempfile.TemporaryDirectory() as name:
        folder, jobs = Path(name), []
        for i, (case, table) in enumerate(zip(cases, tables, strict=True)):
            table.to_csv(folder / f"{i}.csv", index=False)
            factors = table.select_dtypes(exclude="number")
            levels = {x: list(factors[x].astype("category").cat.categories) for x in factors}
            jobs.append({**case, "file": str(folder / f"{i}.csv"), "levels": levels})
        (folder / "cases.json").write_text(json.dumps(jobs))
        script = Path(__file__).with_name("answers.R")
        subprocess.run([rscript, script, folder / "cases.json", folder / "out.json"], check=True)
        return json.loads((folder / "out.json").read_text())


def our_answer(model, ask):
    what = ask["what"]

    def options(*names):
        return {name: ask[name] for name in names if name in ask}

    if what == "anova":
        return anova(model, type=ask["type"]).to_frame().iloc[:-1]
    if what.endswith("_squared"):
        function = getattr(lmmagic, what)
        return function(model, **options("partial", "type", "level", "alternative")).to_frame()
    if what == "influence":
        table = model.influence()
        return table[table["hat"] > 0].head(ask.get("rows", 12))  # R omits rows without weight
    if what == "robust":
        return model.summary(vcov=ask["vcov"]).to_frame().dropna(subset="estimate")
    if what == "vif":
        return model.vif()
    if what in _TESTS:
        return model.diagnostics().to_frame().loc[[_TESTS[what]]]
    function = emtrends if "var" in ask else emmeans
    means = function(model, **options("specs", "by", "at", "var", "vcov"))
    if what == "pairs":
        return means.pairs(**options("adjust", "reverse")).to_frame()
    return (means if what == "means" else means.joint_tests()).to_frame()


def assert_agrees(model, ask, expected):
    ours = our_answer(model, ask)
    for name, values in expected.items():
        message = f"{name} of {ask} for {model.formula}"
        if name == "contrast":
            assert list(ours[name]) == values, message
            continue
        # R finds these by search or by quadrature, and older scipy has Shapiro–Wilk in float32.
        searched = (
            (ask["what"].endswith("_squared") and name != "estimate")
            or (ask.get("adjust") == "tukey" and name in ("p_value", "conf_low"))
            or ask["what"] == "shapiro"
        )
        rtol, atol = (1e-5, 1e-4) if searched or "step" in ask else (1e-7, 1e-10)
        np.testing.assert_allclose(
            ours[name], pd.Series(values, dtype=float), rtol, atol, err_msg=message
        )


if __name__ == "__main__":
    answers = ask_r("Rscript", BUNDLED, [datasets.load(case["data"]) for case in BUNDLED])
    lines = (json.dumps(answer, separators=(",", ":")) for answer in answers)
    RECORDED.write_text("[\n" + ",\n".join(lines) + "\n]\n")
