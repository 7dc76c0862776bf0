"""Text into rows and columns of cells, each of which knows its line."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from hexlos.checks import shown
from hexlos.errors import MapError

SEPARATORS = "\t;|, "
"""In the order in which they are tried. Commas and spaces are last, as cells often hold them."""

Row = tuple[int, list[str]]
"""A line number, and the cells of the row that starts there."""

MAX_LINE_LENGTH = 1 << 20

# Invisible marks go, and the full-width characters of East Asian keyboards become ASCII.
_PLAINER = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff")) | {
    code + 0xFEE0: code for code in range(0x21, 0x7F)
}
_BEFORE_FORMULA = r"""(?<=[;,\t\n]){}(?=['" ]*[-=+@])"""
_TO_DEFUSE, _DEFUSED = (re.compile(_BEFORE_FORMULA.format(mark)) for mark in ("", "'"))
_FORMULA_TEXT = re.compile(r'="(.*)"')


def lines(text: str) -> Iterator[str]:
    """The lines with their ends, without a second copy of the whole text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + (1 << 16)) + 1 or len(text)
        if end - start > MAX_LINE_LENGTH + (1 << 16):
            line = text.count("\n", 0, end - 1) + 1
            raise MapError(f"line {line} is too long; the limit is {MAX_LINE_LENGTH:,} characters")
        yield from (f"{line}\n" for line in text[start:end].removesuffix("\n").split("\n"))
        start = end


def rows(text: str, separator: str) -> Iterator[Row]:
    # Blank a comment that has an unpaired quote, or the csv module would read on to the next quote.
    source = ("#\n" if line[:2] == "# " and line.count('"') % 2 else line for line in lines(text))
    if separator == " ":
        source = (line.replace("\t", " ").strip(" \n") + "\n" for line in source)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _refuse_swallowed_rows(line, cells, separator)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MapError(
            f"line {line}: a cell is too long; look for a quote that is not closed"
        ) from error


def _refuse_swallowed_rows(line: int, cells: list[str], separator: str) -> None:
    """A note may span lines, but a stray quote makes one cell of the rows after it."""
    for cell in cells:
        for later in cell.split("\n")[1:]:
            parts = later.split(separator)
            numbers = any(re.fullmatch(r"[-+]?\d[\d.,]*", part.strip()) for part in parts)
            if numbers and len(parts) > 1:
                raise MapError(
                    f"line {line}: a quote runs on over the row {shown(later)}; close or remove it"
                )


def cleaned(cell: str) -> str:
    """A cell without stray spaces, and without what marks it as text to a spreadsheet."""
    cell = cell.strip() if cell.isascii() else cell.translate(_PLAINER).strip()
    if "'" in cell:
        cell = _DEFUSED.sub("", cell)
    if cell.startswith("'"):
        return cell[1:].removesuffix("'").strip()
    if cell.startswith("=") and (match := _FORMULA_TEXT.fullmatch(cell)):
        return match[1].strip()
    return cell


def defused(text: str) -> str:
    """An apostrophe after a separator, where Excel may split a cell whatever its quotes."""
    return _TO_DEFUSE.sub("'", text)


def escaped(text: str, kept: str = " ") -> str:
    """As in a URL, so that no name can end a spreadsheet's cell or start a formula."""
    return "".join(c if c.isalnum() or c in kept else quote(c, safe="") for c in text)


def is_comment(cell: str) -> bool:
    """Whether a cell starts with "#", and is not a spreadsheet's error value such as #REF!."""
    cell = cell.lstrip()
    return cell.startswith("#") and not re.fullmatch(r"#[A-Z/0]+[!?]|#N/?[AV]\s*", cell)


@dataclass(frozen=True)
class Column:
    """Cell `i` reads `texts[codes[i]]`, so that each different text is parsed only once."""

    name: str
    texts: list[str]
    codes: NDArray[np.int32]
    lines: NDArray[np.int32]
    separator: str
    decimal: str | None
    """The decimal mark, point or comma, where an option gives it."""
    positions: NDArray[Any] | None = None
    """In a grid, how far along its line each cell is."""

    def place(self, cell: int) -> str:
        if self.positions is None:
            return f"line {self.lines[cell]}, column {self.name}"
        return f"line {self.lines[cell]}, cell {self.positions[cell]}"

    def fault(self, code: int, problem: str) -> MapError:
        """An error at the first cell that reads `texts[code]`."""
        place = self.place(int(np.argmax(self.codes == code)))
        return MapError(f"{place}: {shown(self.texts[code])} {problem}")

    def refuse(self, faulty: NDArray[np.bool_], problem: str) -> None:
        """Raises MapError at the first cell that is `faulty`, if any is."""
        if faulty.any():
            cell = int(faulty.argmax())
            raise MapError(f"{self.place(cell)}: {shown(self.texts[self.codes[cell]])} {problem}")

    def filled(self) -> NDArray[np.bool_]:
        return np.array([bool(text) for text in self.texts], np.bool_)[self.codes]

    def only(self, keep: NDArray[np.bool_]) -> "Column":
        if keep.all():
            return self
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        texts = [self.texts[code] for code in used.tolist()]
        return replace(self, texts=texts, codes=codes.astype(np.int32), lines=self.lines[keep])
