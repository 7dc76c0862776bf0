"""Local files, and their bytes as text."""

import re
import stat
from pathlib import Path

from hexlos.checks import shown
from hexlos.errors import MapError, reason
from hexlos.files.inputs import note_input

MAX_TEXT_BYTES = 1 << 30
"""The largest CSV file or board: 64 bytes a hex on the largest map."""

REMOTE_FIX = "if you trust it and want it to use the network, use `allow_remote`"
GDAL_NAME_FIX = "a raster's name, and its folders' names, must be valid UTF-8; rename it or them"

# A URL, a GDAL virtual path or connection string, or a Windows share. A drive has one letter.
_REMOTE = re.compile(r"\s*(?:[a-z][\w+.-]+:|[/\\]vsi|[/\\]{2}|\\\?\?\\)", re.IGNORECASE)
_NOT_TEXT = "this is not a text file; save it as plain text, in UTF-8"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def is_remote(name: str) -> bool:
    return bool(_REMOTE.match(name))


def refuse_remote(name: str, allow_remote: bool | None) -> None:
    if is_remote(name) and not allow_remote:
        raise MapError(f"this is not a local file; {REMOTE_FIX}")


def is_unicode(path: Path) -> bool:
    """On Linux a name may be any bytes, and Python keeps the bad ones as surrogates."""
    return not re.search("[\ud800-\udfff]", str(path.absolute()))


def read_start(path: Path, count: int) -> bytes:
    """Up to `count` bytes of an ordinary file; a device or a pipe might never end."""
    note_input(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MapError("this is a folder or a device; name a file")
        with path.open("rb") as file:
            data = file.read(min(count, status.st_size))
    except FileNotFoundError:
        raise MapError("no such file") from None
    except (OSError, ValueError) as error:
        raise MapError(f"the file cannot be read: {reason(error)}") from error
    if not data:
        raise MapError("the file is empty")
    return data


def read_text(
    path: Path, notes: list[str], encoding: str | None = None, most: int = MAX_TEXT_BYTES
) -> str:
    """A whole file, with "\\n" for every kind of line end. Raises MapError unless it is text."""
    read_start(path, 1)
    if (size := path.stat().st_size) > most:
        raise MapError(f"the file has {size:,} bytes; the size limit is {most:,}")
    try:
        text, found = _decoded(read_start(path, size), encoding)
    except LookupError:
        raise MapError(f"encoding is {shown(encoding)}; name one such as cp1250") from None
    except UnicodeError:
        raise MapError(f"the file is not valid {encoding}; save it again as UTF-8") from None
    if found == "Windows-1252" and not encoding:
        notes.append("text read as Windows-1252 (`encoding`)")
    text = text.lstrip("\ufeff").rstrip("\x1a\0")  # DOS ends a file with Ctrl-Z
    if "\0" in text:
        raise MapError(_NOT_TEXT)
    if not text or text.isspace():
        raise MapError("the file is empty")
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def saved_like(original: bytes, text: str, encoding: str | None = None) -> bytes:
    """`text` with the encoding, byte-order mark and line ends of a file that `read_text` took."""
    old, encoding = _decoded(original, encoding)
    line_end = re.search(r"\r+\n?|\n|$", old)
    assert line_end is not None
    text = "\ufeff" * old.startswith("\ufeff") + text.replace("\n", line_end[0] or "\n")
    try:
        return text.encode("utf-8" if encoding == "ascii" else encoding)
    except UnicodeEncodeError as error:
        letter = shown(error.object[error.start])
        raise MapError(f"{encoding} cannot hold {letter}; save the file as UTF-8") from None


def encoding_of(data: bytes) -> str:
    import chardet  # slow to import, and lookups never need it

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    if found is None:
        raise MapError(_NOT_TEXT)
    return found


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    used = encoding or encoding_of(data)
    # Numbers and keywords are ASCII in every code page, so a wrong guess only misspells names.
    return data.decode(used, "strict" if encoding else "replace"), used
