"""ArcGIS and GRASS text grids. GDAL takes a word or a sign for 0, so it gets a clean copy."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

from hexlos.checks import shown
from hexlos.errors import MapError, reason
from hexlos.files.inputs import note_input
from hexlos.files.text import encoding_of, read_start
from hexlos.sources.file_kinds import GRID_HEADER_LINE, is_text_grid

_NO_DATA = "-3.0e38"
"""Too large to be data, in any raster."""
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_MARK = re.compile(r"[^0-9]+|[-+]?1\.#[A-Z]+0*")
"""Has no digit, or is how Windows prints what is not a number."""
_DIGITS_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_CHUNK, _LONGEST_WORD, _HEADER_LINES = 1 << 20, 400, 64


class _Header(NamedTuple):
    values: dict[str, str]
    cells: int
    separator: str
    """What parts values, beside white space."""
    is_plain: bool


def cleaned(path: Path, stack: ExitStack) -> Path:
    """The file itself, or for a text grid that GDAL would misread, a copy that it will not."""
    if not needs_cleaning(path):
        return path
    try:
        copy = Path(stack.enter_context(TemporaryDirectory()), "grid.asc")
        _write_clean(path, copy)
        sidecars = {ending: path.with_suffix(ending) for ending in (".PRJ", ".prj")}
        for ending, own in (sidecars | {".asc.aux.xml": Path(f"{path}.aux.xml")}).items():
            if own.is_file():
                note_input(own)
                shutil.copyfile(own, copy.with_suffix(ending.lower()))
    except OSError as error:
        raise MapError(f"a working copy cannot be made: {reason(error)}") from error
    return copy


def needs_cleaning(path: Path) -> bool:
    """Whether this is a text grid with anything but a plain header and a number a cell."""
    if not is_text_grid(path):
        return False
    with _opened(path) as file:
        header = _header(file)
        if not header.is_plain or file.encoding not in ("ascii", "utf-8"):
            return True
        left = header.cells
        for text in _chunks(file, header):
            # With every digit as 0, a million values come to a few patterns to check.
            patterns = text.translate(_DIGITS_AS_ZEROS).split()
            if not all(map(_NUMBER.fullmatch, set(patterns[:left]))):
                return True
            if any(map(_NUMBER.fullmatch, patterns[left:])):  # GDAL would drop these
                return True
            left = max(left - len(patterns), 0)
    return left > 0


def _opened(path: Path) -> TextIO:
    return path.open(encoding=encoding_of(read_start(path, 1 << 14)), errors="replace")


def _header(file: TextIO) -> _Header:
    """Leaves the file at its first value."""
    values, is_plain = {}, True
    for _ in range(_HEADER_LINES):
        start, line = file.tell(), file.readline(_CHUNK)
        if entry := GRID_HEADER_LINE.match(line):
            key, value = entry[1].lower(), line[entry.end() :].strip(" \t\n,;")
            is_plain &= entry.start(1) == 0 and not re.search("[;=]|,$|^,", line[entry.end(1) : -1])
            if _NUMBER.fullmatch(value):
                values[key] = value
            elif key in ("nodata_value", "null"):
                is_plain = False
            elif key not in ("type", "byteorder"):
                raise MapError(f"the header's {key} is {shown(value)}; write it as a plain number")
        elif line.isspace():
            is_plain &= bool(values)
        else:
            file.seek(start)
            break
    size = [values.get(f"n{key}", values.get(key, "")) for key in ("cols", "rows")]
    if not all(count.isdecimal() and len(count) < 10 for count in size):
        raise MapError("the text grid's header needs whole numbers for its columns and rows")
    if float(values.get("multiplier", "1").replace(",", ".")) != 1:
        raise MapError("the text grid has a multiplier, which is not read; export it without one")
    cols, rows = map(int, size)
    commas = ", " in line or (line.count(",") >= cols - 1 and len(line.split()) == 1 < cols)
    separator = ";" if ";" in line else "," if commas else " "
    return _Header(values, cols * rows, separator, is_plain and separator == " ")


def _chunks(file: TextIO, header: _Header) -> Iterator[str]:
    """The values, in pieces that end between two."""
    rest = ""
    while text := file.read(_CHUNK):
        text = rest + text.replace(header.separator, " ").replace("\x1a", " ")
        rest = "" if text[-1].isspace() else text.rsplit(None, 1)[-1]
        if len(rest) > _LONGEST_WORD:
            raise MapError(f"the text grid holds {shown(rest)}, which is not a number")
        yield text[: len(text) - len(rest)]
    yield rest


def _write_clean(path: Path, copy: Path) -> None:
    with _opened(path) as file, copy.open("w") as clean:
        header, count = _header(file), 0
        colon = ":" * ("north" in header.values)
        first = ("ncols", "north")
        for key, value in sorted(header.values.items(), key=lambda item: item[0] not in first):
            clean.write(f"{key}{colon} {value}\n")
        for text in _chunks(file, header):
            words = text.split()
            values = {word: _value(word) for word in dict.fromkeys(words)}
            clean.write(" ".join(map(values.__getitem__, words)) + "\n")
            count += len(words)
    if count != header.cells:
        raise MapError(
            f"the text grid has {count:,} values, and its header says {header.cells:,}; "
            "check its columns and rows, and that each cell without data has a mark such as *"
        )


def _value(word: str) -> str:
    if _NUMBER.fullmatch(word):
        return word
    if _MARK.fullmatch(word):
        return _NO_DATA
    raise MapError(f"the text grid holds {shown(word)}, which is neither a number nor a mark")
