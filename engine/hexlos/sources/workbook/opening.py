"""Opening a workbook, which is a zip of XML files, within limits."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook

from hexlos.checks import one_line
from hexlos.errors import MapError
from hexlos.files.text import read_start

MAX_UNZIPPED_BYTES = 1 << 28
MAX_SWELLING = 100
"""How many times larger than its file a workbook may be. A grid of zeros is 11 times larger."""
MAX_SHEETS = 256
_SMALL_BYTES = 1 << 22
_RESAVE = "save it again as .xlsx, with no password, or its sheet as CSV"


@contextmanager
def opened(path: Path) -> Iterator[tuple[Workbook, bool]]:
    """The workbook, and whether a spreadsheet has calculated its formulas.

    Sheets are parsed as they are read, so damage found inside the block is a MapError too.
    """
    if read_start(path, 2) != b"PK":
        raise MapError(f"this is not an .xlsx workbook, or it has a password; {_RESAVE}")
    try:
        with path.open("rb") as file, ZipFile(file) as archive, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about charts, styles and such
            _refuse_swelling(archive, path.stat().st_size)
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                if len(book.sheetnames) > MAX_SHEETS:
                    raise MapError(f"the limit is {MAX_SHEETS} sheets; save the map's by itself")
                yield book, _is_calculated(archive)
    except MapError:
        raise
    except Exception as error:  # openpyxl has no class of its own for a damaged file
        cause = one_line(str(error.__cause__ or error), 100)
        raise MapError(f"the workbook is damaged ({cause}); {_RESAVE}") from error


def _refuse_swelling(archive: ZipFile, zipped: int) -> None:
    parts = archive.infolist()
    unzipped = sum(part.file_size for part in parts)
    most = min(MAX_UNZIPPED_BYTES, max(_SMALL_BYTES, MAX_SWELLING * zipped))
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


def _is_calculated(archive: ZipFile) -> bool:
    # openpyxl reports this mark as set where it is absent.
    parts = (archive.read(name) for name in archive.namelist() if name.endswith("/workbook.xml"))
    return not re.search(rb'fullCalcOnLoad="(1|true)"', next(parts, b""))
