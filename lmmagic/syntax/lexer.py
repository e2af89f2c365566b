"""Typed text to tokens that remember where they stood."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from lmmagic import limits
from lmmagic.errors import LmError


class Token(NamedTuple):
    kind: str  # name, backticked, number, string, op, newline, other or end
    value: str
    source: str
    start: int
    end: int


_NAME = r"(?:[^\W\d]|\.)[\w.\u0300-\u036f]*"
_TOKEN = re.compile(
    rf"""
      (?P<skip>(?:[^\S\n]|[\u200b\ufeff])+|\#[^\n]*|\\\r?\n)
    | (?P<newline>\n)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    | (?P<name>{_NAME})
    | (?P<backticked>`(?:[^`\\]|\\.)+`)
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[“”„][^“”"\n]*[“”"]|[‘’][^‘’'\n]*[‘’'])
    | (?P<op><-|<=|>=|==|!=|&&|\|\||\*\*|//|::|%[A-Za-z*/>]*%
        |[-+*/^:~%<>=!&|$,;()\[\]{{}}∼˜～⁓−–—×∗≤≥≠←ˆ])
    | (?P<other>.)
    """,
    re.VERBOSE | re.DOTALL,
)
# What slides and word processors turn operators into, and R's own synonyms.
_PLAIN = (
    dict.fromkeys("∼˜～⁓", "~")
    | dict.fromkeys("−–—", "-")
    | {"×": "*", "∗": "*", "≤": "<=", "≥": ">=", "≠": "!=", "←": "<-", "ˆ": "^", "**": "^"}
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_PLAIN_NAME = re.compile(rf"(?!\.[0-9]){_NAME}")


def tokenize(source: str) -> list[Token]:
    """All tokens, closed by an `end` token. Line breaks inside brackets are left out."""
    if len(source) > limits.TEXT_LENGTH:
        raise LmError(
            f"This text has {len(source):,} characters; the limit is {limits.TEXT_LENGTH:,}.",
            "Write y ~ . to use every other column of the data.",
        )
    tokens = []
    depth = 0
    for match in _TOKEN.finditer(source):
        kind, value = match.lastgroup or "", match.group()
        if kind == "skip" or (kind == "newline" and depth > 0):
            continue
        if kind == "op":
            value = _PLAIN.get(value, value)
            depth += (value in "([{") - (value in ")]}")
        elif kind in ("string", "backticked"):
            value = _ESCAPE.sub(_unescape, value[1:-1])
        if kind in ("name", "backticked"):
            value = unicodedata.normalize("NFC", value)
        tokens.append(Token(kind, value, source, *match.span()))
    end = tokens[-1].end if tokens else 0
    return [*tokens, Token("end", "", source, end, end + 1)]


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1)
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, code)


def is_plain_name(name: str) -> bool:
    """Whether `name` is read as one name without backticks."""
    return name != "." and _PLAIN_NAME.fullmatch(name) is not None
