"""An F test worked out by hand: two models, their residuals, and the same F by two routes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from lmmagic.analysis.linear import f_p_value
from lmmagic.analysis.sums_of_squares import TermTests, columns_of
from lmmagic.core.ols import sequential_effects
from lmmagic.display import numbers
from lmmagic.display.blocks import Block, Column, Equations, Fold, Heading, Paragraph, Table
from lmmagic.display.numbers import Style
from lmmagic.display.result import Result
from lmmagic.formula.terms import contrast_coded
from lmmagic.regression import Regression
from lmmagic.words import listing

_MOST_TERMS = 20


class Stage(NamedTuple):
    formula: str
    rss: float
    df_residual: int


class Step(NamedTuple):
    title: str
    smaller: Stage
    larger: Stage
    full: Stage  # whose residuals measure the noise
    total: float

    @property
    def sum_sq(self) -> float:
        return max(self.smaller.rss - self.larger.rss, 0)

    @property
    def df(self) -> int:
        return self.smaller.df_residual - self.larger.df_residual

    @property
    def statistic(self) -> float:
        if not (self.df and self.full.rss):
            return math.nan
        return self.sum_sq / self.df / (self.full.rss / self.full.df_residual)

    @property
    def p_value(self) -> float:
        return float(f_p_value(self.statistic, self.df, self.full.df_residual))


def stage_of(regression: Regression) -> Stage:
    return Stage(regression.formula.text, regression.fit.rss, regression.fit.df_residual)


def term_steps(regression: Regression, tests: TermTests) -> Steps:
    """The whole model against the grand mean, then each term as its table tests it."""
    fit, formula, full = tests.regression.fit, regression.formula, stage_of(regression)
    null = Stage(formula.spelled_out([]), fit.total, fit.nobs - formula.intercept)
    steps = [Step("the whole model", null, full, full, fit.total)]
    for position in range(min(len(formula.terms), _MOST_TERMS) if len(formula.terms) > 1 else 0):
        before = tests.adjusted_for(position)
        kept, effects = sequential_effects(fit, columns_of(tests.regression, before))
        explained = effects[formula.intercept :]
        texts = [_described(regression, sorted(x)) for x in (before, [*before, position])]
        if tests.type == 3:
            texts[0] = f"without the sum-coded columns of {formula.term_labels[position]}"
        smaller = Stage(texts[0], fit.total - float(explained @ explained), fit.nobs - len(kept))
        df, sum_sq = int(tests.df[position]), float(tests.sum_sq[position])
        larger = Stage(texts[1], smaller.rss - sum_sq, smaller.df_residual - df)
        steps.append(Step(formula.term_labels[position], smaller, larger, full, fit.total))
    return Steps(steps)


def _described(regression: Regression, positions: list[int]) -> str:
    """Some of a model's terms: as a formula, unless that would code their factors otherwise."""
    formula = replace(regression.formula, terms=tuple(regression.terms[i] for i in positions))
    coded = [regression.contrast_coded[i] for i in positions]
    if contrast_coded(formula, regression.codings) == coded:
        return formula.spelled_out()
    return f"with only the full model's columns for {listing(formula.term_labels)}"


class Steps(Result):
    """The first step is open and the others are folded."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (
                s.smaller.rss,
                s.larger.rss,
                s.df,
                s.sum_sq,
                s.full.df_residual,
                s.statistic,
                s.p_value,
            )
            for s in self._steps
        ]
        columns = [
            "rss_smaller",
            "rss_larger",
            "df",
            "sum_sq",
            "df_residual",
            "statistic",
            "p_value",
        ]
        return pd.DataFrame(rows, [step.title for step in self._steps], columns)

    def _blocks(self, style: Style) -> list[Block]:
        first, *rest = self._steps
        folds = [Fold(f"The F for {step.title}", _worked(step, style.digits)) for step in rest]
        return [
            Heading(f"The F for {first.title}, step by step"),
            *_worked(first, style.digits),
            *folds,
        ]


def _worked(step: Step, digits: int) -> list[Block]:
    if math.isnan(step.statistic):
        cause = "no residual variation is left" if step.df else "nothing is added"
        return [Paragraph(f"There is no F test here: {cause}.")]
    stages = {"Smaller": step.smaller, "Larger": step.larger}
    if step.larger.df_residual != step.full.df_residual:
        stages["Full"] = step.full
    df, df_residual = step.df, step.full.df_residual
    noise = step.full.rss / df_residual
    spec = numbers.number_format([noise], digits)
    rss = numbers.formatted([stage.rss for stage in stages.values()], spec)
    r2 = numbers.shares([1 - stage.rss / step.total for stage in stages.values()], digits + 1)
    terms = [f"({x})" if x.startswith("-") else x for x in r2]
    table = [
        Column("Model", list(stages), "left"),
        Column("Formula", [stage.formula for stage in stages.values()], "prose"),
        Column("Residual sum of squares", rss),
        Column("Residual df", numbers.wholes(stage.df_residual for stage in stages.values())),
        Column("R²", r2),
    ]
    gained, signal, noise_text = numbers.formatted([step.sum_sq, step.sum_sq / df, noise], spec)
    f = f"= {numbers.statistics([step.statistic], digits + 1)[0]}"
    p = numbers.p_clause(step.p_value, digits)
    lines = [
        ("Explained", [f"{rss[0]} − {rss[1]}", f"= {gained},", f"on {df} df"]),
        ("Signal", [f"{gained} / {df}", f"= {signal}"]),
        ("Noise", [f"{rss[-1]} / {df_residual}", f"= {noise_text}"]),
        ("From mean squares", ["F = signal / noise", f"= {signal} / {noise_text}", f]),
        (
            "From R²",
            [f"F = (({r2[1]} − {terms[0]}) / {df})", f"/ ((1 − {terms[-1]}) / {df_residual})", f],
        ),
        ("Test", [f"F on {df} and {df_residual} df,", p]),
    ]
    negative = Paragraph("R² is negative for a model that fits worse than the mean.", "caption")
    return [Table(table), Equations(lines), *[negative] * (terms != r2)]
