"""Numbers as text for tables: sensible digits, points that line up, and no p-value of 0."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmmagic.display.blocks import Column
from lmmagic.errors import check_flag, check_whole

_MOST_DECIMALS = 7
_SMALLEST_P = 2.2e-16
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
STARS_LEGEND = "*** p < 0.001, ** p < 0.01, * p < 0.05, . p < 0.1"


class Style(NamedTuple):
    digits: int = 4  # significant
    stars: bool = True

    def checked(self) -> Style:
        return Style(check_whole("digits", self.digits, 1, 15), check_flag("stars", self.stars))


def _floats(values: Iterable[float]) -> list[float]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def number_format(scale: Iterable[float], digits: int) -> str:
    """One format for a column: `digits` for the largest of `scale`, one less for the smallest."""
    sizes = [abs(x) for x in _floats(scale) if x and math.isfinite(x)]
    if not sizes:
        return ".0f"
    largest = max(sizes)
    smallest = min(x for x in sizes if x > 1e-11 * largest)  # the rest is rounding noise
    top, bottom = math.floor(math.log10(largest)), math.floor(math.log10(smallest))
    decimals = max(digits - 1 - top, digits - 2 - bottom, 0)
    if top >= 12 or decimals > _MOST_DECIMALS + max(digits - 4, 0):
        return f".{digits - 1}e"
    return f".{decimals}f"


def formatted(values: Iterable[float], spec: str, missing: str = "") -> list[str]:
    cells = [format(x, spec) if x == x else missing for x in _floats(values)]
    return [cell[1:] if cell[:2] == "-0" and not float(cell) else cell for cell in cells]


def column(values: Iterable[float], digits: int, missing: str = "") -> list[str]:
    values = _floats(values)
    return formatted(values, number_format(values, digits), missing)


def statistics(values: Iterable[float], digits: int) -> list[str]:
    """t, F and χ², whose small values need no extra decimals."""
    values = _floats(values)
    huge = any(abs(x) >= 1e9 for x in values)
    return formatted(values, f".{digits - 1}e" if huge else f".{max(digits - 1, 1)}f")


def shares(values: Iterable[float], digits: int) -> list[str]:
    """Numbers between 0 and 1, such as R² and η²."""
    return formatted(values, f".{digits}f")


def wholes(values: Iterable[float]) -> list[str]:
    return formatted(values, ",.0f")


def single(value: float, digits: int, missing: str = "undefined") -> str:
    return column([value], digits, missing)[0]


def p_value(p: float, digits: int) -> str:
    if p != p:
        return ""
    if p < _SMALLEST_P:
        return f"< {_SMALLEST_P}"
    return (
        f"{p:.{digits}f}"
        if p >= 10 ** (1 - max(digits, 2)) and digits > 1
        else f"{p:.{max(digits - 1, 1)}e}"
    )


def stars(p: float) -> str:
    return next((mark for limit, mark in _STARS if p < limit), "")


def p_column(values: Iterable[float], style: Style, header: str = "p") -> Column:
    """p-values, each followed by its stars."""
    values = _floats(values)
    cells = [p_value(p, style.digits) for p in values]
    if style.stars:
        cells = [f"{cell} {stars(p)}".rstrip() for cell, p in zip(cells, values, strict=True)]
    return Column(header, cells, "left")


def has_stars(values: Sequence[float] | Iterable[float], style: Style) -> bool:
    return style.stars and any(p < _STARS[-1][0] for p in _floats(values))
