"""A workbook, which is a zip of XML files, read within limits as the text of its cells."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from defusedxml.ElementTree import fromstring, iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import ARC_STYLE, SHEET_MAIN_NS

from hexlos.errors import MapError
from hexlos.files.text import read_start
from hexlos.sources.workbook.numbers import as_label, as_value

MAX_UNZIPPED_BYTES = 1 << 28
MAX_ZIP_RATIO = 100
"""How many times larger than its file a workbook may be. A grid of zeros is 11 times larger."""
MAX_SHEETS = 256
_SMALL_BYTES = 1 << 22
_MAX_ROWS = 1 << 20  # Excel's own
_MERGE_TAG = f"{{{SHEET_MAIN_NS}}}mergeCell"
_RESAVE = "save it again as .xlsx, with no password, or its sheet as CSV"

Place = tuple[int, int]
"""A row and a column, from 1."""


@dataclass
class SheetCells:
    title: str
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column: the text of the cells that are not empty."""
    labels: dict[Place, str] = field(default_factory=dict)
    """Numbers as they read if they are labels, where that differs from their value."""
    merged: list[CellRange] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    """Formulas whose results the file does not hold."""

    def text(self, row: int, column: int) -> str:
        return self.rows.get(row, {}).get(column, "")

    def add(self, place: Place, cell: dict[str, Any], number_format: str) -> None:
        value = cell["value"]
        if value is not None and cell["data_type"] == "n":
            text, label = as_value(value, number_format), as_label(value, number_format)
            if label != text:
                self.labels[place] = label
        else:  # on one line, so that a message's line is the sheet's row
            text = "" if value is None else " ".join(str(value).replace("_x000D_", " ").split())
        if text:
            self.rows.setdefault(place[0], {})[place[1]] = text


class Book:
    """Only what the cells need, since openpyxl refuses styles and properties that Excel takes."""

    def __init__(self, reader: ExcelReader) -> None:
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        self.archive, self.strings = reader.archive, reader.shared_strings
        found = [pair for pair in reader.parser.find_sheets() if "chartsheet" not in pair[1].Type]
        if len(found) > MAX_SHEETS:
            raise MapError(f"the limit is {MAX_SHEETS} sheets; save the map's by itself")
        self.parts = {s.name: part.target for s, part in found if part.target in reader.valid_files}
        self.hidden = {sheet.name for sheet, _ in found if sheet.state != "visible"}
        # openpyxl reports this mark as set where it is absent.
        settings = self.archive.read(reader.parser.workbook_part_name)
        self.is_calculated = not re.search(rb'fullCalcOnLoad="(1|true)"', settings)
        has_styles = ARC_STYLE in reader.valid_files
        styles = fromstring(self.archive.read(ARC_STYLE) if has_styles else "<none/>")
        codes: dict[Any, Any] = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= {e.get("numFmtId"): e.get("formatCode") for e in styles.iterfind("{*}numFmts/*")}
        used = enumerate(styles.iterfind("{*}cellXfs/*"))
        self.number_formats = {style: codes.get(e.get("numFmtId")) or "" for style, e in used}

    def cells(self, title: str) -> SheetCells:
        """openpyxl's own sheets give merges only by making a cell for every place in them."""
        cells, calculated = SheetCells(title), self.is_calculated
        zeros: list[Place] = []
        dates = {style for style, code in self.number_formats.items() if is_date_format(code)}
        source = self.archive.open(self.parts[title])
        parser = WorkSheetParser(source, self.strings, data_only=True, date_formats=dates)
        for _, element in iterparse(source):
            if element.tag == _MERGE_TAG:
                cells.merged.append(CellRange(element.get("ref")))
            if element.tag != ROW_TAG:
                continue
            number, row = parser.parse_row(element)
            if not 0 < number <= _MAX_ROWS:
                raise MapError(f"the limit is {_MAX_ROWS:,} rows")
            for written, cell in zip(element, row, strict=True):
                place, result = (number, cell["column"]), written.findtext(VALUE_TAG)
                cells.add(place, cell, self.number_formats.get(cell["style_id"], ""))
                if written.find(FORMULA_TAG) is None:
                    continue
                if result == "0":
                    zeros.append(place)
                elif result or (result == "" and written.get("t") == "str"):
                    calculated = True
                else:
                    cells.uncalculated.append(place)
            element.clear()
        if not calculated:  # XlsxWriter, and so pandas, stores 0 for every formula
            cells.uncalculated += zeros
        return cells


@contextmanager
def opened(path: Path) -> Iterator[Book]:
    """Sheets are parsed as they are read, so damage found in the block is a MapError too."""
    if read_start(path, 2) != b"PK":
        raise MapError(f"this is not an .xlsx workbook, or it has a password; {_RESAVE}")
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about charts, styles and such
            reader = ExcelReader(file, keep_links=False)
            _check_unzipped_size(reader.archive, path.stat().st_size)
            yield Book(reader)
    except MapError:
        raise
    except Exception as error:  # openpyxl has no class of its own for a damaged file
        raise MapError(f"the workbook is damaged; {_RESAVE}") from error


def _check_unzipped_size(archive: ZipFile, zipped: int) -> None:
    parts = archive.infolist()
    unzipped = sum(part.file_size for part in parts)
    most = min(MAX_UNZIPPED_BYTES, max(_SMALL_BYTES, MAX_ZIP_RATIO * zipped))
    if unzipped > most:
        raise MapError(
            f"the workbook swells to {unzipped:,} bytes when unzipped; the limit for this file is "
            f"{most:,}. Save the map's sheet as CSV"
        )
    # zipfile unpacks other methods with no bound, and the test finds a size that is understated.
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise BadZipFile("it is not zipped as Excel does")
    if name := archive.testzip():
        raise BadZipFile(f"{name} fails its checksum")
