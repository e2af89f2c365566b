"""Each coefficient's meaning as a plain sentence."""

from __future__ import annotations

from collections import Counter
from functools import cache

import numpy as np

from lmmagic.analysis.estimands import CellWeights, Context, Tangle, cell_names, contexts, tangles
from lmmagic.analysis.groups import is_zero_one
from lmmagic.analysis.phrases import (
    Contrast,
    contrast_phrase,
    contrasts_of,
    difference,
    reference_phrase,
    spelled,
)
from lmmagic.analysis.variables import locked_switches, powers, short_name, ties
from lmmagic.formula.frame import Variable
from lmmagic.formula.terms import Term
from lmmagic.regression import Regression
from lmmagic.words import listing

FILLER = "a filler: it completes the coding, and tests nothing that was asked"


def filler_columns(regression: Regression) -> list[int]:
    """The coefficients that involve a column which only completes a coding."""
    first = {x: len(c.columns) - c.fillers for x, c in regression.codings.items() if c.fillers}
    return [
        j
        for context in (contexts(regression) if first else ())
        for j, pick in zip(context.columns, context.picks, strict=True)
        if any(
            label in context.contrasts and label in first and column >= first[label]
            for label, column in zip(context.term, pick, strict=True)
        )
    ]


def sentences(regression: Regression) -> list[str]:
    writer = _Writer(regression)
    said = [sentence for context in contexts(regression) for sentence in writer.term(context)]
    for j, tangle in tangles(regression).items():
        said[j] = _tangled(regression, j, tangle, said[j])
    for j in filler_columns(regression):
        said[j] = FILLER
    for j in regression.fit.aliased.nonzero()[0].tolist():
        said[j] = "can't be estimated"
    return said


