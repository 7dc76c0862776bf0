"""Numbers as people type them: decimal commas, grouped thousands, a unit, a true minus sign."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from hexlos.grid import Ints
from hexlos.sources.csv.cells import Column


def _pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+|[0-9]+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?")


_WRITTEN = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_TO_PYTHON = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}
_UNIT = {"m": re.compile(r" ?(m|metres?|meters?)$"), "ft": re.compile(r" ?(ft|feet|')$")}


def floats(column: Column, unit: str | None = None) -> NDArray[np.float64]:
    """A number for each of `column.texts`, not for each cell. An empty text gives NaN."""
    texts = [_plain(text, unit) for text in column.texts]
    decimal = column.decimal or _decimal_mark(column, texts)
    written, to_python = _WRITTEN[decimal], _TO_PYTHON[decimal]
    values = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        if written.fullmatch(text):
            values[code] = float(text.translate(to_python))
        elif column.texts[code]:
            other = any(pattern.fullmatch(text) for pattern in _WRITTEN.values())
            fix = f"this file has a decimal {decimal}" if other else "correct it"
            raise column.fault(code, f"is not a number; {fix}")
    column.refuse((np.abs(values) > 1e15)[column.codes], "is far too large; correct it")
    return values


def wholes(column: Column, fix: str = "", empty: int | None = None) -> Ints:
    """A whole number for each cell. An empty one is an error unless `empty` is given."""
    values = floats(column)
    if empty is not None:
        values[np.isnan(values)] = empty
    column.refuse(np.isnan(values)[column.codes], "is empty; give a whole number")
    fraction = np.abs(values - np.rint(values)) > 1e-9
    column.refuse(fraction[column.codes], f"is a fraction; {fix or 'give a whole number'}")
    return np.rint(values).astype(np.int64)[column.codes]


def _decimal_mark(column: Column, texts: list[str]) -> str:
    """Point or comma, from the first number that reads only one way: 12,5 but not 1,234."""
    unsettled = None
    for code, text in enumerate(texts):
        if "," in text or "." in text:
            fits = [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(text)]
            if len(fits) == 1:
                return fits[0]
            # Where commas separate the cells, nobody groups thousands with a point.
            if fits and unsettled is None and ("," in text or column.separator != ","):
                unsettled = code
    if unsettled is not None:
        raise column.fault(
            unsettled, "may be a decimal or thousands; set `decimal` to point or comma"
        )
    return "point"


def _plain(text: str, unit: str | None) -> str:
    if len(text) > 60:
        return "?"
    if not text.isascii():
        text = re.sub("[−–‐‑]", "-", re.sub(r"\s", " ", text))
        text = "".join(str(unicodedata.decimal(c, c)) for c in text)
    return _UNIT[unit].sub("", text.lower()) if unit else text.lower()
