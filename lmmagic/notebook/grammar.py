"""The one grammar of the magics: an R argument list on the line, and statements in the body."""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lmmagic.errors import LmError, nearest, unknown_argument
from lmmagic.syntax.lexer import Token, tokenize
from lmmagic.syntax.parser import Node, parse_tokens

MODEL_OPTIONS = ("data", "subset", "weights", "contrasts", "vcov")
ROW_OPTIONS = ("data", "subset", "weights")
_COMMON = (
    *ROW_OPTIONS,
    "level",
    "digits",
    "stars",
    "interactive",
    "show",
    "plot",
    "x",
    "by",
    "facet",
)
OPTIONS = {
    "lm": (*_COMMON, "contrasts", "vcov"),
    "anova": (*_COMMON, "type", "test", "permutations", "seed"),
}
_OTHER_MODELS = {"glm": "GLM", "lmer": "MixedLM", "glmer": "GEE", "lme": "MixedLM", "gam": "GLMGam"}
_REPORTS = {"summary", "anova", "Anova", "print", "coef", "confint", "plot", "library"}


class Run(NamedTuple):
    """Tokens that are not parsed yet, since they may be Python, as after data=."""

    tokens: list[Token]

    @property
    def source(self) -> str:
        return self.tokens[0].source

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def parse(self) -> Node:
        return parse_tokens(self.tokens)

    def find(self, *operators: str) -> list[int]:
        """The places of these operators outside any bracket."""
        return [i for i, token in _outside_brackets(self.tokens) if _is(token, *operators)]

    @property
    def callee(self) -> str | None:
        """The function's name, if the whole run is one call."""
        head, *rest = self.tokens
        return head.value if head.kind == "name" and rest and Run(rest).is_bracketed else None

    @property
    def is_bracketed(self) -> bool:
        outside = [i for i, _ in _outside_brackets(self.tokens)]
        return (
            _is(self.tokens[0], "(")
            and outside == [0, len(self.tokens) - 1]
            and _is(self.tokens[-1], ")")
        )


@dataclass
class Request:
    """One model that a cell asks for: a formula, or an expression that gives a fitted model."""

    subject: Run
    name: str | None = None  # to bind the model to
    options: dict[str, Run] = field(default_factory=dict)
    base: Run | None = None  # the model in update(base, subject)

    @property
    def is_formula(self) -> bool:
        tokens = self.subject.tokens
        run = Run(tokens[1:-1]) if self.subject.is_bracketed else self.subject
        return bool(run.find("~"))


@dataclass
class Cell:
    magic: str
    requests: list[Request] = field(default_factory=list)
    options: dict[str, Run] = field(default_factory=dict)
    contrasts: list[tuple[Node, Run]] = field(default_factory=list)  # the factor, its coding


def read_cell(magic: str, line: str, body: str = "") -> Cell:
    cell = Cell(magic)
    tokens = [token for token in tokenize(line)[:-1] if token.kind != "newline"]
    while tokens and _is(tokens[-1], ";"):
        tokens.pop()
    if tokens and Run(tokens).callee == "anova" == magic:
        tokens = tokens[1:]
    if tokens and Run(tokens).is_bracketed:
        tokens = tokens[1:-1]
    for argument in _split(tokens):
        _read_argument(cell, argument, cell.options, on_line=True)
    for statement in _statements(tokenize(body)[:-1]):
        _read_statement(cell, statement)
    return cell


def _is(token: Token, *operators: str) -> bool:
    return token.kind == "op" and token.value in operators