class _Writer:
    def __init__(self, regression: Regression) -> None:
        self.regression = regression
        self.frame = regression.frame
        self.names = {v.label: short_name(v) for v in regression.variables}
        self.ties = ties(regression.frame)
        self.holding = {x: [term for term in regression.terms if x in term] for x in self.ties}
        self.contrast = cache(lambda x, j: contrast_phrase(self.names[x], regression.codings[x], j))
        self.reference = cache(lambda x: reference_phrase(self.names[x], regression.codings[x]))

    def term(self, context: Context) -> list[str]:
        codings = self.regression.codings
        references = [self.reference(label) for label in context.at_reference]
        at_levels = [words for is_level, words in references if is_level]
        averaged = [words for is_level, words in references if not is_level]
        tail = f", averaged over {listing(averaged, 4)}" if averaged else ""
        tail += self._conditions(context)
        switches = {x for x in context.term if x not in codings and is_zero_one(self.frame, x)}
        locked = switches and switches & locked_switches(self.frame)
        said = []
        for pick in context.picks:
            contrasts: list[Contrast] = []
            slopes, levels = [], []
            for label, j in zip(context.term, pick, strict=True):
                name = self.names[label]
                if label in context.contrasts:
                    contrasts.append(self.contrast(label, j))
                elif label in codings:
                    levels.append(f"{name} at {codings[label].levels[j]}")
                elif label in locked:
                    contrasts.append(Contrast(name=f"what {name} = 1 adds", joint="to"))
                elif label in switches:
                    contrasts.append(difference(name, "1", "0"))
                else:
                    slopes.append((self.frame.variables[label], j))
            sentence = contrasts_of(self._slope(slopes), contrasts) or self._mean()
            if levels or at_levels:
                sentence += f", with {listing(levels + at_levels)}"
            said.append(sentence + tail)
        return said

    def _mean(self) -> str:
        less = " less the offset" if self.frame.offsets else ""
        return f"the mean of {short_name(self.frame.response)}{less}"

    def _slope(self, slopes: list[tuple[Variable, int]]) -> str:
        if not slopes:
            return ""
        (first, j), *rest = slopes
        slope = f"the slope of {self.names[first.label]}"
        if first.suffixes[j]:
            curve = f"the curve in {listing(first.inputs)}"
            slope = f"the multiplier of column {first.suffixes[j]} of {curve}"
        elif self._is_derived(first):
            slope = f"the multiplier of {first.label}"
            exponents = list((powers(first) or {}).values())
            if exponents == [2]:
                slope = f"the curvature in {first.inputs[0]} ({slope})"
            elif exponents == [1, 1]:
                slope = f"the interaction of {listing(first.inputs)} ({slope})"
        for variable, j in rest:
            unit = self.names[variable.label] + variable.suffixes[j]
            slope = f"the change in {slope} per unit of {unit}"
        return slope

    def _is_derived(self, variable: Variable) -> bool:
        """Such a column can't change while the others are held, so it has no slope of its own."""
        return (
            variable.label in self.ties
            and not variable.is_factor
            and variable.label not in variable.inputs
        )

    def _is_monomial(self, label: str) -> bool:
        variable = self.frame.variables[label]
        return not variable.is_factor and (label in variable.inputs or bool(powers(variable)))

    def _exponents(self, term: Term) -> Counter[str]:
        exponents: Counter[str] = Counter()
        for variable in (self.frame.variables[label] for label in term):
            if not variable.is_factor:
                exponents.update(powers(variable) or [variable.label])
        return exponents

    def _conditions(self, context: Context) -> str:
        """What must be 0, what changes along with this term, and what is held."""
        variables = self.frame.variables
        named = {*context.term, *context.at_reference, *context.at_zero}
        zero = list(context.at_zero)
        apart: list[str] = []
        changing = [x for x in context.term if x in context.contrasts or not variables[x].is_factor]
        for label in changing:
            for other in self.ties.get(label, ()):
                terms = self.holding[other]
                if self._is_monomial(label) and self._is_monomial(other):
                    # Beside I(x * z), x's slope is that at z = 0.
                    exponents = self._exponents(context.term)
                    theirs = (self._exponents(x) for x in terms if context.contrasts.issubset(x))
                    zero += [x for more in theirs if more >= exponents for x in more - exponents]
                elif other not in named and not self._is_derived(variables[label]):
                    apart += map(":".join, terms)
        if len(changing) == 1:
            inputs = set(variables[changing[0]].inputs)
            apart += [x for x, offset in self.frame.offsets.items() if inputs & set(offset.inputs)]
        said = self._at_zero(list(dict.fromkeys(zero)))
        if apart:
            apart = list(dict.fromkeys(apart))
            said += f", apart from what {listing(apart, 3)} add{'s' * (len(apart) == 1)}"
        return said + self._held({*named, *zero}) if changing else said

    def _at_zero(self, labels: list[str]) -> str:
        variables = self.frame.variables
        # With x at 0, I(x * z) is 0 too.
        labels = [
            x
            for x in labels
            if x not in self.ties or set(powers(variables[x]) or ()).isdisjoint(labels)
        ]
        if len(labels) > 4:
            return f", with {listing(labels, 3)} at 0"
        places = []
        for label in labels:
            variable = variables.get(label)
            if variable is None:
                places.append(f"{label} = 0")
            elif variable.node.function in ("center", "scale") and len(variable.node.args) == 2:
                # scale() learns from every row, fitted or not.
                wider = variable.node.function == "scale" and self.frame.rows is not None
                places.append(
                    f"the mean of {variable.node.args[1].text}" + " in all the data" * wider
                )
            elif len(variable.suffixes) > 1:
                places.append(f"0 in every column of {label}")
            else:
                places.append(f"{self.names[label]} = 0")
        return f", at {listing(places)}" if places else ""

    def _held(self, named: set[str]) -> str:
        """The predictors whose values don't matter, so long as they don't change."""
        variables = self.frame.variables
        if len(variables) - len(named) > 20:
            return ", holding the other predictors fixed"
        taken = {x for label in named if label in variables for x in variables[label].inputs}
        held: dict[str, None] = {}
        for label, variable in variables.items():
            if label not in named and not taken.intersection(variable.inputs):
                is_curve = len(variable.suffixes) > 1 or self._is_derived(variable)
                held |= dict.fromkeys(variable.inputs if is_curve else [self.names[label]])
        if not held:
            return ""
        return f", holding {listing(list(held)) if len(held) < 3 else 'the other predictors'} fixed"


def quantity_symbol(regression: Regression, column: int) -> str:
    """μ for a coefficient that is made of means; else what kind of slope it is made of."""
    place = regression.assign[column] - 1 + regression.design.intercept
    term = regression.design.terms[place]
    product = regression.design.products[term.products[column - term.columns.start]]
    variables = regression.frame.variables
    names = [label + variables[label].suffixes[j] for label, j in product]
    return f"slope({':'.join(names)})" if names else "μ"


def _tangled(regression: Regression, column: int, tangle: Tangle, usual: str) -> str:
    sentence = usual
    if not tangle.usual:
        sentence = "a mix of several cells"
        if tangle.cells is not None:
            sentence = _in_cells(regression, column, tangle.cells) or sentence
        sentence += ", since columns were dropped"
    if tangle.carries:
        names = listing([regression.names[j] for j in tangle.carries], 3)
        sentence += f"; mixed up with {names}, which can't be told apart from it"
    return sentence


def _in_cells(regression: Regression, column: int, cells: CellWeights) -> str | None:
    used = cells.weights.nonzero()[0][:20]
    used = used[np.argsort(-cells.weights[used], kind="stable")]
    weights = cells.weights[used]
    names = cell_names(regression, {label: at[used] for label, at in cells.codes.items()})
    symbol = quantity_symbol(regression, column)
    quantity = "the mean" if symbol == "μ" else f"the slope of {symbol[6:-1]}"
    if weights.round(9).tolist() in ([1], [1, -1]):
        return ", minus that ".join(
            [f"{quantity} for {names[0]}", *(f"for {x}" for x in names[1:])]
        )
    return spelled(weights, [f"{symbol}[{name}]" for name in names])
