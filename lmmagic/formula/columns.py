"""Reading a column of any pandas type as numbers or as a factor."""

from __future__ import annotations

import datetime
import decimal
import numbers
import re
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from lmmagic.contrasts.named import level_label
from lmmagic.core.arrays import Floats, Ints
from lmmagic.errors import LmError
from lmmagic.formula.vectors import Factor, Matrix, Vector, logical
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


class Column:
    """One named column of the user's data, read when it is first needed."""

    def __init__(self, name: str, raw: pd.Series, vector: Vector | None = None) -> None:
        self.name = name
        self.raw = raw
        self.notes: list[str] = []
        self.is_date = False
        self._vector = vector

    @property
    def vector(self) -> Vector:
        if self._vector is not None:
            return self._vector
        vector = self._read(self.raw)
        if isinstance(vector, Factor) or self.raw.dtype.kind not in "fiu":
            self._vector = vector  # plain numbers are quick to read again, and large to keep
        return vector

    def _read(self, raw: pd.Series) -> Vector:
        dtype = raw.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            labels = [level_label(level) for level in dtype.categories.tolist()]
            kind: Any = "ordered" if dtype.ordered else "factor"
            return _merged(Factor(raw.array.codes, tuple(labels), kind), labels)
        if dtype.kind in "fiu":
            plain = isinstance(dtype, np.dtype)
            return np.asarray(raw, float) if plain else raw.to_numpy(float, na_value=np.nan)
        if dtype.kind == "b":
            return logical(raw.to_numpy(bool, na_value=False), raw.isna().to_numpy())
        if isinstance(dtype, pd.PeriodDtype):
            return self._days(raw.dt.to_timestamp())
        if dtype.kind in "mM":
            return self._days(raw)
        return self._objects(raw)

    def _days(self, raw: pd.Series) -> Floats:
        if raw.dtype.kind == "m" or isinstance(raw.dropna().head(1).squeeze(), datetime.timedelta):
            self.notes = [f"{self.name} is a duration, so it is used as a number of days."]
            return (pd.to_timedelta(raw) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
        self.is_date = True
        self.notes = [f"{self.name} is a date, so it is used as a number: days since 1970-01-01."]
        return days_since_1970(raw)

    def _objects(self, raw: pd.Series) -> Vector:
        try:
            codes, values = _factorize(raw)
        except (TypeError, NotImplementedError):
            raise LmError(
                f"{self.name} holds lists or other collections.", "Give one value in each row."
            ) from None
        if all(type(value) is str for value in values) and values:
            return self._text(codes, values)
        # Blank text among other objects is a missing value, as in a spreadsheet.
        values = [None if isinstance(v, str) and not v.strip() else v for v in values]
        kinds = {type(value) for value in values if value is not None}
        if kinds and kinds <= {bool, np.bool_}:
            truth = Factor(codes, ()).lookup(values)
            return logical(truth == 1, np.isnan(truth))
        if all(issubclass(kind, (numbers.Real, decimal.Decimal)) for kind in kinds):
            return Factor(codes, ()).lookup(values)
        if all(issubclass(kind, (datetime.date, datetime.timedelta)) for kind in kinds):
            return Factor(codes, ()).lookup(self._days(pd.Series(values)))
        if any(issubclass(kind, complex) for kind in kinds):
            raise LmError(f"{self.name} holds complex numbers.", "Use their real part or size.")
        return self._text(codes, ["" if value is None else level_label(value) for value in values])

    def _text(self, codes: Ints, typed: list[str]) -> Factor:
        tidy = [tidy_text(value) for value in typed]
        factor = _merged(Factor(codes, tuple(typed), "text"), tidy)
        if len(factor.levels) < len(tidy):
            spellings = _groups(typed, tidy)
            if merged := [group for key, group in spellings.items() if key and len(group) > 1]:
                self.notes = [
                    f"In {self.name}, {quoted(merged[0])} differ only in spacing or encoding, so "
                    "they are one level" + ("; so are others." if len(merged) > 1 else ".")
                ]
        return factor


def _factorize(raw: pd.Series) -> tuple[Ints, list[Any]]:
    codes, values = pd.factorize(raw.array if raw.dtype != object else raw.to_numpy())
    return codes, values.tolist()


def tidy_text(text: str) -> str:
    return (
        text.strip()
        if text.isascii()
        else unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b")
    )


def _merged(factor: Factor, labels: list[str]) -> Factor:
    """Give the levels these labels. Equal labels become one level, and blank ones missing."""
    position: dict[str, int] = {}
    codes = [position.setdefault(label, len(position)) if label.strip() else -1 for label in labels]
    return factor.recode(list(position), codes)


def _groups(values: list[str] | tuple[str, ...], keys: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for value, key in zip(values, keys, strict=True):
        groups[key].append(value)
    return groups


def days_since_1970(dates: pd.Series) -> Floats:
    elapsed = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (elapsed / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)


def as_vector(value: Any) -> Vector:
    """Anything that an expression can give, as a vector. A single value has length 1."""
    if isinstance(value, Column):
        return value.vector
    if isinstance(value, (Factor, Matrix)):
        return value
    if isinstance(value, (bool, np.bool_)):
        return logical(np.array([value]))
    if isinstance(value, numbers.Real):
        return np.array([float(value)])
    if isinstance(value, np.ndarray) and value.dtype == float and value.ndim == 1:
        return np.ma.filled(value, np.nan)
    if isinstance(value, pd.DataFrame) or getattr(value, "ndim", 1) == 2:
        frame = pd.DataFrame(value)
        if any(dtype.kind not in "fiub" for dtype in frame.dtypes):
            raise LmError("A table can't stand for one variable.", "Name its columns one by one.")
        unnamed = isinstance(frame.columns, pd.RangeIndex)
        names = tuple(str(name + 1 if unnamed else name) for name in frame.columns)
        return Matrix(frame.to_numpy(float, na_value=np.nan), names)
    if isinstance(value, (str, datetime.date)):
        value = [value]
    if not is_sequence(value):
        what = "NULL" if value is None else f"a {type(value).__name__}"
        raise LmError(f"This is {what}, where values are needed.", "Name a column of the data.")
    return Column("This", pd.Series(value)).vector


def is_sequence(value: Any) -> bool:
    if isinstance(value, (Factor, Matrix)):
        return False
    is_array = hasattr(value, "__array__") and len(getattr(value, "shape", ())) == 1
    return is_array or isinstance(value, (list, tuple, range))


def as_numbers(value: Any) -> Floats:
    """Numbers for arithmetic: TRUE is 1, and text is refused."""
    vector = as_vector(value)
    if isinstance(vector, Matrix):
        if len(vector.names) > 1:
            raise LmError("This has several columns, where one is needed.", "Use it as a term.")
        return vector.values[:, 0]
    if not isinstance(vector, Factor):
        return vector
    if vector.kind == "logical":
        return vector.lookup([0, 1])
    raise not_numbers(value.name if isinstance(value, Column) else "This", vector)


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
    return []


def check_case(name: str, levels: list[str] | tuple[str, ...]) -> None:
    keys = [" ".join(level.casefold().split()) for level in levels]
    if len(set(keys)) == len(keys):
        return
    alike = [quoted(group) for group in _groups(levels, keys).values() if len(group) > 1]
    raise LmError(
        f"{name} has levels that look alike: {listing(alike, word='and also')}.",
        f"If they are the same, merge them, as with data[{name.strip('`')!r}].str.lower(). "
        f"If the difference matters, write factor({name}).",
    )
