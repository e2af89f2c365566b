"""A formula's terms. patsy does the algebra; R decides the order, the intercept and the coding."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from patsy import ModelDesc

from lmmagic import limits
from lmmagic.errors import LmError
from lmmagic.syntax import deparse
from lmmagic.syntax.parser import Node, parse

Term = tuple[str, ...]  # the labels of its variables, in order of first appearance in the formula


@dataclass(frozen=True)
class Formula:
    node: Node
    response: Node
    variables: dict[str, Node]  # every one that the right side names, even under a minus
    terms: tuple[Term, ...]
    intercept: bool
    offsets: dict[str, Node]
    notes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return deparse.deparse(self.node)

    @property
    def term_labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    def spelled_out(self, terms: Sequence[Term] | None = None, also: Sequence[str] = ()) -> str:
        """The formula with each term written out, and `also` the variables that only pick rows."""
        parts = [":".join(term) for term in (self.terms if terms is None else terms)]
        right = " + ".join([*parts, *self.offsets]) or "1"
        right += "".join(f" - {label}" for label in also)
        return f"{deparse.deparse(self.response)} ~ {right}" + ("" if self.intercept else " - 1")


def parse_formula(text: object) -> Node:
    if not isinstance(text, str):
        raise LmError(
            f"The formula must be text, not a {type(text).__name__}.",
            'Put it first, in quotes: lm("y ~ x", data).',
        )
    return parse(text)


def read_formula(node: Node, columns: Sequence[str] | None) -> Formula:
    """`columns` are the names that a dot stands for; None where there is no data."""
    response, right = _sides(node)
    reader = _Reader(response, columns)
    found = reader.expand(reader.translate(right, adding=True))
    labels = list(reader.variables)
    response_label = deparse.deparse(response)
    offsets = {label: v for label, v in reader.variables.items() if v.function == "offset"}
    terms = []
    for positions in sorted(found, key=len):
        term = tuple(labels[position] for position in sorted(positions))
        if response_label in term:
            raise LmError(
                f"{response_label} is the response, so it can't be a predictor too.",
                "Remove it from the right side.",
                reader.variables[response_label],
            )
        if not offsets.keys() & term:
            terms.append(term)
    variables = {
        k: v for k, v in reader.variables.items() if k not in offsets and k != response_label
    }
    return Formula(
        node, response, variables, tuple(terms), reader.intercept, offsets, tuple(reader.notes)
    )


def _sides(node: Node) -> tuple[Node, Node]:
    while node.kind == "paren":
        node = node.args[0]
    if not node.is_formula:
        raise LmError("This is not a formula: it has no ~.", "Write response ~ predictors.", node)
    if node.kind == "unary":
        raise LmError("The formula has no response.", f"Write y {node.text[:60]}.", node)
    if len(node.args) > 2:
        raise LmError("A formula has only one ~.", "Join predictors with +.", node.args[2])
    response = node.args[0]
    if response.function == "cbind":
        raise LmError(
            "Models with several responses are not supported.",
            "Fit each response apart. statsmodels has MANOVA, and GLM for binomial counts.",
            response,
        )
    return response, node.args[1]


def updated_formula(old: Formula, change: Node) -> Formula:
    """`change` with each dot replaced by that side of the old formula, then simplified."""
    if change.text == ". ~ .":
        return old
    if not change.is_formula or len(change.args) > 2:
        raise LmError("This is not a formula.", 'Write a change such as ". ~ . - a:b".', change)
    left = deparse.deparse(old.response)
    right = old.spelled_out()[len(left) + 3 :]
    left = f"({left})" if old.response.kind == "chain" and change.args[0].text != "." else left
    new_left = _fill_dots(change.args[0], left) if len(change.args) == 2 else left
    filled = read_formula(parse(f"{new_left} ~ {_fill_dots(change.args[-1], f'({right})')}"), None)
    return replace(read_formula(parse(filled.spelled_out()), None), notes=filled.notes)


def _fill_dots(node: Node, filling: str) -> str:
    pieces, position = [], node.start
    for dot in node.walk():
        if dot.kind == "name" and dot.text == ".":
            pieces += [node.source[position : dot.start], filling]
            position = dot.end
    return "".join([*pieces, node.source[position : node.end]])


def contrast_coded(formula: Formula, factors: Collection[str]) -> list[set[str]]:
    """R's rule: for each term, the factors that get contrasts. The rest get an indicator a level."""
    coded = []
    earlier: dict[str, list[set[str]]] = {}  # the terms so far that hold each variable
    for term in formula.terms:
        whole = set(term)
        coded.append(
            {
                name
                for name in term
                if name in factors
                and (
                    not (rest := whole - {name})
                    or any(rest <= other for other in earlier.get(min(rest), ()))
                )
            }
        )
        for name in term:
            earlier.setdefault(name, []).append(whole)
    if not formula.intercept:
        for term, contrasts in zip(formula.terms, coded, strict=True):
            if first := [name for name in term if name in factors]:
                contrasts.discard(first[0])
                break
    return coded


