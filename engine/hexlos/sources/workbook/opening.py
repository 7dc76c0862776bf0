"""Opening a workbook, which is a zip of XML files, within limits."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.xml.constants import ARC_STYLE

from hexlos.errors import MapError
from hexlos.files.text import read_start

MAX_UNZIPPED_BYTES = 1 << 28
MAX_ZIP_RATIO = 100
"""How many times larger than its file a workbook may be. A grid of zeros is 11 times larger."""
MAX_SHEETS = 256
_SMALL_BYTES = 1 << 22
_RESAVE = "save it again as .xlsx, with no password, or its sheet as CSV"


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