def _outside_brackets(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The outermost brackets count as outside."""
    depth = 0
    for i, token in enumerate(tokens):
        depth -= _is(token, ")", "]", "}")
        if depth <= 0:
            yield i, token
        depth += _is(token, "(", "[", "{")


def _split(tokens: list[Token]) -> list[Run]:
    commas = Run(tokens).find(",")
    parts = (tokens[a + 1 : b] for a, b in zip([-1, *commas], [*commas, len(tokens)], strict=True))
    return [Run(part) for part in parts if part]


def _statements(tokens: list[Token]) -> list[Run]:
    """A statement runs on over lines that end or start with an operator."""
    statements: list[list[Token]] = []
    previous = None
    broken = False
    for token in tokens:
        if token.kind == "newline" or _is(token, ";"):
            broken = True
            continue
        joined = previous is not None and (
            not broken
            or (previous.kind == "op" and previous.value not in ")]}")
            or (token.kind == "op" and token.value not in "([{")
        )
        if not joined:
            statements.append([])
        statements[-1].append(token)
        previous, broken = token, False
    return [Run(statement) for statement in statements]


def _assignment(run: Run) -> tuple[Run | None, Run]:
    """What stands before and after the first = or <-, if it comes before any ~."""
    places = run.find("=", "<-", "~")
    if not places or _is(run.tokens[places[0]], "~"):
        return None, run
    arrow = run.tokens[places[0]]
    target, value = run.tokens[: places[0]], run.tokens[places[0] + 1 :]
    if not target or not value:
        side = "after" if target else "before"
        raise LmError(
            f"Something is missing {side} {arrow.value}.", "Complete or remove it.", arrow
        )
    return Run(target), Run(value)


def _read_statement(cell: Cell, statement: Run) -> None:
    target, value = _assignment(statement)
    if target is not None and target.callee == "contrasts":
        arguments = target.parse().args[1:]
        if len(arguments) != 1:
            raise LmError(
                "contrasts(…) takes one factor.", "Write contrasts(f) <- contr.sum.", target
            )
        cell.contrasts.append((arguments[0], value))
        return
    first, *rest = _split(statement.tokens) or [statement]
    before = len(cell.requests)
    _read_argument(cell, first, cell.options, on_line=False)
    for argument in rest:
        name = _assignment(argument)[0]
        own = len(cell.requests) > before and (name is None or name.text in MODEL_OPTIONS)
        _read_argument(
            cell, argument, cell.requests[-1].options if own else cell.options, on_line=True
        )


def _read_argument(cell: Cell, argument: Run, options: dict[str, Run], on_line: bool) -> None:
    target, value = _assignment(argument)
    if target is None:
        request = _request(value)
        follows_formula = bool(cell.requests) and cell.requests[-1].is_formula
        if on_line and follows_formula and request.subject is value and not request.is_formula:
            request.name = ""  # R's second argument: the data, unless it turns out to be a model
        cell.requests.append(request)
        return
    name = target.text
    known = OPTIONS[cell.magic] + (() if options is cell.options else MODEL_OPTIONS)
    if _is_model(value) and name not in ("data", "subset"):  # Python's ~ may stand in those
        request = _request(value)
        request.name = None if name == "formula" else _model_name(target)
        cell.requests.append(request)
    elif name in known and not (name == "x" and value.find("+")):
        _set_option(options, target, value)
    else:
        raise _not_an_option(cell.magic, target, value, on_line)


def _model_name(target: Run) -> str:
    if target.text.isidentifier() and not keyword.iskeyword(target.text):
        return target.text
    example = target.text.replace(".", "_")
    example = example if example.isidentifier() and "." in target.text else "fit"
    raise LmError(
        f"{target.text} can't be the name of a model in Python.",
        f"Use letters, digits and _, as in {example} <- y ~ x.",
        target,
    )


def _is_model(run: Run) -> bool:
    return Request(run).is_formula or run.callee in ("lm", "aov", "update", *_OTHER_MODELS)


def _set_option(options: dict[str, Run], target: Run, value: Run) -> None:
    if target.text in options:
        raise LmError(f"{target.text} is given twice.", "Remove one.", target)
    equals = value.find("=")
    if equals and equals[0] > 1 and value.tokens[equals[0] - 2].kind != "op":
        word = value.tokens[equals[0] - 1]
        raise LmError(
            "A comma is missing between two options.", f"Put one before {word.value}.", word
        )
    options[target.text] = value


def _not_an_option(magic: str, target: Run, value: Run, on_line: bool) -> LmError:
    name = target.text
    other = "lm" if magic == "anova" else "anova"
    if name in OPTIONS[other] and name not in OPTIONS[magic]:
        return LmError(
            f"{name} is an option of %{other}, not of %{magic}.",
            f"Use %{other}, or remove it.",
            target,
        )
    resembles_option = name == "family" or (len(name) > 2 and nearest(name, OPTIONS[magic]))
    has_terms = bool(value.find("+", "*", ":"))
    if (resembles_option and not has_terms) or (on_line and not has_terms and target.start > 0):
        return unknown_argument(f"%{magic} has no option", name, OPTIONS[magic]).locate(target)
    return LmError(
        "A formula is written with ~ between the response and the predictors.",
        f"Write {name} ~ {value.text}",
        Run([*target.tokens, value.tokens[0]]),
    )


def _request(run: Run) -> Request:
    """A bare formula or model, or a pasted call of lm, aov or update."""
    callee = run.callee
    if callee in _OTHER_MODELS:
        raise LmError(
            f"{callee}(…) models are not supported; lmmagic fits ordinary linear models.",
            f"Fit it in R, or with statsmodels' {_OTHER_MODELS[callee]}.",
            run.tokens[0],
        )
    if callee in _REPORTS:
        raise LmError(
            f"{callee}(…) can't stand here: the cell shows its models by itself.",
            "Remove this line. For other tables add show=c(summary, anova), or use %anova.",
            run,
        )
    if callee not in ("lm", "aov", "update"):
        return Request(run)
    positional: list[Run] = []
    options: dict[str, Run] = {}
    for argument in _split(run.tokens[2:-1]):
        target, value = _assignment(argument)
        if target is None or target.text in ("formula", "formula."):
            positional.insert(len(positional) if target is None or callee == "update" else 0, value)
        elif target.text in MODEL_OPTIONS:
            _set_option(options, target, value)
        else:
            raise unknown_argument(
                f"{callee}() has no argument", target.text, MODEL_OPTIONS
            ).locate(target)
    if not positional:
        raise LmError(f"{callee}() needs a formula.", "Write lm(y ~ x, data = d).", run)
    base = positional.pop(0) if callee == "update" and len(positional) > 1 else None
    if len(positional) > 1 + ("data" not in options):
        raise LmError(
            "This argument needs a name.",
            "Join predictors with +, and name the options.",
            positional[-1],
        )
    if len(positional) == 2:
        options["data"] = positional[1]
    return Request(positional[0], None, options, base)