class _Part(NamedTuple):
    """Part of the right side, in patsy's spelling."""

    code: str
    most_terms: int


_NOTHING = _Part("", 0)


class _Reader:
    """Turns R's right side into patsy's, with a placeholder for each variable."""

    def __init__(self, response: Node, columns: Sequence[str] | None) -> None:
        self.response, self.columns = response, columns
        self.variables: dict[str, Node] = {}
        self.positions: dict[str, int] = {}
        self.intercept = True
        self.notes: list[str] = []

    def expand(self, part: _Part) -> list[list[int]]:
        if not part.code:
            return []
        try:
            terms = ModelDesc.from_formula(part.code).rhs_termlist[1:]
        except RecursionError:
            raise LmError(
                "The formula alternates or multiplies too many times in a row.",
                "Group the terms, as in (a + b + c) - (d + e).",
            ) from None
        return [[int(factor.code[1:]) for factor in term.factors] for term in terms]

    def translate(self, node: Node, adding: bool) -> _Part:
        part = self._translate(node, adding)
        if part.most_terms > limits.TERMS:
            raise LmError(
                f"This would make up to {part.most_terms:,} terms; the limit is {limits.TERMS:,}.",
                "Use fewer variables, or interactions of a lower order.",
                node,
            )
        return part

    def _translate(self, node: Node, adding: bool) -> _Part:
        if node.kind == "paren":
            return self.translate(node.args[0], adding)
        if node.kind == "constant":
            return self._constant(node, adding)
        if node.kind == "name" and node.text == ".":
            return self._dot(node)
        if node.kind == "unary" and node.value in "+-":
            return self._sum((node.value,), node.args, adding)
        if node.kind == "chain" and node.value[0] in "+-":
            return self._sum(("+", *node.value), node.args, adding)
        if node.kind == "chain" and node.value[0] == "^":
            return self._power(node, adding)
        if node.kind == "chain" and {*node.value} <= {"*", "/", ":", "%in%"}:
            return self._product(node, adding)
        _refuse_other_models(node)
        return self._variable(node)

    def _constant(self, node: Node, adding: bool) -> _Part:
        if isinstance(node.value, str):
            fix = f"Write a column's name without quotes: {deparse.name(node.value or 'x')}."
            raise LmError("Text in quotes is not a variable.", fix, node)
        if node.value not in (0, 1):
            raise LmError(
                f"{node.text} can't be a term; only 0 and 1 can, for the intercept.",
                f"For arithmetic write I(…), as in I(2 * x). For a column, write `{node.text}`.",
                node,
            )
        self.intercept = bool(node.value) == adding
        return _NOTHING

    def _variable(self, node: Node) -> _Part:
        label = deparse.deparse(node)
        self.variables.setdefault(label, node)
        return _Part(f"v{self.positions.setdefault(label, len(self.positions))}", 1)

    def _dot(self, node: Node) -> _Part:
        if self.columns is None:
            raise LmError("A dot means the data's other columns.", "Add data=.", node)
        used = {n.value for n in self.response.walk() if isinstance(n.value, str)}
        names = [name for name in self.columns if name not in used]
        return _join([self._variable(_named(name)) for name in names])

    def _sum(self, signs: Sequence[str], operands: Sequence[Node], adding: bool) -> _Part:
        total = _NOTHING
        for sign, run in itertools.groupby(zip(signs, operands, strict=True), lambda x: x[0]):
            part = _join([self.translate(node, adding == (sign == "+")) for _, node in run])
            if sign == "+":
                total = _join([total, part])
            elif total.code and part.code:
                total = _Part(f"({total.code}-{part.code})", total.most_terms)
        return total

    def _product(self, node: Node, adding: bool) -> _Part:
        left, *rest = parts = [self.translate(operand, adding) for operand in node.args]
        for operand, part in zip(node.args, parts, strict=True):
            if not part.code:
                raise LmError(
                    f"{operand.text} has no variable to combine with the others.",
                    f"For arithmetic, write I({node.text[:60]}).",
                    operand,
                )
        for symbol, right in zip(node.value, rest, strict=True):
            m, n = left.most_terms, right.most_terms
            if symbol == "%in%":
                inside = sorted({position for term in self.expand(right) for position in term})
                left = _Part(f"({':'.join([left.code, *(f'v{i}' for i in inside)])})", m)
            else:
                most = {"*": m + n + m * n, "/": m + n, ":": m * n}[symbol]
                left = _Part(f"({left.code}{symbol}{right.code})", most)
            if left.most_terms > limits.TERMS:
                break
        return left

    def _power(self, node: Node, adding: bool) -> _Part:
        base, exponent = node.args[0], node.args[1]
        power = exponent.value if exponent.kind == "constant" else None
        if not isinstance(power, (int, float)) or not 1 <= power < math.inf or power % 1:
            raise LmError(
                "In a formula, ^ crosses terms, and needs a whole number such as 2.",
                f"For a power, write I({node.text[:60]}).",
                exponent,
            )
        part = self.translate(base, adding)
        if part.most_terms == 1 and power > 1:
            self.notes.append(
                f"In a formula, {node.text} crosses {base.text} with itself, which is just "
                f"{base.text}. For the power, write I({deparse.deparse(node)})."
            )
        order = min(int(power), part.most_terms)
        if order < 2:
            return part
        most = sum(math.comb(part.most_terms, j) for j in range(1, min(order, 20) + 1))
        # R's definition, spelled out, because patsy's ** orders the terms otherwise.
        code = "" if most > limits.TERMS else f"({part.code}:" * (order - 1) + part.code
        return _Part(code + ")" * (order - 1), most)


