"""Signs that a column or a file was not read as its owner meant, and what to do about each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from lmmagic.errors import LmError
from lmmagic.formula.vectors import Factor
from lmmagic.syntax import deparse
from lmmagic.words import listing, quoted

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# A number as people write it: 3,5 or 1 200 or $12 or (4.5) or 12 kg or <0.1.
_MEASUREMENT = re.compile(
    r"['(<>~≤≥]?\s*[-+−–]?[$€£¥]?\s*[-+−–]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?"
    r"([^\W\d]|[%°$€£*/)\s]){0,12}[-.]?"
)
_DECIMAL = re.compile(r"[-+−]?\d*[.,]\d+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}")
_FEW_LEVELS = 12
_SAMPLE = 2_000  # distinct values that are enough to judge a column by
_PRINTED_MISSING = ("nan", "NaN", "<NA>", "NaT")  # what astype(str) leaves


def not_numbers(name: str, factor: Factor, role: str = "numbers are needed") -> LmError:
    levels = factor.levels[:_SAMPLE]
    words = [level for level in levels if not _NUMBER.fullmatch(level)]
    if 2 * sum(bool(_MEASUREMENT.fullmatch(level)) for level in levels) > len(levels):
        cause = f"because of {quoted(words, 4)}" if words else f"such as {quoted(levels, 4)}"
        return LmError(f"{name} is text, {cause}, but {role}.", _conversion(name, words))
    example = deparse.string(levels[0] if levels else "yes")
    return LmError(
        f"{name} is {'text' if factor.kind == 'text' else 'a factor'}, with values such as "
        f"{quoted(levels[:3])}, but {role}.",
        f"Use a numeric column, or make a 0/1 variable with I({name} == {example}).",
    )


def _conversion(name: str, words: list[str]) -> str:
    column = f"data[{name.strip('`')!r}]"
    if any(re.search(r"\d,\d", word) for word in words):
        first = 'Read the file with pd.read_csv(…, decimal=",") or thousands=",", or correct'
    elif any(_MEASUREMENT.fullmatch(word) for word in words):
        first = "Take the units and signs out of"
    elif words:
        first = "Mark them as missing with pd.read_csv(…, na_values=[…]), or correct or drop"
    else:
        return f"Convert it with {column} = pd.to_numeric({column})."
    return f"{first} those values; then convert with pd.to_numeric({column})."


def check_text(name: str, factor: Factor) -> list[str]:
    """Refuse text that is about to become a factor by mistake. Returns notes on lesser doubts."""
    levels = factor.levels[:_SAMPLE]
    measured = [level for level in levels if _MEASUREMENT.fullmatch(level)]
    dates = [level for level in levels if _DATE.fullmatch(level)]
    if len(dates) == len(levels) > _FEW_LEVELS:
        return [
            f"{name} holds dates as text, so each date is a level. For a trend over time, convert "
            "it with pd.to_datetime."
        ]
    if len(levels) > _FEW_LEVELS and len(measured) >= 0.8 * len(levels):
        error = not_numbers(name, factor, "most of its values look like numbers")
        raise LmError(error.problem, f"{error.fix} If they are labels, write factor({name}).")
    check_case(name, factor.levels)
    words = [level for level in levels if not _NUMBER.fullmatch(level)]
    if (words and len(words) < len(levels)) or sum(map(bool, map(_DECIMAL.fullmatch, words))) > 1:
        return [
            f"{name} is text because of {quoted(words, 4)}, so it is a factor with "
            f"{len(factor.levels)} levels. If it is a measurement, convert it with pd.to_numeric; "
            f"if not, write factor({name})."
        ]
    return [
        f'{name} has the text "{level}", which is fitted as a level. If it stands for a missing '
        f'value, use .replace("{level}", None).'
        for level in _PRINTED_MISSING
        if level in levels
    ]


def check_case(name: str, levels: Sequence[str]) -> None:
    keys = [" ".join(level.casefold().split()) for level in levels]
    if len(set(keys)) == len(keys):
        return
    alike = [quoted(group) for group in spellings(levels, keys).values() if len(group) > 1]
    raise LmError(
        f"{name} has levels that look alike: {listing(alike, word='and also')}.",
        f"If they are the same, merge them, as with data[{name.strip('`')!r}].str.lower(). "
        f"If the difference matters, write factor({name}).",
    )


def spellings(values: Sequence[str], keys: list[str]) -> dict[str, list[str]]:
    """The values that share each key."""
    groups = defaultdict(list)
    for value, key in zip(values, keys, strict=True):
        groups[key].append(value)
    return groups


def misread_file(table: pd.DataFrame, name: str) -> str | None:
    """Advice where the missing name shows that a file was read wrongly."""
    if name in table.index.names:
        return f"{name} is in its index. Make it a column with data.reset_index()."
    for separator in (";", "\t", "|", ",", " "):
        for header in map(str, table.columns[:3]):
            parts = [part.strip(' "').casefold() for part in header.split(separator)]
            if (
                len(parts) > 1
                and name.casefold() in parts
                and (separator != " " or table.shape[1] == 1)
            ):
                return (
                    f"It has a column called {header!r}: the file was split at the wrong "
                    f"character. Read it with pd.read_csv(…, sep={separator!r})."
                )
    for row, values in enumerate(table.iloc[:10, :50].itertuples(name=None)):
        cells = [*(values[0] if isinstance(values[0], tuple) else values[:1]), *values[1:]]
        if any(isinstance(cell, str) and name in map(str.strip, cell.split(";")) for cell in cells):
            return (
                f"{name} stands in its row {row + 1}, so the file may have a title above the "
                f"header. Read it with pd.read_csv(…, header={row + 1}), or skiprows=."
            )
    return None
