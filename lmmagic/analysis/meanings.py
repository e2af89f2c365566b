"""Each coefficient's meaning as a plain sentence."""

from __future__ import annotations

from collections import Counter
from functools import cache

from lmmagic.analysis.estimands import Context, Tangle, cell_names, contexts, tangles
from lmmagic.analysis.groups import is_zero_one
from lmmagic.analysis.phrases import (
    Contrast,
    contrast_phrase,
    contrasts_of,
    difference,
    reference_phrase,
    spelled,
)
from lmmagic.formula.frame import Variable
from lmmagic.regression import Regression
from lmmagic.words import listing

_RELABELLING = {
    "factor",
    "as.factor",
    "ordered",
    "as.ordered",
    "relevel",
    "droplevels",
    "C",
    "center",
}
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


def short_name(variable: Variable) -> str:
    """dose for factor(dose)."""
    node = variable.node
    plain = node.kind in ("name", "member") or (
        node.function in _RELABELLING
        and all(x.function in _RELABELLING for x in node.args[1:2] if x.kind != "name")
    )
    name = variable.inputs[0] if plain and len(variable.inputs) == 1 else variable.label
    return name[1:-1] if name[0] == "`" == name[-1] and name.count("`") == 2 else name


class _Writer:
    def __init__(self, regression: Regression) -> None:
        self.regression = regression
        self.frame = regression.frame
        self.names = {v.label: short_name(v) for v in regression.variables}
        numeric = [v for v in regression.variables if not v.is_factor]
        self.uses = Counter(label for variable in numeric for label in variable.inputs)
        self.contrast = cache(lambda x, j: contrast_phrase(self.names[x], regression.codings[x], j))
        self.reference = cache(lambda x: reference_phrase(self.names[x], regression.codings[x]))

    def term(self, context: Context) -> list[str]:
        codings = self.regression.codings
        references = [self.reference(label) for label in context.at_reference]
        at_levels = [words for is_level, words in references if is_level]
        averaged = [words for is_level, words in references if not is_level]
        tail = f", averaged over {listing(averaged, 4)}" if averaged else ""
        tail += self._at_zero(context) + self._held(context)
        switches = {x for x in context.term if x not in codings and is_zero_one(self.frame, x)}
        said = []
        for pick in context.picks:
            contrasts: list[Contrast] = []
            slopes, levels = [], []
            for label, j in zip(context.term, pick, strict=True):
                if label in context.contrasts:
                    contrasts.append(self.contrast(label, j))
                elif label in codings:
                    levels.append(f"{self.names[label]} at {codings[label].levels[j]}")
                elif label in switches:
                    contrasts.append(difference(self.names[label], "1", "0"))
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

    def _is_curve(self, variable: Variable) -> bool:
        """Such a column can't change while the others are held, so it has no slope of its own."""
        return len(variable.suffixes) > 1 or any(self.uses[x] > 1 for x in variable.inputs)

    def _slope(self, slopes: list[tuple[Variable, int]]) -> str:
        if not slopes:
            return ""
        (first, j), *rest = slopes
        slope = f"the slope of {self.names[first.label]}"
        if self._is_curve(first):
            column = f"column {first.suffixes[j]}" if first.suffixes[j] else first.label
            slope = f"the weight of {column} in the curve over {listing(first.inputs)}"
        for variable, j in rest:
            unit = self.names[variable.label] + variable.suffixes[j]
            slope = f"the change in {slope} per unit of {unit}"
        return slope

    def _at_zero(self, context: Context) -> str:
        if len(context.at_zero) > 4:
            others = "the numeric predictors" if not context.term else "what it interacts with"
            few = len(context.at_zero) < len(self.frame.predictors.covariates) and context.term
            return f", with {others if few or not context.term else 'all numeric predictors'} at 0"
        places = []
        for label in context.at_zero:
            variable = self.frame.variables[label]
            node, inputs = variable.node, variable.inputs
            if node.function in ("center", "scale") and len(node.args) == 2:
                places.append(f"the mean of {node.args[1].text}")
            elif len(variable.suffixes) > 1:
                places.append(f"0 in every column of {label}")
            elif not (
                inputs
                and inputs[0] in context.at_zero
                and label.startswith(f"I({inputs[0]}^")
                and label[len(inputs[0]) + 3 : -1].isdigit()
            ):
                places.append(f"{self.names[label]} = 0")
        return f", at {listing(places)}" if places else ""

    def _held(self, context: Context) -> str:
        """The predictors whose values don't matter, so long as they don't change."""
        variables = self.frame.variables
        if not context.contrasts and all(x in self.regression.codings for x in context.term):
            return ""
        named = {*context.term, *context.at_reference, *context.at_zero}
        if len(variables) - len(named) > 20:
            return ", holding the other predictors fixed"
        inputs = {
            x
            for label in named
            if self._is_curve(variables[label])
            for x in variables[label].inputs
        }
        held = [
            name
            for label, variable in variables.items()
            if label not in named and not inputs.intersection(variable.inputs)
            for name in (variable.inputs if self._is_curve(variable) else [self.names[label]])
        ]
        held = list(dict.fromkeys(held))
        if not held:
            return ""
        return f", holding {listing(held) if len(held) < 3 else 'the other predictors'} fixed"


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
            used = tangle.cells.weights.nonzero()[0][:20]
            cells = cell_names(regression, {x: at[used] for x, at in tangle.cells.codes.items()})
            symbol = quantity_symbol(regression, column)
            sentence = (
                spelled(tangle.cells.weights[used], [f"{symbol}[{x}]" for x in cells]) or sentence
            )
        sentence += ", since columns were dropped"
    if tangle.carries:
        names = listing([regression.names[j] for j in tangle.carries], 3)
        sentence += f"; mixed up with {names}, which can't be told apart from it"
    return sentence