def _named(name: str) -> Node:
    label = deparse.name(name)
    return Node("name", name, (), label, 0, len(label))


def _join(parts: list[_Part]) -> _Part:
    """A sum as a balanced tree, since patsy recurses once for each + in a row."""
    parts = [part for part in parts if part.code]
    if len(parts) < 2:
        return parts[0] if parts else _NOTHING
    left, right = _join(parts[: len(parts) // 2]), _join(parts[len(parts) // 2 :])
    return _Part(f"({left.code}+{right.code})", left.most_terms + right.most_terms)


def _refuse_other_models(node: Node) -> None:
    if node.kind == "chain" and node.value[0] in ("|", "||"):
        raise LmError(
            "Random effects such as (1 | group) are not supported: this is a mixed model.",
            "Fit it with statsmodels' MixedLM or R's lme4, or add the group as a factor. "
            "For 'or', write I(a | b).",
            node,
        )
    if node.function == "Error":
        raise LmError(
            "Error(…) strata are not supported: this is a repeated-measures model.",
            "Fit it with statsmodels' AnovaRM or R's aov, or add the subject as a factor.",
            node,
        )
    if node.is_formula:
        raise LmError("A formula has only one ~.", "Join predictors with +.", node)
    if node.kind == "list":
        raise LmError("Predictors are joined by +.", "Write y ~ a + b.", node)
    if node.kind == "chain" and any(
        part.kind == "chain" and part.value[0] in "+-*/:" for part in node.args
    ):
        raise LmError(
            f"{node.value[0]} takes in all the terms around it, and makes one variable of them.",
            "Put the condition inside I(…), as in y ~ a + I(x > 5).",
            node,
        )
